// References to cells, such as `AB12`, and to rectangles of cells, such as `A2:B5`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/text.h"
#include "formats/xlsx/parse_number.h"

namespace upsert {

/// The column of a reference such as `AB12`, counting from 1. It is 0 if there are no letters.
inline std::uint32_t column_of(std::string_view reference) {
  std::uint32_t column = 0;
  for (const char character : reference.substr(0, 4)) {
    const char letter = ascii_lower(character);
    if (letter < 'a' || letter > 'z') break;
    column = column * 26 + static_cast<std::uint32_t>(letter - 'a' + 1);
  }
  return column;
}

/// The row of a reference such as `AB12`. It is 0 if the reference does not end in a number.
inline std::uint32_t row_of(std::string_view reference) {
  reference.remove_prefix(std::min(reference.find_first_of("0123456789"), reference.size()));
  return parse_number<std::uint32_t>(reference).value_or(0);
}

/// Rows and columns count from 1, and the last ones are included.
struct CellRange {
  std::uint32_t first_row = 0;
  std::uint32_t last_row = 0;
  std::uint32_t first_column = 0;
  std::uint32_t last_column = 0;
};

/// Reads a range such as `A2:B5`. Anything else, a single cell included, gives nothing.
inline std::optional<CellRange> parse_cell_range(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view first = text.substr(0, colon);
  const std::string_view last = text.substr(colon + 1);
  const CellRange range{row_of(first), row_of(last), column_of(first), column_of(last)};
  const bool is_valid = range.first_row > 0 && range.first_row <= range.last_row && range.first_column > 0 &&
                        range.first_column <= range.last_column;
  return is_valid ? std::optional(range) : std::nullopt;
}

}  // namespace upsert
