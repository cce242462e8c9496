#include "loader/run/once.h"

#include <algorithm>
#include <set>

#include "loader/planning/column_names.h"
#include "loader/planning/planner.h"
#include "loader/reports/json_output.h"
#include "loader/run/side_reading.h"
#include "sources/hive.h"

namespace upsert {

std::optional<LoadIdentity> identify_load(Transaction& transaction, const LoadOptions& options,
                                          const std::optional<Table>& table) {
  if (!table) return std::nullopt;
  const ColumnNames names(*table);
  const auto is_new = [&](const std::string& name) { return options.add_columns && !names.find(name); };
  if (std::ranges::any_of(options.key, is_new) || std::ranges::any_of(options.scope_groups, is_new) ||
      std::ranges::any_of(options.scope, is_new, &Assignment::first) ||
      std::ranges::any_of(options.scope_bounds, is_new, &Condition::column)) {
    return std::nullopt;
  }
  return LoadIdentity{plan_scope(transaction, *table, options), options.conditions(),
                      options.rules().deletes_missing_rows()};
}

FolderTest folders_that_count(const Table& table, const LoadOptions& options, std::span<const Part> parts) {
  std::set<std::string> found;
  for (const Part& part : parts) {
    for (FolderColumn& folder : folder_columns_of(part.name())) {
      if (folder.position >= part.entry().named_length) found.insert(std::move(folder.name));
    }
  }
  return [&options, found, names = ColumnNames(table)](const std::string& column) {
    return std::ranges::any_of(target_names(options, column, {}),
                               [&](const std::string& name) { return found.contains(column) || names.find(name); });
  };
}

std::multimap<std::string, DeliveredFile> read_logged_versions(const LoadOptions& options, const RunOptions& run,
                                                               const Context& context) {
  std::multimap<std::string, DeliveredFile> versions;
  read_aside(run.database, run, {.creates = options.create}, context, [&](Transaction& transaction) {
    const std::optional<Table> table =
        transaction.lock_and_begin({{options.table, true, [](const Table&) { return Lock::None; }}}).front();
    if (const std::optional<LoadIdentity> identity = identify_load(transaction, options, table)) {
      versions = LogTable(transaction, run.log_table.value()).files_by_version(*identity, options.mode.name);
    }
  });
  return versions;
}

std::string set_values_of(const LoadOptions& options) {
  std::map<std::string, boost::json::value> values;
  for (const auto& [column, value] : options.sets) values[loose_name(column)] = json_text(value);
  return serialise(boost::json::object(values.begin(), values.end()));
}

}  // namespace upsert
