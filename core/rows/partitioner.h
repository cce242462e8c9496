// Splits rows by their hash, so that rows with equal keys land in the same partition, in their original order.
#pragma once

#include <cstdint>
#include <vector>
#include "core/rows/spool.h"

namespace upsert {

/// Cuts the range of hashes into `count` equal ranges.
struct FanOut {
  std::uint64_t count = 1;
  std::uint64_t outer = 1;  ///< When a partition is split again: how many partitions the earlier splits made.

  std::size_t partition_of(std::uint32_t hash) const { return static_cast<std::uint32_t>(hash * outer) * count >> 32U; }

  /// The fan-out that splits any one of these partitions into `pieces`. Repeated often enough, it separates any two
  /// different hashes.
  FanOut within(std::uint64_t pieces) const { return {pieces, outer * count}; }
};

using Partitions = std::vector<SpoolRuns>;

class Partitioner {
 public:
  Partitioner(Spool& spool, FanOut fan_out) : fan_out_(fan_out) {
    writers_.reserve(fan_out.count);
    while (writers_.size() < fan_out.count) writers_.emplace_back(spool);
  }

  void add(const Row& row) { writers_[fan_out_.partition_of(row.hash)].add(row); }

  Partitions finish() {
    Partitions partitions;
    for (SpoolWriter& writer : writers_) partitions.push_back(writer.finish());
    return partitions;
  }

 private:
  FanOut fan_out_;
  std::vector<SpoolWriter> writers_;
};

inline SpoolRuns all_runs(const Partitions& partitions) {
  SpoolRuns runs;
  for (const SpoolRuns& partition : partitions) append_runs(runs, partition);
  return runs;
}

/// Share number `share` out of `shares`.
inline Partitions share_of(const Partitions& partitions, std::size_t share, std::size_t shares) {
  Partitions some;
  for (std::size_t i = share; i < partitions.size(); i += shares) some.push_back(partitions[i]);
  return some;
}

}  // namespace upsert
