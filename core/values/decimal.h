// Exact decimal numbers, worked on as digits so that they never pass through a double.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/bytes.h"

namespace upsert {

/// A view of the digits of a number such as `-12.50e3`.
class Decimal {
 public:
  /// Accepts a sign, digits with at most one `.`, and an exponent. `text` must outlive the result.
  static std::optional<Decimal> parse(std::string_view text);

  bool is_zero() const { return first_ == last_; }
  bool is_negative() const { return negative_ && !is_zero(); }

  /// How many digits stand before the point once leading zeros are gone: 2 for 12.5, and -1 for 0.05.
  std::int64_t magnitude() const { return is_zero() ? 0 : point_ - first_; }
  /// How many digits follow the point: as written (2 for 12.50), and without trailing zeros (1 for 12.50).
  std::int64_t written_scale() const { return std::max<std::int64_t>(size() - point_, 0); }
  std::int64_t needed_scale() const { return is_zero() ? 0 : std::max<std::int64_t>(last_ - point_, 0); }

  /// How many digits remain without leading and trailing zeros: 3 for 6.020e23.
  std::int64_t significant_digits() const { return last_ - first_; }

  /// The digit that stands for 10 to the power of `place`.
  int digit(std::int64_t place) const { return digit_at(point_ - 1 - place); }

  std::optional<std::int64_t> to_integer() const;

  /// Appends plain digits with `scale` of them after the point, rounding halves away from zero.
  void append_rounded(Bytes& out, std::int64_t scale) const;

  std::strong_ordering operator<=>(const Decimal& other) const;
  bool operator==(const Decimal& other) const { return std::is_eq(*this <=> other); }

 private:
  std::int64_t size() const { return std::ssize(whole_) + std::ssize(fraction_); }
  int digit_at(std::int64_t index) const {
    if (index < 0 || index >= size()) return 0;
    const auto position = static_cast<std::size_t>(index);
    return (position < whole_.size() ? whole_[position] : fraction_[position - whole_.size()]) - '0';
  }

  bool negative_ = false;
  std::string_view whole_;
  std::string_view fraction_;
  // Indexes into `whole_` followed by `fraction_`.
  std::int64_t point_ = 0;  ///< Where the exponent puts the point.
  std::int64_t first_ = 0;  ///< The digits that are not outer zeros are those from `first_` up to `last_`.
  std::int64_t last_ = 0;
};

}  // namespace upsert
