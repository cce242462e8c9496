// --create and --add-columns: the only ways in which a load changes a schema.
#pragma once

#include <span>

#include "loader/planning/planning_context.h"
#include "sources/source.h"

namespace upsert {

/// The table or columns that a load has created.
struct SchemaChange {
  bool new_table = false;
  Define definition;  ///< Has no columns if the load created nothing.
};

/// The load's table, after making it or adding to it as far as `options` allow.
Table provide_table(PlanningContext& context, const LoadOptions& options, std::span<const Part> parts,
                    const std::vector<Column>& models, SchemaChange& made);

/// Carries `change` out, and says so in a notice.
Table change_schema(PlanningContext& context, const SchemaChange& change);

}  // namespace upsert
