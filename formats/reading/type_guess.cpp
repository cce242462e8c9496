#include "formats/reading/type_guess.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/date_formats.h"
#include "core/values/plain_number.h"

namespace upsert {
namespace {

/// Whether storing the text as a number would lose information, as with `00501`, `+49` and the code `1E3`.
bool spelling_matters(std::string_view text, std::string_view digits) {
  if (digits.starts_with('-')) digits.remove_prefix(1);
  const bool leading_zero = digits.size() > 1 && digits.front() == '0' && is_digit(digits[1]);
  const bool bare_exponent =
      digits.find_first_of("eE") != std::string_view::npos && digits.find_first_of(".-+") == std::string_view::npos;
  return text.starts_with('+') || text == "-0" || text.ends_with('.') || leading_zero || bare_exponent;
}

/// Whether a double holds `number` without loss. `length` is the count of its digits when written in full.
bool double_keeps(std::string_view digits, const Decimal& number, int length, bool is_text) {
  constexpr int kDigitsOfDouble = 17;
  const bool has_exponent = digits.find_first_of("eE") != std::string_view::npos;
  const auto real = parse_double(digits);
  if (!real || (has_exponent ? number.significant_digits() : length) > kDigitsOfDouble) return false;
  // A typed format may print more digits than are needed to identify a double.
  if (!is_text && (has_exponent || number.needed_scale() > 0)) return true;
  return (length <= 15 && std::isnormal(*real)) || Decimal::parse(to_text(Value::real(*real))) == number;
}

/// The narrowest type that holds the values of both.
ColumnType wider_type(const ColumnType& one, const ColumnType& other) {
  const auto is_time = [](const ColumnType& type) { return type.holds_dates() || type.type == Type::Instant; };
  if (one.type == other.type) return {.type = one.type, .bits = std::max(one.bits, other.bits)};
  if (one.holds_numbers() && other.holds_numbers()) return {Type::Decimal};
  static_assert(Type::Date < Type::Timestamp && Type::Timestamp < Type::Instant);
  return {is_time(one) && is_time(other) ? std::max(one.type, other.type) : Type::Text};
}

/// How many digits a database without decimals must keep of `text`. An integer of 64 bits costs it none.
int digits_to_keep(std::string_view text) {
  constexpr int kWidestDouble = 300;
  const std::optional<Decimal> number = Decimal::parse(text);
  if (!number || std::abs(number->magnitude()) > kWidestDouble) return kWidestDouble;
  return number->to_integer() ? 0 : static_cast<int>(number->significant_digits());
}

}  // namespace

TypeGuess::TypeGuess(const Spelling& spelling, bool is_key)
    : spelling_(spelling),
      is_key_(is_key),
      timestamp_({.type = {.type = Type::Timestamp}},
                 {.date_formats = spelling.date_formats, .first_year = spelling.first_year.value_or(1969)}) {}

void TypeGuess::add(const Cell& cell, bool typed) {
  using Kind = Cell::Kind;
  if (candidates_ == 0 || cell.kind == Kind::Absent || cell.kind == Kind::Null || cell.kind == Kind::Error) return;
  const bool is_text = cell.is_text();
  const std::string_view text = cell.kind == Kind::Bare && !spelling_.keep_spaces ? trim(cell.text) : cell.text;
  if (is_text && (text.empty() || std::ranges::find(spelling_.nulls, text) != spelling_.nulls.end())) return;
  if (!is_text && std::ranges::count(spelling_.nulls, text) > 0) return;
  has_values_ = true;

  unsigned fits = 0;
  if (cell.kind == Kind::Binary) {
    fits = Blob;
  } else if (!is_text || (!typed && trim(text) == text)) {
    if (equal_ignoring_ascii_case(text, "true") || equal_ignoring_ascii_case(text, "false")) fits = Boolean;
    if (fits == 0 && (candidates_ & (Integer | Decimal | Real)) != 0) fits = as_number(text, is_text);
    if (fits == 0 && (candidates_ & Timestamp) != 0) fits = as_time(cell, text);
  }
  if (cell.kind == Kind::SheetNumber) fits &= Integer | Real;
  candidates_ &= fits;
}

bool TypeGuess::add_declared(const Cell& cell, const ColumnType& type) {
  constexpr int kDigitsOfDouble = 15;
  if (!declared_) declared_ = type;
  if (cell.kind == Cell::Kind::Null) return true;
  if (!std::exchange(has_declared_values_, true)) declared_ = type;
  if (declared_->type != type.type || declared_->bits < type.bits) declared_ = wider_type(*declared_, type);
  if (type.type != Type::Decimal || (type.precision && *type.precision <= kDigitsOfDouble) ||
      cell.kind == Cell::Kind::Float)
    return false;
  most_digits_ = std::max(most_digits_, digits_to_keep(cell.text));
  return true;
}

unsigned TypeGuess::as_number(std::string_view text, bool is_text) {
  if (spelling_.percent != Percent::Unstated && text.ends_with('%')) {
    return as_any_number(trim(text.substr(0, text.size() - 1)), is_text) & (Decimal | Real);
  }
  const PlainNumber plain = PlainNumber::read(text);
  const bool point_is_plain = spelling_.decimal_mark.value != DecimalMark::Comma && !is_key_;
  if (plain.whole_digits == 0 || (plain.scale > 0 && !point_is_plain)) return as_any_number(text, is_text);
  most_digits_ = std::max(most_digits_, plain.whole_digits + plain.scale);
  return (plain.scale == 0 ? Integer : 0) | Decimal | Real;
}

unsigned TypeGuess::as_any_number(std::string_view text, bool is_text) {
  std::string_view digits = text;
  if (is_text) {
    // Unless a flag says that spaces group thousands, `030 123 456` may well be a telephone number.
    const bool unstated = spelling_.decimal_mark.value == DecimalMark::Unstated;
    if (unstated && text.find_first_not_of("0123456789.,+-eE") != std::string_view::npos) return 0;
    if (respell_number(text, spelling_.decimal_mark.value, respelt_) != NumberSpelling::Clear) return 0;
    digits = respelt_.view();
    if (spelling_matters(text, digits)) return 0;
  }
  const auto number = Decimal::parse(digits);
  if (!number) return !is_text && parse_double(digits) ? Real : 0;
  const auto length = static_cast<int>(std::min<std::int64_t>(number->magnitude() + number->needed_scale(), 1'000'000));
  most_digits_ = std::max(most_digits_, length);
  const bool has_exponent = digits.find_first_of("eE") != std::string_view::npos;
  const unsigned if_real = double_keeps(digits, *number, length, is_text) ? Real : 0;
  if (has_exponent) return if_real;
  if (digits.find('.') == std::string_view::npos) return number->to_integer() ? Integer | Decimal | if_real : 0;
  if (is_key_ && is_text && number->written_scale() > number->needed_scale()) return 0;
  // A number of more than 15 digits that a double holds exactly was most likely printed from a double.
  return length > 15 && if_real != 0 ? if_real : Decimal | if_real;
}

unsigned TypeGuess::as_time(const Cell& cell, std::string_view text) {
  if (spelling_.date_formats.value.empty()) {
    if (is_iso_timestamp(text)) return Timestamp;
    if (is_iso_date(text)) return Date | Timestamp;
  }
  Value value;
  const bool all_digits = std::ranges::all_of(text, is_digit) && spelling_.date_formats.value.empty();
  if (all_digits || !timestamp_.convert(cell, value) || !is_finite_time(value.number)) return 0;
  const std::size_t point = text.find_last_of(".,");
  const bool finer_than_micros = text.find(':') < point && point != std::string_view::npos &&
                                 std::min(text.find_first_not_of("0123456789", point + 1), text.size()) > point + 7;
  if (finer_than_micros) return 0;
  const auto has_offset = [](const std::optional<ClockTime>& time) { return time && time->offset; };
  has_offsets_ = has_offsets_ || has_offset(parse_clock_time(text)) ||
                 std::ranges::any_of(spelling_.date_formats.value, [&](const std::string& format) {
                   return has_offset(read_by_format(text, format));
                 });
  return value.number % kMicrosPerDay == 0 && !has_offsets_ && text.find(':') == std::string_view::npos
             ? Date | Timestamp
             : Timestamp;
}

ColumnType TypeGuess::result() const {
  ColumnType type = declared_ && !has_values_ ? *declared_ : by_cells();
  if (has_values_ && has_declared_values_) type = wider_type(type, *declared_);
  if (type.type == Type::Decimal) type.precision = most_digits_;
  return type;
}

ColumnType TypeGuess::by_cells() const {
  const auto may_be = [this](Candidate candidate) { return has_values_ && (candidates_ & candidate) != 0; };
  if (may_be(Boolean)) return {.type = Type::Boolean};
  if (may_be(Integer)) return {.type = Type::Integer};
  if (may_be(Decimal)) return {.type = Type::Decimal};
  if (may_be(Real)) return {.type = Type::Real};
  if (may_be(Date)) return {.type = Type::Date};
  if (may_be(Timestamp)) return {.type = has_offsets_ ? Type::Instant : Type::Timestamp};
  return {.type = may_be(Blob) ? Type::Blob : Type::Text};
}

}  // namespace upsert
