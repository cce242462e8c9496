// A fast path for the most common spelling of a number, which avoids the general parser.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/base/text.h"

namespace upsert {

/// A number as programs write it: an optional minus, no leading zero, an optional point between digits, and few enough
/// digits for a double to hold them all. Its value is `digits` divided by 10 to the power of `scale`.
struct PlainNumber {
  static constexpr std::size_t kLongest = 15;

  std::int64_t digits = 0;
  int scale = 0;
  int whole_digits = 0;  ///< The count of digits before the point, or 0 if the text is not a plain number.

  static PlainNumber read(std::string_view text) {
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    if (text.size() > kLongest) return {};
    std::int64_t digits = 0;
    std::size_t at = 0;
    const auto take_digits = [&] {
      const std::size_t start = at;
      for (; at < text.size() && is_digit(text[at]); ++at) digits = digits * 10 + (text[at] - '0');
      return static_cast<int>(at - start);
    };
    const int whole_digits = take_digits();
    const bool has_point = at + 1 < text.size() && text[at] == '.';
    at += has_point ? 1 : 0;
    const int scale = has_point ? take_digits() : 0;
    if (at != text.size() || (whole_digits > 1 && text.front() == '0') || (negative && digits == 0)) return {};
    return {negative ? -digits : digits, scale, whole_digits};
  }

  /// Both operands are exact, so the quotient is the nearest double.
  double real() const {
    static constexpr std::array<double, kLongest> kPowers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                          1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    return static_cast<double>(digits) / kPowers[static_cast<std::size_t>(scale)];
  }
};

}  // namespace upsert
