// Making the table or the columns that a flag asks for.
#pragma once

#include "dialects/common/dialect.h"

namespace upsert {

/// Adds `columns` to the table, or makes it if there is none. A connection that only reads pretends to.
struct Define {
  using Reply = Table;
  std::string name;
  std::vector<NewColumn> columns;
  std::vector<std::string> key;
};

/// Returns the table as it then is, or as it would be if `pretend`.
Table define(Catalog& catalog, const Define& request, bool pretend);

}  // namespace upsert
