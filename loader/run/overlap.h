// Finding two files of one load that have mostly the same keys, as two days' snapshots do.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/rows/partitioner.h"

namespace upsert {

struct Overlap {
  std::size_t earlier = 0;  ///< An index among the files.
  std::size_t later = 0;
  std::uint64_t shared_keys = 0;
};

/// The first two files that each have more than a few keys, and share most of them. The numbers of file `i`'s records
/// are greater than `records_before[i]`.
std::optional<Overlap> find_overlap(const Spool& spool, const Partitions& records,
                                    std::span<const std::uint64_t> records_before);

}  // namespace upsert
