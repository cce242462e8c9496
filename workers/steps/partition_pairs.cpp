#include "workers/steps/partitions.h"

#include <algorithm>

#include "workers/steps/key_index.h"

namespace upsert {
namespace {

using MatchPiece = std::function<void(const Piece&)>;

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

/// `piece` is one of the partitions of `fan_out`.
void match_in_pieces(const StepContext& context, const Piece& piece, FanOut fan_out, bool has_literals,
                     const MatchPiece& match) {
  constexpr std::uint64_t kWorthReporting = 1000;
  SpoolRuns indexed = piece.records;
  append_runs(indexed, piece.base);
  // Resolving literals also holds the stored rows, while the previous partition's index is still allocated. So does
  // matching the edits of a file.
  const std::uint64_t needed = bytes_to_index(indexed) * (has_literals ? 2 : 1) +
                               (has_literals ? count_bytes(piece.stored) : 0) +
                               (piece.base.empty() ? 0 : bytes_to_index(piece.records));
  const std::uint64_t overflows = indexed.empty() ? 0 : needed / context.budget.partition;
  if (overflows == 0 || share_one_hash(context.spool, indexed)) {
    match(piece);
    if (count_rows(piece.records) >= kWorthReporting) context.report_progress(count_rows(piece.records));
    return;
  }
  const FanOut finer = fan_out.within(std::min<std::uint64_t>(4 * overflows, Budget::kMostPieces));
  const Partitions records = split_again<RecordReader>(context.spool, piece.records, finer);
  const Partitions stored = split_again<SpoolReader>(context.spool, piece.stored, finer);
  const Partitions base = split_again<RecordReader>(context.spool, piece.base, finer);
  for (std::size_t i = 0; i < finer.count; ++i) {
    match_in_pieces(context, {records[i], stored[i], base[i]}, finer, has_literals, match);
  }
  for (const Partitions* side : {&records, &stored, &base}) context.spool.discard(all_runs(*side));
}

}  // namespace

void for_each_piece(const StepContext& context, const Match& request, const MatchPiece& match) {
  const bool has_literals = request.traits.has_literals || request.base_traits.has_literals;
  for (std::size_t i = 0; i < request.records.size(); ++i) {
    const Piece piece{request.records[i], request.stored[i], request.base.empty() ? SpoolRuns() : request.base[i]};
    match_in_pieces(context, piece, request.plan.fan_out, has_literals, match);
  }
}

void for_each_pair(const StepContext& context, const Match& request,
                   const std::function<void(const SpoolRuns&, const SpoolRuns&)>& match) {
  for_each_piece(context, request, [&](const Piece& piece) { match(piece.records, piece.stored); });
}

}  // namespace upsert
