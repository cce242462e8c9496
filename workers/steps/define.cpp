#include "workers/steps/define.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace upsert {

Table define(WritableCatalog& catalog, const Define& request, bool pretend) {
  std::vector<Column> columns;
  columns.reserve(request.columns.size());
  for (const NewColumn& column : request.columns) columns.push_back(catalog.predict_column(column));
  std::optional<Table> table = catalog.describe(request.name);

  if (pretend) {
    if (!table) table = Table{.id = request.name, .name = request.name, .exists = false};
    for (Column& column : columns) {
      column.exists = false;
      table->columns.push_back(column);
    }
    return *table;
  }

  if (table) {
    for (const Column& column : columns) catalog.add_column(*table, column);
  } else {
    catalog.create_table(request.name, columns, request.key);
  }
  table = catalog.describe(request.name);
  if (!table) {
    throw setup_error("no-table"_code,
                      fmt::format("table {} cannot be found under the name that made it", in_quotes(request.name)));
  }
  return *table;
}

}  // namespace upsert
