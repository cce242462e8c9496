// Refusing a load that is most likely a mistake. Each refusal gives the figures and the flag that lifts it.
#pragma once

#include "loader/file_feed.h"

namespace upsert {

/// Throws a Failure if what the match found should not be written.
/// `key_was_unique` says that a unique index on the key was there before the run.
void check_guards(const LoadOptions& options, const Merge& merge, const FileFeed& feed, bool key_was_unique);

/// Throws a guard's refusal if there are `findings` among `records` records, with `problem_of` each.
void refuse_findings(const Findings& findings, std::uint64_t records,
                     const std::function<Problem(const Finding&)>& problem_of);

/// Throws a Failure if the merge's `operations`, written now, would delete their way into another table.
void check_cascades(Transaction& transaction, const Merge& merge, const std::vector<Operation>& operations);

}  // namespace upsert
