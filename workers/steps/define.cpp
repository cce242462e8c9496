#include "workers/steps/define.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"

namespace upsert {

Table define(Database& database, const Define& request, bool pretend) {
  WritableCatalog& catalog = database.catalog();
  std::vector<Column> columns;
  columns.reserve(request.columns.size());
  for (const NewColumn& column : request.columns) {
    const Column usual = catalog.predict_column(column);  // It also checks the name.
    const auto model = std::ranges::find(request.models, column.name, &Column::name);
    columns.push_back(model == request.models.end() ? usual : database.declare_like(*model).value_or(usual));
  }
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
