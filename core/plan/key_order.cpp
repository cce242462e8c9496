#include "core/plan/key.h"

#include <algorithm>

#include "core/rows/row.h"

namespace upsert {
namespace {

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63U;

/// A zero byte terminates the string, so the bytes 0 and 1 are escaped as two bytes that keep their order.
char* put_terminated(char* out, std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte == 0 || byte == 1) [[unlikely]] {
      *out++ = 1;
      *out++ = static_cast<char>(byte + 1);
    } else {
      *out++ = byte;
    }
  }
  *out++ = 0;
  return out;
}

template <typename Integer>
char* put_big_endian(char* out, Integer number) {
  return encoding::put_fixed(out, boost::endian::native_to_big(number));
}

char* put_order(char* out, const Value& value) {
  using enum Value::Kind;
  const auto bits = static_cast<std::uint64_t>(value.number);
  *out++ = static_cast<char>(value.kind);
  switch (value.kind) {
    case Absent:
    case Null: return out;
    case Real: return put_big_endian(out, (bits & kSignBit) != 0 ? ~bits : bits ^ kSignBit);
    case Decimal:  // The count of whole digits comes first, so that positive decimals sort by size.
      out = put_big_endian(out, static_cast<std::uint16_t>(std::min(value.bytes.find('.'), value.bytes.size())));
      [[fallthrough]];
    case Text:
    case Blob: return put_terminated(out, value.bytes);
    default: return put_big_endian(out, bits ^ kSignBit);
  }
}

}  // namespace

void append_sort_key(Bytes& out, const Value& value) {
  out.advance_to(put_order(out.room(2 * value.bytes.size() + 1 + sizeof value.number), value));
}

void append_key_order(Bytes& out, std::string_view key) {
  Value value;
  for (const char* in = key.data(); in != key.data() + key.size();) {
    in = read_cell(in, value);
    append_sort_key(out, value);
  }
}

}  // namespace upsert
