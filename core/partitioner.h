// Splitting rows by their hash, so that equal keys meet in one partition, in the order in which they came.
#pragma once

#include <vector>

#include "core/spool.h"

namespace upsert {

/// Always `Partitioner::kFanOut` of them.
using Partitions = std::vector<Runs>;

class Partitioner {
 public:
  static constexpr unsigned kBitsPerLevel = 7;
  static constexpr std::size_t kFanOut = 1U << kBitsPerLevel;
  static constexpr unsigned kLevels = 32 / kBitsPerLevel;

  /// Each `level` uses other bits of the hash, so that a partition can be split again.
  explicit Partitioner(Spool& spool, unsigned level = 0) : level_(level) {
    for (std::size_t i = 0; i < kFanOut; ++i) writers_.emplace_back(spool);
  }

  static std::size_t partition_of(std::uint32_t hash, unsigned level = 0) {
    return (hash >> (level * kBitsPerLevel)) % kFanOut;
  }

  void add(const Row& row) { writers_[partition_of(row.hash, level_)].add(row); }

  Partitions finish() {
    Partitions partitions;
    for (RunWriter& writer : writers_) partitions.push_back(writer.finish());
    return partitions;
  }

 private:
  unsigned level_;
  std::vector<RunWriter> writers_;
};

inline Runs all_runs(const Partitions& partitions) {
  Runs runs;
  for (const Runs& partition : partitions) append_runs(runs, partition);
  return runs;
}

}  // namespace upsert
