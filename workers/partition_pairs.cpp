#include "workers/partition_pairs.h"

namespace upsert {
namespace {

struct Pair {
  Runs records;
  Runs stored;
  unsigned level = 1;  ///< The next that can split it.
};

Partitions split_again(Spool& spool, const Runs& runs, unsigned level) {
  Partitioner partitioner(spool, level);
  for (RunReader rows(spool, runs); const Row* row = rows.next();) partitioner.add(*row);
  return partitioner.finish();
}

}  // namespace

void for_each_pair(const Workbench& bench, const Match& request,
                   const std::function<void(const Runs&, const Runs&)>& match) {
  constexpr std::uint64_t kWorthReporting = 1000;
  std::vector<Pair> pending;
  pending.reserve(request.records.size());
  for (std::size_t i = 0; i < request.records.size(); ++i) pending.push_back({request.records[i], request.stored[i]});
  while (!pending.empty()) {
    const Pair pair = std::move(pending.back());
    pending.pop_back();
    const std::uint64_t rows = count_rows(pair.records);
    if (count_bytes(pair.records) <= bench.budget.partition || pair.level == Partitioner::kLevels) {
      match(pair.records, pair.stored);
      if (rows >= kWorthReporting) bench.report_progress(rows);
      continue;
    }
    const Partitions records = split_again(bench.spool, pair.records, pair.level);
    const Partitions stored = split_again(bench.spool, pair.stored, pair.level);
    for (std::size_t i = 0; i < records.size(); ++i) {
      // If all stay together, they are repeats of one key, which take no room in an index.
      pending.push_back(
          {records[i], stored[i], count_rows(records[i]) == rows ? Partitioner::kLevels : pair.level + 1});
    }
  }
}

}  // namespace upsert
