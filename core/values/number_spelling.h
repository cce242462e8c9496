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

/// A number without the signs that reports and spreadsheets put around it.
struct BareNumber {
  std::string_view digits;  ///< With their separators, but with no sign.
  bool is_negative = false;
  bool is_percent = false;
  std::string_view currency;
};

/// Takes apart the likes of `-$5.25`, `(33.52)`, `5.75-`, `'-4.5` and `41.5%`. Returns nothing for a number that has no
/// such signs, and for text that is no number.
std::optional<BareNumber> without_number_signs(std::string_view text);

/// Whether `text` is what a spreadsheet makes of a long id, such as `4.00638E+12`.
bool is_rounded_id(std::string_view text);

/// The double nearest to all of `text`, if it is a number within range, or `inf`, `infinity` or `nan`.
std::optional<double> parse_double(std::string_view text);
std::optional<float> parse_float(std::string_view text);

}  // namespace upsert
