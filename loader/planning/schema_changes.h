// --create, --add-columns and --widen-columns: the only ways in which a load changes a schema.
#pragma once

#include <span>

#include "loader/planning/planning_context.h"
#include "sources/source.h"

namespace upsert {

/// The table or columns that a load has created or widened.
struct SchemaChange {
  bool new_table = false;
  Define definition;
};

/// What a source database tells of its columns, under the names that the load gives them. Empty for files.
struct SourceSchema {
  struct Width {
    std::string column;
    ColumnType needed;  ///< The narrowest type that holds the values that have come.
    ColumnType declared;
  };

  std::vector<std::string> names;
  std::vector<std::string> key;  ///< Empty if it has none that the load could use.
  std::vector<Column> models;    ///< As in a Define. Empty unless the target is of the same dialect.
  std::vector<Width> widths;
};

/// The load's table, after making or altering it as far as `options` allow.
Table provide_table(PlanningContext& context, const LoadOptions& options, std::span<const Part> parts,
                    const SourceSchema& source, SchemaChange& made);

/// Carries `change` out, and says so in a notice.
Table change_schema(PlanningContext& context, const SchemaChange& change);

}  // namespace upsert
