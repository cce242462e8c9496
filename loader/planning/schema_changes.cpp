#include "loader/planning/schema_changes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/widening.h"
#include "loader/planning/column_names.h"
#include "loader/planning/file_cursor.h"
#include "loader/planning/id_sources.h"
#include "loader/planning/part_columns.h"
#include "loader/planning/survey.h"

namespace upsert {
namespace {

/// The columns of a new table's unique key. They include the scope columns, because different scopes may use the same
/// keys.
std::vector<std::string> unique_columns(const LoadOptions& options, const std::vector<NewColumn>& columns,
                                        const Part& part) {
  std::vector<std::string> wanted;
  if (!options.key.empty()) std::ranges::transform(options.scope, std::back_inserter(wanted), &Assignment::first);
  if (!options.key.empty()) wanted.insert(wanted.end(), options.scope_groups.begin(), options.scope_groups.end());
  wanted.insert(wanted.end(), options.key.begin(), options.key.end());
  if (options.history) wanted.insert(wanted.end(), {options.history->from, options.history->to});
  std::vector<std::string> unique;
  for (const std::string& name : wanted) {
    const auto column =
        std::ranges::find(columns, loose_name(name), [](const NewColumn& each) { return loose_name(each.name); });
    if (column == columns.end()) {
      const FileCursor header(part, options, key_from_file(options, options.key));
      throw file_lacks_column(part.name(), names_of(header.source().fields()), name, "the key");
    }
    if (std::ranges::find(unique, column->name) == unique.end()) unique.push_back(column->name);
  }
  return unique;
}

/// A column is left alone while the values fit it, since widening may rewrite the table, and fails under a view.
std::vector<NewColumn> columns_to_widen(const Table& table, const SourceSchema& source) {
  const ColumnNames names(table);
  std::vector<NewColumn> columns;
  for (const SourceSchema::Width& width : source.widths) {
    const std::optional<std::size_t> place = names.find(width.column);
    if (!place || table.columns[*place].generated || table.hides_defaults) continue;
    if (const std::optional<ColumnType> enough = widened(table.columns[*place].type, width.needed))
      columns.push_back({table.columns[*place].name, widened(*enough, width.declared).value_or(*enough)});
  }
  return columns;
}

/// The columns that the files have and `table` lacks. `table` is empty if it is yet to be made.
std::vector<NewColumn> columns_to_add(PlanningContext& context, const LoadOptions& options, std::span<const Part> parts,
                                      const Table& table) {
  std::vector<std::string> key = options.key;
  if (key.empty() && options.rules().needs_table()) {
    for (const std::size_t column : table.primary_key) key.push_back(table.columns[column].name);
  }
  std::vector<NewColumn> columns = survey_new_columns(parts, options, key_from_headers(parts, options, key), table);
  add_new_path_columns(parts, options, table, columns);
  for (const LookUpOption& look_up : options.look_ups) {
    for (NewColumn& column : columns) {
      if (loose_name(column.name) == loose_name(look_up.column))
        column.type = plan_id_source(context, look_up, {}).id.type;
    }
  }
  return columns;
}

void note_columns(Notices& notices, std::string_view what, const Table& table, std::span<const Column> columns) {
  std::string list;
  for (const Column& column : columns)
    list += fmt::format("{}{} {}", list.empty() ? "" : ", ", in_quotes(column.name), column.declared);
  if (!list.empty())
    notices.push_back({"schema-changed"_code, fmt::format("{} {}: {}", what, in_quotes(table.name), list)});
}

}  // namespace

Table provide_table(PlanningContext& context, const LoadOptions& options, std::span<const Part> parts,
                    const SourceSchema& source, SchemaChange& made) {
  const std::optional<Table> table =
      options.create ? context.describe(options.table) : context.describe_existing(options.table);
  if (!table && options.key.empty() && (options.rules().needs_key() || options.history)) {
    throw setup_error("missing-option"_code, "`create` needs `key`"_msg);
  }

  Define request{options.table};
  if (!table || options.add_columns) request.columns = columns_to_add(context, options, parts, table.value_or(Table{}));
  if (table && options.widen_columns) request.widened = columns_to_widen(*table, source);
  if (request.changes_nothing() && table) return *table;
  if (request.changes_nothing() || parts.empty()) {
    throw Failure(ErrorKind::BadFile, "empty-file"_code, "the file names no columns from which to make the table");
  }
  if (context.options().writers > 1) {
    throw setup_error("conflicting-options"_code, "`writers` cannot see a table or a column that this run makes"_msg,
                      "load once without it");
  }
  if (!table) request.key = unique_columns(options, request.columns, parts.front());

  request.models = source.models;
  made = {!table, request};
  return change_schema(context, made);
}

Table change_schema(PlanningContext& context, const SchemaChange& change) {
  Table changed = context.define(change.definition);
  std::vector<Column> wider;
  std::ranges::copy_if(changed.columns, std::back_inserter(wider), [&](const Column& column) {
    const auto wanted = std::ranges::find(change.definition.widened, column.name, &NewColumn::name);
    return wanted != change.definition.widened.end() && !widened(column.type, wanted->type);
  });
  Notices& notices = context.report().notices;
  note_columns(notices, "wider columns in table", changed, wider);
  note_columns(notices, change.new_table ? "new table" : "new columns in table", changed,
               std::span(changed.columns).last(change.definition.columns.size()));
  return changed;
}

}  // namespace upsert
