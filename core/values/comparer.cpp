#include "core/values/comparer.h"

#include <array>
#include <charconv>
#include <cmath>

#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/conversion.h"
#include "core/values/decimal.h"

namespace upsert {
namespace {

Value canonical_real(const Value& value) {
  const double real = value.as_real();
  const bool is_integer = real == std::trunc(real) && real >= -0x1p63 && real < 0x1p63;
  return is_integer ? Value::integer(static_cast<std::int64_t>(real)) : value;
}

double rounded_to_15_digits(double real) {
  std::array<char, 32> digits{};
  char* end = std::to_chars(digits.begin(), digits.end(), real, std::chars_format::general, 15).ptr;
  return parse_double({digits.data(), end}).value_or(real);
}

Value canonical_decimal(std::string_view digits) {
  if (digits.find('.') != std::string_view::npos) {
    digits = digits.substr(0, digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.remove_suffix(1);
  }
  return Value::decimal(digits);
}

bool is_plain_decimal(std::string_view text) {
  return text.find_first_of("eE") == std::string_view::npos && Decimal::parse(text).has_value();
}

std::optional<Value> canonical_uuid(const Value& value, Bytes& scratch) {
  if (!UuidForm::read(value, scratch)) return std::nullopt;
  std::array<char, 16> bytes{};
  scratch.view().copy(bytes.data(), bytes.size());
  return UuidForm{}.spell({bytes.data(), bytes.size()}, scratch);
}

bool is_number(const Value& value) {
  return value.kind == Value::Kind::Integer || value.kind == Value::Kind::Real || value.kind == Value::Kind::Decimal;
}

std::weak_ordering compare_numbers(const Value& left, const Value& right) {
  if (left.kind == Value::Kind::Integer && right.kind == Value::Kind::Integer) return left.number <=> right.number;
  const std::string left_text = to_text(left);
  const std::string right_text = to_text(right);
  const auto left_digits = Decimal::parse(left_text);
  const auto right_digits = Decimal::parse(right_text);
  if (left_digits && right_digits) return *left_digits <=> *right_digits;
  const auto rank = [](std::string_view text) {
    return text == "NaN" ? 2 : static_cast<int>(text == "Infinity") - static_cast<int>(text == "-Infinity");
  };
  return rank(left_text) <=> rank(right_text);
}

}  // namespace

Value ValueComparer::canonical(const ColumnType& type, const Value& value, Bytes& scratch) const {
  if (is_known_canonical(type, value)) return value;
  if (const auto uuid = type.type == Type::Uuid ? canonical_uuid(value, scratch) : std::nullopt) return *uuid;
  switch (value.kind) {
    case Value::Kind::Real: return canonical_real(value);
    case Value::Kind::Decimal: return canonical_decimal(value.bytes);
    case Value::Kind::Integer: return canonical_time(type, value, scratch);
    case Value::Kind::Text: return canonical_text(type, value, scratch);
    case Value::Kind::Blob:  // A file spells a blob and the text of its hexadecimal digits alike.
      scratch.clear();
      append_text(scratch, value);
      return Value::text(scratch.view());
    default: return value;
  }
}

Value ValueComparer::canonical_text(const ColumnType& type, const Value& value, Bytes& scratch) const {
  scratch.clear();
  switch (type.type) {
    case Type::Date:
    case Type::Timestamp: return canonical_time(type, value, scratch);
    case Type::TimeOfDay: {
      const std::optional<std::int64_t> micros = parse_time_of_day(value.bytes);
      return micros ? TimeForm{}.spell_time_of_day(*micros, scratch) : value;
    }
    case Type::Boolean: {
      const std::optional<bool> truth = parse_boolean(value.bytes);
      return truth ? Value::integer(*truth ? 1 : 0) : value;
    }
    case Type::Untyped:
    case Type::Integer:
    case Type::Real: {
      const std::optional<Value> number = number_spelt_exactly(value.bytes);
      return number ? canonical(type, *number, scratch) : value;
    }
    case Type::Decimal: return is_plain_decimal(value.bytes) ? canonical_decimal(value.bytes) : value;
    case Type::Blob:
      return value.bytes.starts_with("\\x") && append_unhexed(scratch, value.bytes.substr(2))
                 ? Value::blob(scratch.view())
                 : value;
    default: return value;
  }
}

std::optional<std::int64_t> ValueComparer::micros_of(const ColumnType& type, const Value& value) const {
  if (value.kind == Value::Kind::Integer) return type.time_form.micros_of_count(value.number);
  const auto time = value.kind == Value::Kind::Text ? parse_clock_time(value.bytes) : std::nullopt;
  if (!time) return std::nullopt;
  if (!type.time_form.holds_instants()) return zone_.wall_time(*time);
  if (time->offset) return time->micros - *time->offset;
  const Zone::Lookup found = zone_.look_up(time->micros);
  return found.occurs == Zone::Occurs::Once ? std::optional(found.instant) : std::nullopt;
}

Value ValueComparer::canonical_time(const ColumnType& type, const Value& value, Bytes& scratch) const {
  const std::optional<std::int64_t> time = micros_of(type, value);
  if (!time) return value;
  const std::int64_t micros = *time;
  constexpr std::size_t kLengthWithMicros = 26;
  if (value.kind == Value::Kind::Text && value.bytes.size() > kLengthWithMicros) {
    const int nanos = parse_clock_time(value.bytes).value_or(ClockTime{}).nanos;
    if (nanos != 0) return TimeForm{}.spell_timestamp(micros, scratch, nanos);
  }
  scratch.clear();
  if (type.type == Type::Date && micros % kMicrosPerDay == 0) {
    append_date(scratch, day_of(micros));
  } else {
    append_timestamp(scratch, micros);
  }
  return Value::text(scratch.view());
}

std::weak_ordering ValueComparer::compare(const ColumnType& type, const Value& left, const Value& right) {
  const Value a = canonical(type, left, first_);
  const Value b = canonical(type, right, second_);
  if (!a.has_content()) return b.has_content() ? std::weak_ordering::less : std::weak_ordering::equivalent;
  if (!b.has_content()) return std::weak_ordering::greater;
  if (is_number(a) && is_number(b)) return compare_numbers(a, b);
  if (a.kind != b.kind) return a.kind <=> b.kind;
  return a.has_bytes() ? a.bytes <=> b.bytes : a.number <=> b.number;
}

Value to_15_digits(double real) { return canonical_real(Value::real(rounded_to_15_digits(real))); }

bool is_rounding_of(const Value& given, const Value& stored) {
  if (stored.kind != Value::Kind::Real || (given.kind != Value::Kind::Real && given.kind != Value::Kind::Integer)) {
    return false;
  }
  const double number = given.as_double();
  // SQLite's last digit is not always the nearest one, so a little more than half a unit of it is allowed.
  const double last_digit = std::pow(10.0, std::floor(std::log10(std::abs(stored.as_real()))) - 14);
  const auto fits_15_digits = [](double real) { return rounded_to_15_digits(real) == real; };
  return std::abs(number - stored.as_real()) < 0.75 * last_digit && fits_15_digits(number) &&
         !fits_15_digits(stored.as_real());
}

Value presentable(const ColumnType& type, const Value& value) {
  if (value.kind != Value::Kind::Real || type.bits != 32) return value;
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), static_cast<float>(value.as_real())).ptr;
  return Value::real(parse_double({digits.data(), end}).value_or(value.as_real()));
}

}  // namespace upsert
