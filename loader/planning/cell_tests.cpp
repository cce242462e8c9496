#include "loader/planning/cell_tests.h"

#include <algorithm>

#include "core/base/problem.h"
#include "loader/planning/column_names.h"
#include "loader/planning/column_roles.h"

namespace upsert {
namespace {

/// The table's column that `name` stands for, by itself or as a renamed column of the file, or else a column of text.
Column tested_column(const std::string& name, const LoadOptions& options, const Table& table,
                     std::span<const PlanColumn> columns) {
  const auto rename = std::ranges::find(options.renames, loose_name(name),
                                        [](const Assignment& each) { return loose_name(each.first); });
  const std::optional<std::size_t> place =
      ColumnNames(table).find(rename == options.renames.end() ? name : rename->second);
  Column column =
      place ? columns[*place].read_as() : Column{.name = name, .type = {.stores = {.any_kind = true, .nul = true}}};
  if (place) column.name = table.columns[*place].name;
  column.type.precision.reset();
  return column;
}

}  // namespace

std::vector<CellTest> plan_cell_tests(const LoadOptions& options, const Table& table,
                                      std::span<const PlanColumn> columns, const ColumnOracle& oracle) {
  std::vector<CellTest> tests;
  for (const bool finds_markers : {false, true}) {
    for (const Condition& condition : finds_markers ? options.delete_when : options.where) {
      const Column column = tested_column(condition.column, options, table, columns);
      auto test = std::ranges::find_if(tests, [&](const CellTest& each) {
        return each.finds_markers == finds_markers && loose_name(each.column.name) == loose_name(column.name);
      });
      if (test == tests.end()) test = tests.insert(test, {column, {}, finds_markers, condition.column});
      test->bounds.push_back(
          bound_of(condition, column, options, oracle, finds_markers ? "`delete-when`"_msg : "`where`"_msg));
    }
  }
  return tests;
}

bool is_only_tested(const LoadOptions& options, const std::string& field) {
  const auto is_field = [loose = loose_name(field)](const std::string& name) { return loose_name(name) == loose; };
  const auto names = [&](const auto& list, auto projection) { return std::ranges::any_of(list, is_field, projection); };
  if (!names(options.where, &Condition::column) && !names(options.delete_when, &Condition::column)) return false;
  return !names(options.key, std::identity{}) && !names(options.scope_groups, std::identity{}) &&
         !names(options.scope, &Assignment::first) && !names(options.scope_bounds, &Condition::column) &&
         !names(options.renames, &Assignment::second) && !names(options.look_ups, &LookUpOption::column) &&
         !names(options.not_compared, std::identity{}) && !names(options.insert_only, std::identity{}) &&
         !names(options.types, &std::pair<std::string, Type>::first) && !(options.newer && is_field(*options.newer));
}

}  // namespace upsert
