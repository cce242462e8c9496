#include "core/values/value.h"

#include <charconv>
#include <cmath>

#include "core/base/text.h"
#include "core/values/calendar.h"

namespace upsert {
namespace {

constexpr std::size_t kLongestNumber = 32;

template <typename... Arguments>
void append_number(Bytes& out, Arguments... arguments) {
  char* start = out.room(kLongestNumber);
  out.advance_to(std::to_chars(start, start + kLongestNumber, arguments...).ptr);
}

void append_real(Bytes& out, double real) {
  const double size = std::abs(real);
  if (std::isnan(real)) {
    out.append("NaN");
  } else if (std::isinf(real)) {
    out.append(real < 0 ? "-Infinity" : "Infinity");
  } else if (size >= 1e-4 && size < 1e15) {  // The shortest form of 100000 would be 1e+05.
    append_number(out, real, std::chars_format::fixed);
  } else {
    append_number(out, real);
  }
}

}  // namespace

void append_text(Bytes& out, const Value& value) {
  using enum Value::Kind;
  switch (value.kind) {
    case Absent:
    case Null: break;
    case Integer: append_number(out, value.number); break;
    case Real: append_real(out, value.as_real()); break;
    case Boolean: out.append(value.number != 0 ? "true" : "false"); break;
    case Date: append_date(out, value.number); break;
    case Timestamp: append_timestamp(out, value.number); break;
    case Instant: append_timestamp(out, value.number, "+00:00"); break;
    case Decimal:
    case Text: out.append(value.bytes); break;
    case Blob:
      out.append("\\x");
      append_hex(out, value.bytes);
      break;
  }
}

std::string to_text(const Value& value) {
  Bytes text;
  append_text(text, value);
  return std::string(text.view());
}

}  // namespace upsert
