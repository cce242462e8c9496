#include "loader/merge/resources.h"

#include <sched.h>

#include <algorithm>
#include <fstream>

#include "workers/steps/budget.h"

namespace upsert {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kDefaultMemory = std::uint64_t{512} << 20U;
/// Matching less input than this takes less time than starting another worker.
constexpr std::uint64_t kBytesForEachWorker = std::uint64_t{2} << 20U;

/// The positive numbers with which a file starts. `max` and `-1` mean that there is no limit.
std::vector<std::uint64_t> numbers_in(const fs::path& path) {
  std::vector<std::uint64_t> numbers;
  std::ifstream file(path);
  for (std::int64_t number = 0; file >> number && number > 0;) numbers.push_back(static_cast<std::uint64_t>(number));
  return numbers;
}

template <typename Number>
void tighten(std::optional<Number>& limit, std::uint64_t found) {
  limit = std::min<Number>(limit.value_or(found), found);
}

void read_group(const fs::path& folder, CgroupLimits& limits) {
  std::vector<std::uint64_t> quota_and_period;
  for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
    std::ranges::copy(numbers_in(folder / name), std::back_inserter(quota_and_period));
  }
  if (quota_and_period.size() == 2) {
    tighten(limits.cores, (quota_and_period[0] + quota_and_period[1] - 1) / quota_and_period[1]);
  }
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    for (const std::uint64_t bytes : numbers_in(folder / name)) tighten(limits.memory, bytes);
  }
}

std::size_t allowed_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

}  // namespace

CgroupLimits CgroupLimits::read(const fs::path& root) {
  CgroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path;
       getline(groups, number, ':') && getline(groups, controllers, ':') && getline(groups, path);) {
    if (!controllers.empty() && controllers != "memory" && controllers.find("cpu") == std::string::npos) continue;
    fs::path folder = root / "sys/fs/cgroup" / controllers;
    read_group(folder, limits);
    for (const fs::path& part : fs::path(path).relative_path()) read_group(folder /= part, limits);
  }
  return limits;
}

Resources Resources::choose(const RunOptions& run, std::uint64_t input_bytes, bool has_server,
                            const CgroupLimits& limits) {
  // A quarter of a container's limit is left for the page cache, through which the spool passes.
  const std::uint64_t memory =
      run.memory.value_or(std::min(kDefaultMemory, limits.memory.value_or(UINT64_MAX) / 4 * 3));
  const std::size_t cores = std::min(allowed_cores(), limits.cores.value_or(SIZE_MAX));
  const std::size_t useful = std::min({cores + (has_server && cores > 1 ? 1 : 0), Budget::most_workers(memory) / 2,
                                       input_bytes / kBytesForEachWorker + 1});
  return {run.workers.value_or(std::max(useful, run.writers)), memory};
}

}  // namespace upsert
