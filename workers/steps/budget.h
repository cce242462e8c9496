// How a run's memory is shared out.
#pragma once

#include <cstdint>

namespace upsert {

struct Budget {
  /// The most pieces into which a worker splits a partition at once.
  static constexpr std::size_t kMostPieces = 64;

  std::size_t chunk = 0;       ///< Buffer bytes for each spool run that is being read or written.
  std::size_t partitions = 0;  ///< How many partitions a load starts with.
  std::size_t partition = 0;   ///< Bytes for a worker's index of one partition. A larger one is split again.
  std::size_t sorter = 0;      ///< Bytes for sorting each kind of change.
  std::size_t cache = 0;       ///< Bytes for SQLite's page cache.

  /// Divides `memory` so that the coordinator and `workers` stay within it. Throws a Failure if `memory` is too small.
  /// `input_bytes` is the size of the files, and affects only the speed.
  static Budget share(std::uint64_t memory, std::size_t workers, std::uint64_t input_bytes);
  static std::size_t most_workers(std::uint64_t memory);
};

}  // namespace upsert
