#include "loader/planning/schema_changes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/problem.h"
#include "core/base/text.h"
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

}  // namespace

Table provide_table(PlanningContext& context, const LoadOptions& options, std::span<const Part> parts,
                    const std::vector<Column>& models, SchemaChange& made) {
  const std::optional<Table> table =
      options.create ? context.describe(options.table) : context.describe_existing(options.table);
  if (table && !options.add_columns) return *table;
  if (!table && options.key.empty() && (options.rules().needs_key() || options.history)) {
    throw setup_error("missing-option"_code, "`create` needs `key`"_msg);
  }

  std::vector<std::string> key = options.key;
  if (table && key.empty() && options.rules().needs_table()) {
    for (const std::size_t column : table->primary_key) key.push_back(table->columns[column].name);
  }
  Define request{options.table,
                 survey_new_columns(parts, options, key_from_headers(parts, options, key), table.value_or(Table{}))};
  add_new_path_columns(parts, options, table.value_or(Table{}), request.columns);
  for (const LookUpOption& look_up : options.look_ups) {
    for (NewColumn& column : request.columns) {
      if (loose_name(column.name) == loose_name(look_up.column))
        column.type = plan_id_source(context, look_up, {}).id.type;
    }
  }
  if (request.columns.empty() && table) return *table;
  if (request.columns.empty() || parts.empty()) {
    throw Failure(ErrorKind::BadFile, "empty-file"_code, "the file names no columns from which to make the table");
  }
  if (context.options().writers > 1) {
    throw setup_error("conflicting-options"_code, "`writers` cannot see a table or a column that this run makes"_msg,
                      "load once without it");
  }
  if (!table) request.key = unique_columns(options, request.columns, parts.front());

  request.models = models;
  made = {!table, request};
  return change_schema(context, made);
}

Table change_schema(PlanningContext& context, const SchemaChange& change) {
  Table changed = context.define(change.definition);
  std::string made;
  for (const Column& column : std::span(changed.columns).last(change.definition.columns.size())) {
    made += fmt::format("{}{} {}", made.empty() ? "" : ", ", in_quotes(column.name), column.declared);
  }
  context.report().notices.push_back(
      {"schema-changed"_code,
       fmt::format("new {} {}: {}", change.new_table ? "table" : "columns in table", in_quotes(changed.name), made)});
  return changed;
}

}  // namespace upsert
