// What the fold of a key's records needs to know of the table: see workers/steps/fold.h.
#pragma once

#include "loader/planning/planning_context.h"

namespace upsert {

/// Completes `plan`, whose columns have been chosen, with the cells that change nothing, the defaults that follow a
/// delete, whether a marker may leave a marked row, and the spelling of the flag of current versions.
void plan_feed(PlanningContext& context, const LoadOptions& options, Plan& plan);

}  // namespace upsert
