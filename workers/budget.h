// How a run's memory is shared out.
#pragma once

#include <cstdint>

namespace upsert {

struct Budget {
  std::size_t chunk = 0;      ///< For each run that is being read or written.
  std::size_t partition = 0;  ///< The most of a file's rows that a worker holds. More are split again.
  std::size_t sorter = 0;     ///< For each kind of change.
  std::size_t cache = 0;      ///< For an embedded database.

  /// Shares `memory` so that the coordinator and `workers` stay within it. Throws a Failure if it is too little.
  static Budget share(std::uint64_t memory, std::size_t workers);
  static std::size_t most_workers(std::uint64_t memory);
};

}  // namespace upsert
