// Making the table, or the new or wider columns, that a flag asks for.
#pragma once

#include "dialects/common/dialect.h"

namespace upsert {

/// Adds and widens columns of the table, or creates the table if it is missing. A read-only connection only pretends
/// to.
struct Define {
  using Reply = Table;
  std::string name;
  std::vector<NewColumn> columns;
  std::vector<std::string> key;
  /// Columns of another database of this dialect. A new column is declared as the one of its name is, if this database
  /// has that type.
  std::vector<Column> models;
  /// Columns that the table has. Each is widened within its family of types, as far as it can be, to hold this one too.
  std::vector<NewColumn> widened;

  bool changes_nothing() const { return columns.empty() && widened.empty(); }
};

/// Returns the table as it is after the change, or as it would be if `pretend` is set.
Table define(Database& database, const Define& request, bool pretend);

}  // namespace upsert
