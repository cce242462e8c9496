#include "core/values/number_spelling.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/text.h"
#include "core/values/decimal.h"

namespace upsert {
namespace {

constexpr std::string_view kMinusSign = "\u2212";
constexpr std::array<std::string_view, 4> kSpaces{" ", "\u00A0", "\u202F", "\u2009"};

/// The separator of thousands with which `text` starts, or nothing.
std::string_view separator_at(std::string_view text, char punctuation) {
  if (text.starts_with(punctuation)) return text.substr(0, 1);
  const auto* space = std::ranges::find_if(kSpaces, [&](std::string_view each) { return text.starts_with(each); });
  return space == kSpaces.end() ? std::string_view() : *space;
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

std::optional<double> parse_double(std::string_view text) { return parse_real<double>(text); }
std::optional<float> parse_float(std::string_view text) { return parse_real<float>(text); }

}  // namespace upsert
