// The index of a pandas frame, as the `pandas` entry of a Parquet file's metadata describes it. A stream's is
// not trusted, since its rows may have been sorted since.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/arrow/arrow_type.h"

namespace upsert {

/// The index that pandas leaves out of the columns when its values are evenly spaced, such as ids from 1 to N.
struct RangeIndex {
  std::string name;
  std::int64_t start = 0;
  std::int64_t step = 1;

  /// The value in `row`, counting from 0. It wraps, since only the result is known to fit and not the product.
  std::int64_t at(std::int64_t row) const {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(start) +
                                     static_cast<std::uint64_t>(step) * static_cast<std::uint64_t>(row));
  }
};

/// An index with no name only numbers the rows, so it gives nothing. Nor does one that has another length than
/// the `rows`: it is left over from before they were split or filtered.
std::optional<RangeIndex> find_range_index(std::string_view pandas_metadata, std::uint64_t rows);

/// Whether `column` is what filtering or sorting a frame makes of such row numbers: an unnamed index of integers.
bool holds_row_numbers(const ArrowType& column);

}  // namespace upsert
