// Matching recorded changes with a table's rows, for apply and undo.
//
// Each record is a recorded change. Its `before` holds the values that it expects in the row, and its `cells` hold the
// new values; an absent cell is neither checked nor written. An insert expects only that its key is free. A record
// whose expectation fails is a conflict, and counts as skipped. A table may hold duplicate rows, so rows are also
// counted: apart from those to be deleted, a key must have as many rows as the insert's or delete's `copies` says.
#pragma once

#include "workers/steps/match.h"
#include "workers/steps/step_context.h"

namespace upsert {

Matched match_replay(const StepContext& context, const Match& request);

}  // namespace upsert
