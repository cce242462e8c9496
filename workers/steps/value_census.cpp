#include "workers/steps/value_census.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/time_spelling.h"
#include "formats/common/output.h"

namespace upsert {
namespace {

constexpr std::int64_t kFirstCommonDay = -730'119;  // 0001-01-01
constexpr std::int64_t kLastCommonDay = 2'921'939;  // 9999-12-31

std::uint32_t bit_of(Value::Kind kind) { return 1U << static_cast<unsigned>(kind); }

/// The kind that a value of a column that holds anything has by its meaning.
Value::Kind meant_kind(const ColumnType& source, const Value& value) {
  const Value::Kind kind = as_typed(source, value).kind;
  if (kind != Value::Kind::Text || source.type != Type::Timestamp) return kind;
  const auto time = parse_clock_time(value.bytes);
  return time && time->offset ? Value::Kind::Instant : kind;
}

void measure_decimal(ValueCensus& census, std::string_view digits) {
  if (!is_digit(digits.back())) {
    census.has_rare_values = true;
    return;
  }
  digits.remove_prefix(std::min(digits.find_first_not_of("-0"), digits.size()));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  census.most_whole_digits = std::max(census.most_whole_digits, point);
  if (digits.size() > point + 1 + census.most_decimals)
    census.most_decimals = std::max(census.most_decimals, digits.find_last_not_of('0') - point);
}

void measure_time(ValueCensus& census, std::int64_t micros) {
  if (micros < kFirstCommonDay * kMicrosPerDay || micros >= (kLastCommonDay + 1) * kMicrosPerDay) {
    census.has_rare_values = true;
    if (micros == INT64_MIN || micros == INT64_MAX) return;  // Any precision holds an infinity.
  }
  std::size_t decimals = kMicroDigits;
  for (; decimals > census.most_decimals && micros % 10 == 0; micros /= 10) --decimals;
  census.most_decimals = decimals;
}

bool has_only(const ValueCensus& census, std::initializer_list<Value::Kind> kinds) {
  std::uint32_t others = census.kinds & ~bit_of(Value::Kind::Null);
  for (const Value::Kind kind : kinds) others &= ~bit_of(kind);
  return others == 0;
}

/// An unsigned integer that needs all its 64 bits comes as a decimal.
bool outgrows_integers(const ValueCensus& census) {
  return census.source.type == Type::Integer && (census.kinds & bit_of(Value::Kind::Decimal)) != 0;
}

Type type_by_values(const ValueCensus& census) {
  using enum Value::Kind;
  const Type own = census.source.type;
  if (has_only(census, {})) return own == Type::Untyped || own == Type::TimeOfDay ? Type::Text : own;
  if (has_only(census, {Boolean})) return Type::Boolean;
  if (has_only(census, {Integer, Boolean}) && own != Type::Decimal) return Type::Integer;
  if (has_only(census, {Real}) && own != Type::Decimal) return Type::Real;
  if (has_only(census, {Integer, Real})) return Type::Decimal;
  if (has_only(census, {Date})) return Type::Date;
  if (has_only(census, {Timestamp})) return Type::Timestamp;
  if (has_only(census, {Instant})) return Type::Instant;
  return has_only(census, {Blob}) ? Type::Blob : Type::Text;
}

}  // namespace

void ValueCensus::add(const Value& value) {
  using enum Value::Kind;
  if (value.is_absent()) return;
  kinds |= bit_of(source.stores.any_kind && value.has_content() ? meant_kind(source, value) : value.kind);
  switch (value.kind) {
    case Integer: magnitudes |= static_cast<std::uint64_t>(value.number ^ (value.number >> 63)); break;
    case Real:
      has_rare_values |= std::isnan(value.as_real());
      needs_doubles |= std::isfinite(value.as_real()) && static_cast<float>(value.as_real()) != value.as_real();
      break;
    case Decimal: measure_decimal(*this, value.bytes); break;
    case Date: has_rare_values |= value.number < kFirstCommonDay || value.number > kLastCommonDay; break;
    case Timestamp:
    case Instant: measure_time(*this, value.number); break;
    case Text:
      if (value.bytes.size() > most_characters)
        most_characters = std::max(most_characters, count_characters(value.bytes));
      break;
    default: break;
  }
}

bool ValueCensus::has_nulls() const { return (kinds & bit_of(Value::Kind::Null)) != 0; }

ColumnType ValueCensus::lossless_type() const {
  if (has_rare_values) return {};
  if (outgrows_integers(*this)) return {.type = Type::Decimal};
  return source.stores.any_kind ? ColumnType{.type = type_by_values(*this)} : source;
}

ColumnType ValueCensus::narrowest_type() const {
  ColumnType type{.type = source.stores.any_kind ? type_by_values(*this) : source.type};
  const auto decimals = static_cast<int>(most_decimals);
  switch (type.type) {
    case Type::Integer:
      for (const int bits : {32, 16}) type.bits = magnitudes >> (bits - 1) == 0 ? bits : type.bits;
      break;
    case Type::Real: type.bits = needs_doubles ? 64 : 32; break;
    case Type::Decimal:
      type.precision = static_cast<int>(most_whole_digits) + decimals;
      type.scale = decimals;
      break;
    case Type::Text: type.precision = static_cast<int>(most_characters); break;
    case Type::Timestamp:
    case Type::Instant: type.precision = decimals; break;
    default: break;
  }
  return type;
}

bool ValueCensus::fits_source() const {
  const Type own = source.type;
  const Type found = type_by_values(*this);
  return !source.stores.any_kind || own == Type::Untyped || found == own ||
         (found == Type::Instant && own == Type::Timestamp) ||
         (has_only(*this, {Value::Kind::Text}) && (own == Type::Uuid || own == Type::TimeOfDay));
}

}  // namespace upsert
