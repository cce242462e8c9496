#include "loader/run/value_census.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/time_spelling.h"
#include "formats/common/output.h"

namespace upsert {
namespace {

std::uint32_t bit_of(Value::Kind kind) { return 1U << static_cast<unsigned>(kind); }

bool is_rare(const Value& value) {
  using enum Value::Kind;
  constexpr std::int64_t kFirstDay = -730'119;  // 0001-01-01
  constexpr std::int64_t kLastDay = 2'921'939;  // 9999-12-31
  if (value.kind == Real) return std::isnan(value.as_real());
  if (value.kind == Decimal) return std::ranges::none_of(value.bytes, is_digit);
  if (value.kind == Date) return value.number < kFirstDay || value.number > kLastDay;
  return (value.kind == Timestamp || value.kind == Instant) &&
         (value.number < kFirstDay * kMicrosPerDay || value.number >= (kLastDay + 1) * kMicrosPerDay);
}

}  // namespace

void ValueCensus::add(const Value& value) {
  if (!value.has_content()) return;
  Value::Kind kind = as_typed(source_, value).kind;
  if (kind == Value::Kind::Text && source_.type == Type::Timestamp) {
    if (const auto time = parse_clock_time(value.bytes); time && time->offset) kind = Value::Kind::Instant;
  }
  kinds_ |= bit_of(kind);
  has_rare_values_ |= is_rare(value);
}

bool ValueCensus::has_only(std::initializer_list<Value::Kind> kinds) const {
  std::uint32_t others = kinds_;
  for (const Value::Kind kind : kinds) others &= ~bit_of(kind);
  return others == 0;
}

Type ValueCensus::type_by_values() const {
  using enum Value::Kind;
  const Type own = source_.type;
  if (kinds_ == 0) return own == Type::Untyped || own == Type::TimeOfDay ? Type::Text : own;
  if (has_only({Boolean})) return Type::Boolean;
  if (has_only({Integer, Boolean}) && own != Type::Decimal) return Type::Integer;
  if (has_only({Real}) && own != Type::Decimal) return Type::Real;
  if (has_only({Integer, Real})) return Type::Decimal;
  if (has_only({Date})) return Type::Date;
  if (has_only({Timestamp})) return Type::Timestamp;
  if (has_only({Instant})) return Type::Instant;
  return has_only({Blob}) ? Type::Blob : Type::Text;
}

ColumnType ValueCensus::result() const {
  if (has_rare_values_) return {};
  if (source_.stores.any_kind) return {.type = type_by_values()};
  return source_;
}

bool ValueCensus::fits_source() const {
  const Type own = source_.type;
  const Type found = type_by_values();
  return !source_.stores.any_kind || own == Type::Untyped || found == own ||
         (found == Type::Instant && own == Type::Timestamp) ||
         (has_only({Value::Kind::Text}) && (own == Type::Uuid || own == Type::TimeOfDay));
}

}  // namespace upsert
