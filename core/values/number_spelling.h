// Parses numbers as people write them, with thousands separators and either decimal mark.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/bytes.h"

namespace upsert {

enum class DecimalMark : std::uint8_t { Unstated, Point, Comma };

enum class NumberSpelling : std::uint8_t {
  Clear,
  Ambiguous,  ///< Only a stated decimal mark can settle it.
  Invalid,
};

/// Rewrites `text` into `out` for Decimal::parse: without thousands separators, and with `.` as the decimal mark.
NumberSpelling respell_number(std::string_view text, DecimalMark mark, Bytes& out);

/// Whether `text` would be a whole number if its point grouped thousands, as in `1.000`.
bool point_may_group_thousands(std::string_view text);

/// The double nearest to all of `text`, if it is a number within range, or `inf`, `infinity` or `nan`.
std::optional<double> parse_double(std::string_view text);
std::optional<float> parse_float(std::string_view text);

}  // namespace upsert
