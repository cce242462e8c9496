#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/conversion.h"

namespace upsert {
namespace {

// The widest number that PostgreSQL stores.
constexpr std::int64_t kMostWholeDigits = 131'072;
constexpr std::int64_t kMostFractionDigits = 16'383;

std::string_view number_like(DecimalMark mark) { return mark == DecimalMark::Comma ? "1.234,5" : "1,234.5"; }

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t integer = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), integer);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(integer) : std::nullopt;
}

/// Parses NaN or an infinity, by any of their names.
std::optional<double> parse_special(std::string_view text) {
  const auto real = parse_double(text.starts_with('+') ? text.substr(1) : text);
  return real && !std::isfinite(*real) ? real : std::nullopt;
}

}  // namespace

std::optional<Decimal> number_by_affinity(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\n\v\f\r";
  text = text.substr(0, text.find_last_not_of(kSpaces) + 1);
  return Decimal::parse(text.substr(std::min(text.find_first_not_of(kSpaces), text.size())));
}

std::optional<Value> number_spelt_exactly(std::string_view text) {
  std::optional<Value> number;
  if (const auto integer = parse_integer(text)) {
    number = Value::integer(*integer);
  } else if (const auto real = parse_double(text); real && std::isfinite(*real)) {
    number = Value::real(*real);
  }
  return number && to_text(*number) == text ? number : std::nullopt;
}

// From 2^53 up, the fewest digits that identify a double are no longer all of its digits.
bool Converter::take_float() {
  constexpr double kFirstInexactInteger = 0x1p53;
  constexpr std::size_t kItsDigits = 16;
  const bool keeps_integers = type_.type == Type::Integer || (type_.type == Type::Decimal && !type_.stores.decimals);
  if (!keeps_integers && type_.type != Type::Text) return true;
  if (cell_.text.size() < kItsDigits && cell_.text.find('e') == std::string_view::npos) return true;
  const double real = parse_double(cell_.text).value_or(0);
  if (!std::isfinite(real) || std::abs(real) < kFirstInexactInteger) return true;
  if (spelling_.refuses_rounded_floats && type_.type != Type::Decimal) {
    return doubt("rounded-id"_code, "is an id that floating point has rounded",
                 {"keep the column as integers or text where it is made",
                  offer({"exact-keys"}, "if this is the true value, give {}")});
  }
  if (keeps_integers && std::abs(real) < 0x1p63) cell_.text = rendered(Value::integer(std::llround(real))).bytes;
  return true;
}

bool Converter::is_ambiguous_point() const {
  return cell_.is_text() && spelling_.decimal_mark.value == DecimalMark::Unstated &&
         (type_.type == Type::Integer || spelling_.points_may_group) && point_may_group_thousands(cell_.text);
}

bool Converter::refuse_ambiguous_number() {
  if (spelling_.decimal_mark.is_open()) raise(Question::Topic::DecimalMark);
  Hint hint;
  for (const DecimalMark mark : {DecimalMark::Point, DecimalMark::Comma}) {
    if (respell_number(cell_.text, mark, respelt_) != NumberSpelling::Clear) continue;
    hint += offer({mark == DecimalMark::Point ? "decimal-point" : "decimal-comma"}, "give {} to read it as {}",
                  respelt_.view());
  }
  return doubt("ambiguous-number"_code, "is an ambiguous number", std::move(hint));
}

bool Converter::to_number(Value& value) {
  if (type_.type == Type::Integer &&
      (equal_ignoring_ascii_case(cell_.text, "true") || equal_ignoring_ascii_case(cell_.text, "false"))) {
    value = Value::integer(parse_boolean(cell_.text) == true ? 1 : 0);
    may_be_literal_ = type_.holds_any_text();
    return true;
  }
  if (cell_.is_text() && !strip_number_signs()) return false;
  if (is_ambiguous_point()) return refuse_ambiguous_number();
  // A column with no type of its own may hold this very text.
  may_be_literal_ |= type_.holds_any_text() && (spelling_.decimal_mark.was_found() || !written_.empty());
  const auto convert_as_type = [&] {
    if (type_.type == Type::Integer) return to_integer(value);
    return type_.type == Type::Real ? to_real(value) : to_decimal(value);
  };
  const bool is_good = convert_as_type();
  written_ = {};
  return is_good;
}

/// Leaves only a minus, the digits and their separators in `cell_`.
bool Converter::strip_number_signs() {
  const std::optional<BareNumber> bare = without_number_signs(cell_.text);
  if (!bare) return true;
  if (bare->is_percent && spelling_.percent == Percent::Unstated) {
    return refuse("percentage"_code, "is a percentage",
                  {offer({"percent", "fraction"}, "give {} to store 41.5% as 0.415"),
                   offer({"percent", "points"}, "give {} to store it as 41.5")});
  }
  if (!bare->currency.empty() && spelling_.currency.is_open()) {
    raise(Question::Topic::Currency).currency = bare->currency;
  } else if (!bare->currency.empty() && bare->currency != spelling_.currency.value) {
    return refuse("mixed-currencies"_code,
                  fmt::format("is in another currency than the column's earlier amounts, which are in {}",
                              spelling_.currency.value));
  }
  unsigned_.clear();
  if (bare->is_negative) unsigned_.push_back('-');
  unsigned_.append(bare->digits);
  if (bare->is_percent && spelling_.percent == Percent::Fraction) unsigned_.append("e-2");
  written_ = std::exchange(cell_.text, unsigned_.view());
  return true;
}

std::optional<Decimal> Converter::read_number() {
  if (has_plain_digits()) {
    if (auto number = Decimal::parse(cell_.text)) return number;
  }
  switch (respell_number(cell_.text, spelling_.decimal_mark.value, respelt_)) {
    case NumberSpelling::Clear: return Decimal::parse(respelt_.view());
    case NumberSpelling::Ambiguous: refuse_ambiguous_number(); break;
    case NumberSpelling::Invalid: {
      Hint hint;
      if (std::ranges::none_of(cell_.text, is_digit)) {
        hint = offer(for_column("null", cell_.text), "if it stands for no value, give {}");
      } else if (spelling_.decimal_mark.value != DecimalMark::Unstated) {
        hint = fmt::format("this file's numbers are taken to look like {}", number_like(spelling_.decimal_mark.value));
      }
      refuse("not-a-number"_code, "is not a number", std::move(hint));
      break;
    }
  }
  return std::nullopt;
}

bool Converter::to_integer(Value& value) {
  auto integer = parse_integer(cell_.text);
  if (!integer) {
    const auto number = read_number();
    if (!number) return false;
    if (number->needed_scale() > 0) return refuse("not-an-integer"_code, "is not an integer");
    integer = number->to_integer();
  }
  if (!integer || !fits(*integer)) {
    return refuse_range();
  }
  value = Value::integer(*integer);
  return true;
}

bool Converter::to_real(Value& value) {
  const auto parse = [this](std::string_view text) -> std::optional<double> {
    if (type_.bits == 32) return parse_float(text);
    return parse_double(text);
  };
  auto real = has_plain_digits() ? parse(cell_.text) : std::nullopt;
  if (!real) real = parse_special(cell_.text);
  if (!real) {
    if (!read_number()) return false;
    respell_number(cell_.text, has_plain_digits() ? DecimalMark::Point : DecimalMark::Comma, respelt_);
    real = parse(respelt_.view());
    if (!real) return refuse_range();
  }
  if (!type_.stores.nan && std::isnan(*real)) {
    return refuse("not-a-number"_code, "is not a number that SQLite can store",
                  offer(for_column("null", cell_.text), "if it stands for no value, give {}"));
  }
  value = Value::real(*real);
  return true;
}

bool Converter::to_decimal(Value& value) {
  const auto number = read_number();
  if (!number) {
    const auto special = parse_special(cell_.text);
    if (!special) return false;
    if (!type_.stores.decimals) return to_real(value);
    if (type_.precision && std::isinf(*special)) return refuse_range();
    value = Value::decimal(rendered(Value::real(*special)).bytes);
    if (type_.as_text) value.kind = Value::Kind::Text;
    return true;
  }
  if (!type_.stores.decimals) return to_integer_or_real(*number, value);

  const std::int64_t scale = type_.precision ? type_.scale : number->written_scale();
  const std::int64_t widest = type_.precision ? *type_.precision - type_.scale : kMostWholeDigits;
  const auto is_narrow = [&](const Decimal& each) { return each.is_zero() || each.magnitude() <= widest; };
  if (is_narrow(*number) && scale <= kMostFractionDigits) {
    stored_.clear();
    number->append_rounded(stored_, scale);
    value = Value::decimal(stored_.view());
    if (number->needed_scale() <= scale) return true;
    const Decimal rounded = Decimal::parse(value.bytes).value_or(*number);
    was_rounded_ = rounded != *number;
    if (is_narrow(rounded)) return true;
  }
  return refuse_range();
}

bool Converter::to_integer_or_real(const Decimal& number, Value& value) {
  constexpr std::int64_t kWidestDouble = 330;
  if (const auto integer = number.to_integer()) {
    value = Value::integer(*integer);
    return true;
  }
  if (number.magnitude() < kWidestDouble && number.needed_scale() < 2 * kWidestDouble) {
    stored_.clear();
    number.append_rounded(stored_, number.needed_scale());
    if (const auto real = parse_double(stored_.view())) {
      value = Value::real(*real);
      // A double keeps any 15 digits, and more only by luck.
      if (stored_.size() <= 15 || Decimal::parse(rendered(value).bytes) == number) return true;
    }
  }
  return refuse("too-many-digits"_code, "has more digits than SQLite keeps of a number",
                "store such values in a TEXT column");
}

}  // namespace upsert
