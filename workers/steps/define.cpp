#include "workers/steps/define.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/values/widening.h"

namespace upsert {
namespace {

void widen_columns(WritableCatalog& catalog, Table& table, const std::vector<NewColumn>& wanted, bool pretend) {
  for (const auto& [name, type] : wanted) {
    const auto column = std::ranges::find(table.columns, name, &Column::name);
    const std::optional<ColumnType> wider_type =
        column == table.columns.end() ? std::nullopt : widened(column->type, type);
    const std::optional<Column> wider = wider_type ? catalog.predict_widening(*column, *wider_type) : std::nullopt;
    if (!wider) continue;
    if (!pretend) catalog.widen_column(table, *wider);
    *column = *wider;
  }
}

}  // namespace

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
  if (table) widen_columns(catalog, *table, request.widened, pretend);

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
