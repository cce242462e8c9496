#include "core/values/number_spelling.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/base/text.h"
#include "core/values/decimal.h"

namespace upsert {
namespace {

constexpr std::string_view kMinusSign = "\u2212";
constexpr std::array<std::string_view, 4> kSpaces{" ", "\u00A0", "\u202F", "\u2009"};
constexpr std::array<std::string_view, 2> kApostrophes{"'", "\u2019"};
constexpr std::array<std::string_view, 2> kMinusSigns{"-", kMinusSign};
constexpr std::array<std::string_view, 1> kPercentSign{"%"};
constexpr std::array<std::string_view, 14> kCurrencySigns{"R$", "US$", "$", "€", "£", "¥", "₹",
                                                          "₩",  "₽",   "₺", "₪", "฿", "₫", "₱"};

/// The one of `signs` with which `text` starts, or an empty view.
std::string_view sign_at(std::string_view text, std::span<const std::string_view> signs) {
  const auto sign = std::ranges::find_if(signs, [&](std::string_view each) { return text.starts_with(each); });
  return sign == signs.end() ? std::string_view() : *sign;
}

/// Removes one of `signs` from the start or else the end of `text`, with any space beside it, and returns that sign.
std::string_view take_outer_sign(std::string_view& text, std::span<const std::string_view> signs) {
  std::string_view sign = sign_at(text, signs);
  if (!sign.empty()) {
    text.remove_prefix(sign.size());
    text.remove_prefix(sign_at(text, kSpaces).size());
    return sign;
  }
  const auto take_last = [&](std::span<const std::string_view> choices) {
    const auto last = std::ranges::find_if(choices, [&](std::string_view each) { return text.ends_with(each); });
    if (last == choices.end()) return std::string_view();
    text.remove_suffix(last->size());
    return *last;
  };
  sign = take_last(signs);
  if (!sign.empty()) take_last(kSpaces);
  return sign;
}

/// Removes a minus or a pair of parentheses from around `text`, and returns whether there was one.
bool take_negation(std::string_view& text) {
  if (!text.starts_with('(') || !text.ends_with(')')) return !take_outer_sign(text, kMinusSigns).empty();
  text = trim(text.substr(1, text.size() - 2));
  return true;
}

/// The separator of thousands with which `text` starts, or nothing.
std::string_view separator_at(std::string_view text, char punctuation) {
  if (text.starts_with(punctuation)) return text.substr(0, 1);
  const std::string_view space = sign_at(text, kSpaces);
  return space.empty() ? sign_at(text, kApostrophes) : space;
}

/// Returns whether `text` is a number whose decimal mark is `point`.
bool respell_with(std::string_view text, char point, Bytes& out) {
  out.clear();
  if (text.starts_with(kMinusSign) || text.starts_with('-')) {
    out.push_back('-');
    text.remove_prefix(text.starts_with('-') ? 1 : kMinusSign.size());
  } else if (text.starts_with('+')) {
    text.remove_prefix(1);
  }
  if (text.empty() || (!is_digit(text.front()) && text.front() != point)) return false;
  const bool leading_zero = text.front() == '0';
  bool grouped = false;
  for (;;) {
    const auto group = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    out.append(text.substr(0, group));
    text.remove_prefix(group);
    if (grouped && group != 3) return false;
    const std::string_view separator = separator_at(text, point == '.' ? ',' : '.');
    if (separator.empty()) break;
    if (group > 3 || leading_zero) return false;
    text.remove_prefix(separator.size());
    grouped = true;
  }
  if (text.starts_with(point)) {
    out.push_back('.');
    text.remove_prefix(1);
  }
  out.append(text);
  return Decimal::parse(out.view()).has_value();
}

template <typename Real>
std::optional<Real> parse_real(std::string_view text) {
  Real real = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), real);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  if (real == 0 || std::isinf(real)) {  // The digits may have underflowed or overflowed.
    const auto digits = Decimal::parse(text);
    if (digits ? !digits->is_zero() : std::ranges::any_of(text, is_digit)) return std::nullopt;
  }
  return std::isnan(real) ? std::numeric_limits<Real>::quiet_NaN() : real;
}

}  // namespace

NumberSpelling respell_number(std::string_view text, DecimalMark mark, Bytes& out) {
  if (mark != DecimalMark::Unstated) {
    const bool valid = respell_with(text, mark == DecimalMark::Point ? '.' : ',', out);
    return valid ? NumberSpelling::Clear : NumberSpelling::Invalid;
  }
  // Even `1.234,5` is refused: the same file's `1.234` would be misread.
  if (text.find(',') != std::string_view::npos && respell_with(text, ',', out)) return NumberSpelling::Ambiguous;
  if (respell_with(text, '.', out)) return NumberSpelling::Clear;
  return respell_with(text, ',', out) ? NumberSpelling::Ambiguous : NumberSpelling::Invalid;
}

bool point_may_group_thousands(std::string_view text) {
  Bytes digits;
  return text.find('.') != std::string_view::npos && respell_with(text, ',', digits);
}

std::optional<BareNumber> without_number_signs(std::string_view text) {
  if (text.empty() || ((is_digit(text.front()) || (text.size() > 1 && text.front() == '-' && is_digit(text[1]))) &&
                       is_digit(text.back()))) {
    return std::nullopt;
  }
  const std::size_t size = text.size();
  if (text.starts_with('\'')) text.remove_prefix(1);
  // A negation may stand outside or inside the currency sign, but not in both places.
  BareNumber bare{.is_negative = take_negation(text)};
  bare.currency = take_outer_sign(text, kCurrencySigns);
  bare.is_percent = bare.currency.empty() && text.ends_with('%') && !take_outer_sign(text, kPercentSign).empty();
  bare.is_negative = bare.is_negative || take_negation(text);
  bare.digits = text;
  const bool starts_as_number = !text.empty() && (is_digit(text.front()) || text.front() == '.' || text.front() == ',');
  return starts_as_number && text.size() < size && is_digit(text.back()) ? std::optional(bare) : std::nullopt;
}

bool is_rounded_id(std::string_view text) {
  constexpr int kLeastExponent = 11;
  constexpr std::size_t kExponentLength = 4;
  if (text.size() <= kExponentLength || text[text.size() - kExponentLength] != 'E') return false;
  const std::string_view exponent = text.substr(text.size() - kExponentLength + 1);
  const std::string_view mantissa = text.substr(0, text.size() - kExponentLength);
  const std::string_view fraction = mantissa.substr(std::min<std::size_t>(2, mantissa.size()));
  if (exponent[0] != '+' || !is_digit(exponent[1]) || !is_digit(exponent[2]) || !is_digit(mantissa[0])) return false;
  if (mantissa.size() > 1 && ((mantissa[1] != '.' && mantissa[1] != ',') || !std::ranges::all_of(fraction, is_digit)))
    return false;
  const int power = (exponent[1] - '0') * 10 + (exponent[2] - '0');
  return power >= kLeastExponent && std::ssize(fraction) < power;
}

std::optional<double> parse_double(std::string_view text) { return parse_real<double>(text); }
std::optional<float> parse_float(std::string_view text) { return parse_real<float>(text); }

}  // namespace upsert
