// Turning a load's options, its table and its files' headers into a Plan.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/reading/reading.h"
#include "loader/planning/file_cursor.h"
#include "loader/planning/planning_context.h"
#include "loader/planning/schema_changes.h"

namespace upsert {

struct PlannedLoad {
  Plan plan;
  std::vector<std::string> file_key;       ///< The key columns that every file must bring.
  std::vector<std::string> table_columns;  ///< Their names, by which a file's header is found.
  std::optional<FileCursor> first_file;
  SchemaChange made;  ///< The table or columns that planning created.
  ColumnOracle oracle;
};

/// The lock that the load needs on `table`, as described before the transaction began.
Lock lock_for_load(const Table& table, const LoadOptions& load, const RunOptions& run);

/// Plans a load, first creating the table or its missing columns if the options ask for that. The transaction must have
/// begun. Throws a Failure if the options, the table and the files do not fit together.
PlannedLoad plan_load(PlanningContext& context, const LoadOptions& options, std::span<const Part> parts,
                      const SourceSchema& source = {});

/// The rows of `table` that are in the scope of such a load, which needs none of its files.
ScanSpec plan_scope(PlanningContext& context, Table table, const LoadOptions& options);

}  // namespace upsert
