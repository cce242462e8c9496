// Matching recorded changes with a table's rows, for apply and undo.
//
// Each record is a change of some kind. It says what it expects of a row in `before`, and what the row is to be in
// `cells`; an absent cell is neither checked nor written. An insert expects nothing but that its key is free. A record
// that finds something else is a conflict, and counts as skipped. Rows of one key may be equal, so they are also
// counted: a key must have as many as an insert's or a delete's `copies` says, besides those that are to be deleted.
#pragma once

#include "workers/steps/match.h"
#include "workers/steps/step_context.h"

namespace upsert {

Matched match_replay(const StepContext& context, const Match& request);

}  // namespace upsert
