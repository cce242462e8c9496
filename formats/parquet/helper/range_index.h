// The index that pandas leaves out of a file's columns when its values are evenly spaced, such as ids from 1 to N.
#pragma once

#include <parquet/metadata.h>

#include <cstdint>
#include <optional>
#include <string>

namespace upsert {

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

/// The index that the file's pandas metadata describes. An index with no name only numbers the rows, so it gives
/// nothing. So does one whose length is not the file's, which is left over from before the rows were split or filtered.
std::optional<RangeIndex> find_range_index(const parquet::FileMetaData& file);

}  // namespace upsert
