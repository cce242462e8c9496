#include "core/values/decimal.h"

#include <charconv>

#include "core/base/text.h"

namespace upsert {
namespace {

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  return std::exchange(text, text.substr(count)).substr(0, count);
}

/// Returns whether the sign is a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

/// Adds one to the last digit of the plain number that starts at `start`.
void round_up(Bytes& out, std::size_t start, std::size_t trailing_zeros) {
  for (std::size_t i = out.size() - trailing_zeros; i-- > start;) {
    char& digit = out.data()[i];
    if (digit == '.') continue;
    if (digit != '9') {
      ++digit;
      return;
    }
    digit = '0';
  }
  out.push_back('1');
  std::rotate(out.data() + start, out.data() + out.size() - 1, out.data() + out.size());
}

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
  Decimal number;
  number.negative_ = take_sign(text);
  number.whole_ = take_digits(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    number.fraction_ = take_digits(text);
  }
  if (number.size() == 0) return std::nullopt;
  number.point_ = std::ssize(number.whole_);
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const bool negative = take_sign(text);
    const std::string_view digits = take_digits(text);
    int exponent = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), exponent).ec != std::errc{}) return std::nullopt;
    number.point_ += negative ? -exponent : exponent;
  }
  if (!text.empty()) return std::nullopt;
  number.last_ = number.size();
  while (number.first_ < number.last_ && number.digit_at(number.first_) == 0) ++number.first_;
  while (number.first_ < number.last_ && number.digit_at(number.last_ - 1) == 0) --number.last_;
  return number;
}

std::optional<std::int64_t> Decimal::to_integer() const {
  if (needed_scale() > 0) return std::nullopt;
  std::int64_t value = 0;
  for (std::int64_t place = magnitude() - 1; place >= 0; --place) {
    const int step = negative_ ? -digit(place) : digit(place);
    if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, step, &value)) return std::nullopt;
  }
  return value;
}

void Decimal::append_rounded(Bytes& out, std::int64_t scale) const {
  const bool rounds_up = digit(-scale - 1) >= 5;
  if (!rounds_up && scale < 0 && magnitude() <= -scale) {
    out.push_back('0');
    return;
  }
  if (is_negative() && (rounds_up || magnitude() > -scale)) out.push_back('-');
  const std::size_t start = out.size();
  for (std::int64_t place = std::max<std::int64_t>(magnitude() - 1, 0); place >= std::min<std::int64_t>(-scale, 0);
       --place) {
    if (place == -1) out.push_back('.');
    out.push_back(static_cast<char>('0' + (place >= -scale ? digit(place) : 0)));
  }
  if (rounds_up) round_up(out, start, static_cast<std::size_t>(std::max<std::int64_t>(-scale, 0)));
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  const auto sign = [](const Decimal& number) {
    return number.is_negative() ? -1 : static_cast<int>(!number.is_zero());
  };
  if (sign(*this) != sign(other)) return sign(*this) <=> sign(other);
  const Decimal& left = is_negative() ? other : *this;
  const Decimal& right = is_negative() ? *this : other;
  std::strong_ordering order = left.magnitude() <=> right.magnitude();
  const std::int64_t length = std::max(left.last_ - left.first_, right.last_ - right.first_);
  for (std::int64_t i = 0; i < length && std::is_eq(order); ++i) {
    order = left.digit_at(left.first_ + i) <=> right.digit_at(right.first_ + i);
  }
  return order;
}

}  // namespace upsert
