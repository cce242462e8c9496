// Preparing partitions for a matcher: cutting them into pieces that fit in memory, and resolving their records'
// literals (see core/rows/literals.h).
#pragma once

#include <functional>
#include "core/rows/bad_rows.h"
#include "workers/steps/match.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// Calls `match` for each of the request's partitions, after splitting again any whose records are too many.
void for_each_pair(const StepContext& context, const Match& request,
                   const std::function<void(const SpoolRuns& records, const SpoolRuns& stored)>& match);

/// Returns `records` without their literals. A cell whose literal is stored in its row has become that stored value.
/// A record that has a problem left goes to `bad_rows`, and is counted in `result`.
SpoolRuns resolve_literals(const StepContext& context, const Plan& plan, const SpoolRuns& records,
                           const SpoolRuns& stored, BadRowWriter& bad_rows, Matched& result);

}  // namespace upsert
