#include "workers/partition_pairs.h"

namespace upsert {
namespace {

using MatchPair = std::function<void(const Runs&, const Runs&)>;

Partitions split_again(Spool& spool, const Runs& runs, unsigned level) {
  Partitioner partitioner(spool, level);
  for (RunReader rows(spool, runs); const Row* row = rows.next();) partitioner.add(*row);
  return partitioner.finish();
}

/// `level` is the next that can split the pair.
void match_in_pieces(const Workbench& bench, const Runs& records, const Runs& stored, unsigned level,
                     const MatchPair& match) {
  constexpr std::uint64_t kWorthReporting = 1000;
  const std::uint64_t rows = count_rows(records);
  if (count_bytes(records) <= bench.budget.partition || level == Partitioner::kLevels) {
    match(records, stored);
    if (rows >= kWorthReporting) bench.report_progress(rows);
    return;
  }
  const Partitions record_pieces = split_again(bench.spool, records, level);
  const Partitions stored_pieces = split_again(bench.spool, stored, level);
  for (std::size_t i = 0; i < record_pieces.size(); ++i) {
    // If all stay together, they are repeats of one key, which take no room in an index.
    const unsigned next_level = count_rows(record_pieces[i]) == rows ? Partitioner::kLevels : level + 1;
    match_in_pieces(bench, record_pieces[i], stored_pieces[i], next_level, match);
  }
  bench.spool.discard(all_runs(record_pieces));
  bench.spool.discard(all_runs(stored_pieces));
}

}  // namespace

void for_each_pair(const Workbench& bench, const Match& request, const MatchPair& match) {
  for (std::size_t i = 0; i < request.records.size(); ++i) {
    match_in_pieces(bench, request.records[i], request.stored[i], 1, match);
  }
}

}  // namespace upsert
