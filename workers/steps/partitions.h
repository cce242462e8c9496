// Preparing partitions for a matcher: cutting them into pieces that fit in memory, and resolving their records'
// literals (see core/rows/literals.h).
#pragma once

#include <functional>
#include "core/rows/bad_rows.h"
#include "workers/steps/match.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// The rows of some keys, from each side of a match.
struct Piece {
  SpoolRuns records;
  SpoolRuns stored;
  SpoolRuns base;
};

/// Calls `match` for each of the request's partitions, first splitting any that would not fit in memory.
void for_each_piece(const StepContext& context, const Match& request, const std::function<void(const Piece&)>& match);
/// The same for a request that has no base.
void for_each_pair(const StepContext& context, const Match& request,
                   const std::function<void(const SpoolRuns& records, const SpoolRuns& stored)>& match);

/// Returns `records` with their literals resolved. A literal is a cell's text as the file wrote it. If the matching
/// stored row holds that text, the cell takes the stored value. A record that still has a problem goes to `bad_rows`,
/// and is counted in `result`.
SpoolRuns resolve_literals(const StepContext& context, const Plan& plan, const FileTraits& traits,
                           const SpoolRuns& records, const SpoolRuns& stored, BadRowWriter& bad_rows, Matched& result);

/// The same for records that are only compared. None is bad, a cell that cannot be converted stays text, and the
/// literals that `stored` does not hold are kept.
SpoolRuns adopt_literals(const StepContext& context, const Plan& plan, const FileTraits& traits,
                         const SpoolRuns& records, const SpoolRuns& stored);

}  // namespace upsert
