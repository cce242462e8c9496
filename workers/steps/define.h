// Making the table or the columns that a flag asks for.
#pragma once

#include "dialects/common/dialect.h"

namespace upsert {

/// Adds `columns` to the table, or creates the table if it is missing. A read-only connection only pretends to.
struct Define {
  using Reply = Table;
  std::string name;
  std::vector<NewColumn> columns;
  std::vector<std::string> key;
  /// Columns of another database of this dialect. A new column is declared as the one of its name is, if this database
  /// has that type.
  std::vector<Column> models;
};

/// Returns the table as it is after the change, or as it would be if `pretend` is set.
Table define(Database& database, const Define& request, bool pretend);

}  // namespace upsert
