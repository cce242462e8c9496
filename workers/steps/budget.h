// How a run's memory is shared out.
#pragma once

#include <cstdint>

namespace upsert {

struct Budget {
  /// The most pieces into which a worker splits a partition at once.
  static constexpr std::size_t kMostPieces = 64;

  std::size_t chunk = 0;       ///< For each run that is being read or written.
  std::size_t partitions = 0;  ///< How many a load starts with.
  std::size_t partition = 0;   ///< For a worker's index of one. A larger one is split again.
  std::size_t sorter = 0;      ///< For each kind of change.
  std::size_t cache = 0;       ///< For an embedded database.

  /// Shares `memory` so that the coordinator and `workers` stay within it, and throws a Failure if it is too little.
  /// `input_bytes` is the size of the files, and sways only the speed.
  static Budget share(std::uint64_t memory, std::size_t workers, std::uint64_t input_bytes);
  static std::size_t most_workers(std::uint64_t memory);
};

}  // namespace upsert
