// Leaving in a source database the rows that --where or --scope would pass over anyway.
#pragma once

#include <optional>
#include <vector>

#include "core/rows/specs.h"
#include "loader/options/options.h"
#include "loader/planning/planning_context.h"

namespace upsert {

/// Whether `load` has conditions, and no use for the rows that fail them.
bool may_filter_at_source(const LoadOptions& load);

/// What the rows of `spec` must satisfy to be of use to such a `load`. A load judges a value as its `target` column
/// would store it, so a condition is left out unless the source is sure to judge alike. `target` is empty if the load
/// is to make it.
std::vector<Predicate> source_predicates(PlanningContext& source, const ScanSpec& spec, const LoadOptions& load,
                                         const std::optional<Table>& target);

}  // namespace upsert
