#include "workers/steps/partitions.h"

#include <algorithm>

#include "workers/steps/key_index.h"

namespace upsert {
namespace {

using MatchPair = std::function<void(const SpoolRuns&, const SpoolRuns&)>;

template <typename Reader>
Partitions split_again(Spool& spool, const SpoolRuns& runs, FanOut fan_out) {
  Partitioner partitioner(spool, fan_out);
  for (Reader rows(spool, runs); const Row* row = rows.next();) partitioner.add(*row);
  return partitioner.finish();
}

/// Rows that all have one hash cannot be split further. They need no split, because a key takes one entry in an index
/// however often it is repeated.
bool share_one_hash(const Spool& spool, const SpoolRuns& runs) {
  SpoolReader rows(spool, runs);
  const std::uint32_t first = rows.next()->hash;
  const Row* row = rows.next();
  while (row != nullptr && row->hash == first) row = rows.next();
  return row == nullptr;
}

/// `records` and `stored` are one of the partitions of `fan_out`.
void match_in_pieces(const StepContext& context, const SpoolRuns& records, const SpoolRuns& stored, FanOut fan_out,
                     bool has_literals, const MatchPair& match) {
  constexpr std::uint64_t kWorthReporting = 1000;
  // Resolving literals also holds the stored rows, while the previous partition's index is still allocated.
  const std::uint64_t needed =
      bytes_to_index(records) * (has_literals ? 2 : 1) + (has_literals ? count_bytes(stored) : 0);
  const std::uint64_t overflows = records.empty() ? 0 : needed / context.budget.partition;
  if (overflows == 0 || share_one_hash(context.spool, records)) {
    match(records, stored);
    if (count_rows(records) >= kWorthReporting) context.report_progress(count_rows(records));
    return;
  }
  const FanOut finer = fan_out.within(std::min<std::uint64_t>(4 * overflows, Budget::kMostPieces));
  const Partitions record_pieces = split_again<RecordReader>(context.spool, records, finer);
  const Partitions stored_pieces = split_again<SpoolReader>(context.spool, stored, finer);
  for (std::size_t i = 0; i < finer.count; ++i) {
    match_in_pieces(context, record_pieces[i], stored_pieces[i], finer, has_literals, match);
  }
  context.spool.discard(all_runs(record_pieces));
  context.spool.discard(all_runs(stored_pieces));
}

}  // namespace

void for_each_pair(const StepContext& context, const Match& request, const MatchPair& match) {
  for (std::size_t i = 0; i < request.records.size(); ++i) {
    match_in_pieces(context, request.records[i], request.stored[i], request.plan.fan_out, request.traits.has_literals,
                    match);
  }
}

}  // namespace upsert
