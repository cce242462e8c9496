#include "workers/budget.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/partitioner.h"
#include "core/problem.h"
#include "core/text.h"

namespace upsert {
namespace {

constexpr std::uint64_t kMiB = 1U << 20U;
/// The program's code and libraries, a file's buffers, and one batch on its way to the database.
constexpr std::uint64_t kForTheRun = 36 * kMiB;
constexpr std::uint64_t kForEachProcess = 2 * kMiB;
constexpr std::uint64_t kLeastForEachWorker = 4 * kMiB;

}  // namespace

std::size_t Budget::most_workers(std::uint64_t memory) {
  return (memory - std::min(memory, kForTheRun)) / (kForEachProcess + kLeastForEachWorker);
}

Budget Budget::share(std::uint64_t memory, std::size_t workers) {
  if (workers > most_workers(memory)) {
    const std::uint64_t needed = kForTheRun + workers * (kForEachProcess + kLeastForEachWorker);
    throw Failure(Exit::Setup, fmt::format("--memory is too small for {}", counted(workers, "worker")),
                  fmt::format("give at least --memory {}M, or fewer --workers", needed / kMiB));
  }
  // In a job, the cache is still full from one load while the workers match the next, so each gets half.
  const std::uint64_t half = (memory - kForTheRun - workers * kForEachProcess) / 2;
  const std::uint64_t each = half / workers;
  // A worker's quarters: the buffers for splitting again, a partition, its index, and three sorters.
  // The upper limits are where more memory stops paying for its page faults and cache misses.
  return {.chunk = std::bit_floor(std::clamp<std::uint64_t>(each / 4 / Partitioner::kFanOut, 4096, 65'536)),
          .partition = std::min(each / 4, 256 * kMiB),
          .sorter = std::min(each / 12, 16 * kMiB),
          .cache = half * 9 / 10};
}

}  // namespace upsert
