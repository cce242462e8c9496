// Planning a look-up: which table and which of its columns turn a natural key into an id.
#pragma once

#include "loader/options/options.h"
#include "loader/planning/planning_context.h"

namespace upsert {

/// `table` is the load's table, and need not exist yet. Throws a Failure if the other table or its columns are not
/// there.
IdSource plan_id_source(PlanningContext& context, const LookUpOption& look_up, const Table& table);

/// Has each look-up of `plan` find only current versions, if one of a job's `loads` keeps its table's history.
void confine_to_current_versions(PlanningContext& context, std::span<const LoadOptions> loads, Plan& plan);

}  // namespace upsert
