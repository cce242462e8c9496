// Refusing a load that is most likely a mistake. Each refusal gives the figures and the flag that lifts it.
#pragma once

#include <span>

#include "loader/merge/file_feed.h"

namespace upsert {

/// Throws a Failure if what the match found should not be written. It lists every guard that refuses.
/// `key_was_unique` says that a unique index on the key was there before the run.
void check_guards(const LoadOptions& options, const Merge& merge, const FileFeed& feed, bool key_was_unique);

/// Throws a Failure if the `merges` together delete more than `options` allow. `check_guards` leaves that to this
/// function for the tables of a pattern.
void check_max_deletes(const LoadOptions& options, std::span<const Merge* const> merges);

/// If there are any `findings` among the `records` records, throws a Guard failure. `problem_of` describes each
/// finding.
void refuse_findings(const Findings& findings, std::uint64_t records,
                     const std::function<Problem(const Finding&)>& problem_of);

/// Finds the rows that the merge's deletes would cascade to if written now. If `is_allowed`, lists the effects in
/// `report` and in notices. If not, any cascade throws a Failure.
void check_cascades(Transaction& transaction, const Merge& merge, bool is_allowed, LoadReport& report);

/// Throws a Failure if the table has no partition for some of the merge's changes, with a problem for each range of
/// them.
void check_partitions(Transaction& transaction, const Merge& merge, const Feed& feed);

/// Throws a Failure if a changes file is being kept, and could not bring the merge's deletes back whole.
void check_deletes_can_be_undone(Transaction& transaction, const Merge& merge);

}  // namespace upsert
