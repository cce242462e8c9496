// Cutting the rest of a file into slices of whole records, so that several processes can read it.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/file.h"

namespace upsert {

/// A run of records in a file. Text is UTF-8 that is still to be validated.
struct Slice {
  std::uint64_t offset = 0;  ///< This and the size count bytes, or the rows of a Parquet file.
  std::uint64_t size = 0;
  std::uint64_t line = 0;  ///< The number of its first line.
};

class Cutter {
 public:
  virtual ~Cutter() = default;

  struct Cut {
    Slice slice;
    std::uint64_t line_ends = 0;  ///< In a format that has no lines, the records.
    /// A temporary file that holds the slice, if the file itself does not hold it as it is.
    std::optional<File> copy;
  };

  /// The next slice, with about as much work as `size` bytes of text, or nothing at the end. Throws a Failure of kind
  /// BadFile if the file is damaged.
  virtual std::optional<Cut> next(std::size_t size) = 0;

  /// The share of the file that has been cut, from 0 to 1.
  virtual double progress() const = 0;
};

}  // namespace upsert
