#include "workers/steps/budget.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/base/problem.h"
#include "core/base/text.h"

namespace upsert {
namespace {

constexpr std::uint64_t kMiB = 1U << 20U;
/// The program's code and libraries, a file's buffers, and one batch on its way to the database.
constexpr std::uint64_t kForTheRun = 36 * kMiB;
constexpr std::uint64_t kForEachProcess = 2 * kMiB;
constexpr std::uint64_t kLeastForEachWorker = 4 * kMiB;
constexpr std::uint64_t kLeastChunk = 4096;
constexpr std::uint64_t kLargestChunk = 65'536;

/// Enough partitions for each to be matched in the processor's cache, up to a limit, and always enough for each to fit
/// in `room`.
std::uint64_t partitions_for(std::uint64_t input_bytes, std::uint64_t room) {
  constexpr std::uint64_t kMostForTheCache = 128;
  constexpr std::uint64_t kGrowth = 3;  // How much short records grow as rows with keys and an index.
  return std::max(std::min(input_bytes / kLargestChunk, kMostForTheCache), input_bytes * kGrowth / room);
}

}  // namespace

std::size_t Budget::most_workers(std::uint64_t memory) {
  return (memory - std::min(memory, kForTheRun)) / (kForEachProcess + kLeastForEachWorker);
}

Budget Budget::share(std::uint64_t memory, std::size_t workers, std::uint64_t input_bytes) {
  if (workers > most_workers(memory)) {
    const std::uint64_t needed = kForTheRun + workers * (kForEachProcess + kLeastForEachWorker);
    throw setup_error("too-little-memory"_code,
                      fmt::format("`memory` is too small for {}"_msg, counted(workers, "worker")),
                      {offer({"memory", fmt::format("{}M", needed / kMiB)}, "give at least {}"),
                       offer(any_value("workers"), "or fewer {}")});
  }
  // In a job, the page cache is still full from one load while the workers match the next, so the cache and the workers
  // each get half.
  const std::uint64_t half = (memory - kForTheRun - workers * kForEachProcess) / 2;
  const std::uint64_t each = half / workers;
  // While a worker matches, half of its share holds a partition, a quarter is for splitting that partition again, and a
  // quarter is for three sorters. Above the upper limits, page faults and cache misses cost more than the memory gains.
  const std::uint64_t partition = std::min(each / 2, 256 * kMiB);
  // Before the match, each process holds a chunk for every partition. A worker may do so for the file and the table at
  // once, but a single worker only ever reads the table.
  const std::uint64_t buffers = std::min(half / (workers == 1 ? 2 : 2 * workers + 1), 128 * kMiB);
  const std::uint64_t wanted = std::min(partitions_for(input_bytes, partition), buffers / (4 * kLeastChunk));
  const std::uint64_t partitions = (wanted / workers + 1) * workers;
  const std::uint64_t chunk = std::min(buffers / partitions, each / 4 / kMostPieces);
  return {.chunk = std::bit_floor(std::clamp(chunk, kLeastChunk, kLargestChunk)),
          .partitions = partitions,
          .partition = partition,
          .sorter = std::min(each / 12, 16 * kMiB),
          .cache = half * 9 / 10};
}

}  // namespace upsert
