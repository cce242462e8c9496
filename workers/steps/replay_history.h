// Keeping a key's history whole in an apply or an undo.
#pragma once

#include "workers/steps/conflict_list.h"

namespace upsert {

/// Returns the recorded changes of those keys whose changes can all be carried out, and leave the key with at most one
/// current version and none that is later. Every other change goes to `conflicts`.
SpoolRuns without_broken_histories(const StepContext& context, const Plan& plan, const SpoolRuns& records,
                                   const SpoolRuns& stored, ConflictList& conflicts);

}  // namespace upsert
