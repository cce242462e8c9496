#include "loader/planning/cell_tests.h"

#include <algorithm>

#include "core/base/problem.h"
#include "core/values/decimal.h"
#include "core/values/time_spelling.h"
#include "loader/planning/column_names.h"
#include "loader/planning/column_roles.h"

namespace upsert {
namespace {

/// The type that all of a column's conditions suggest, if its cells are text.
Type type_of_conditions(const std::vector<Condition>& conditions) {
  const auto all = [&](const auto& test) {
    return std::ranges::all_of(conditions,
                               [&](const Condition& each) { return each.value.empty() || test(each.value); });
  };
  if (all([](const std::string&) { return false; })) return Type::Text;
  if (all([](const std::string& value) { return value == "true" || value == "false"; })) return Type::Boolean;
  if (std::ranges::none_of(conditions, orders, &Condition::comparison)) return Type::Text;
  if (all([](const std::string& value) { return Decimal::parse(value).has_value(); })) return Type::Decimal;
  if (!all([](const std::string& value) { return parse_clock_time(value).has_value(); })) return Type::Text;
  return all([](const std::string& value) { return !parse_clock_time(value)->offset; }) ? Type::Timestamp
                                                                                        : Type::Instant;
}

/// The place of the table's column that `name` stands for, by itself or as a renamed column of the file.
std::optional<std::size_t> find_tested(const std::string& name, const LoadOptions& options, const Table& table) {
  const auto rename = std::ranges::find(options.renames, loose_name(name),
                                        [](const Assignment& each) { return loose_name(each.first); });
  return ColumnNames(table).find(rename == options.renames.end() ? name : rename->second);
}

/// The test of a column that the table lacks.
CellTest test_field(const std::vector<Condition>& conditions, const LoadOptions& options) {
  const std::string& name = conditions.front().column;
  const auto stated =
      std::ranges::find(options.types, loose_name(name), [](const auto& each) { return loose_name(each.first); });
  const Type type = stated != options.types.end() ? stated->second : type_of_conditions(conditions);
  CellTest test{
      .column = {.name = name, .type = {.type = type, .stores = {.any_kind = type == Type::Text, .nul = true}}}};
  test.column.declared = "its type";
  if (stated == options.types.end() && type == Type::Text) test.untyped = conditions;
  return test;
}

}  // namespace

std::vector<CellTest> plan_cell_tests(const LoadOptions& options, const Table& table,
                                      std::span<const PlanColumn> columns, const ColumnOracle& oracle) {
  const auto name_of = [&](const Condition& condition) {
    const std::optional<std::size_t> place = find_tested(condition.column, options, table);
    return loose_name(place ? table.columns[*place].name : condition.column);
  };
  std::vector<CellTest> tests;
  for (const bool finds_markers : {false, true}) {
    for (std::vector<Condition> rest = finds_markers ? options.delete_when : options.where; !rest.empty();) {
      const auto is_alike = [&, name = name_of(rest.front())](const Condition& each) { return name_of(each) == name; };
      std::vector<Condition> conditions;
      std::ranges::copy_if(rest, std::back_inserter(conditions), is_alike);
      std::erase_if(rest, is_alike);

      const std::optional<std::size_t> place = find_tested(conditions.front().column, options, table);
      CellTest& test =
          tests.emplace_back(place ? CellTest{columns[*place].read_as()} : test_field(conditions, options));
      if (place) test.column.name = table.columns[*place].name;
      test.column.type.precision.reset();
      test.finds_markers = finds_markers;
      test.field = conditions.front().column;
      for (const Condition& condition : conditions) {
        test.bounds.push_back(
            bound_of(condition, test.column, options, oracle, finds_markers ? "`delete-when`"_msg : "`where`"_msg));
      }
    }
  }
  return tests;
}

bool is_tested(const LoadOptions& options, const std::string& field) {
  const auto is_field = [loose = loose_name(field)](const Condition& each) { return loose_name(each.column) == loose; };
  return std::ranges::any_of(options.where, is_field) || std::ranges::any_of(options.delete_when, is_field);
}

bool is_only_tested(const LoadOptions& options, const std::string& field) {
  const auto is_field = [loose = loose_name(field)](const std::string& name) { return loose_name(name) == loose; };
  const auto names = [&](const auto& list, auto projection) { return std::ranges::any_of(list, is_field, projection); };
  const bool gives_times = options.as_of_column && is_field(*options.as_of_column);
  return (is_tested(options, field) || gives_times) && !options.mirrors_source &&
         !names(options.key, std::identity{}) && !names(options.scope_groups, std::identity{}) &&
         !names(options.scope, &Assignment::first) && !names(options.scope_bounds, &Condition::column) &&
         !names(options.renames, &Assignment::second) && !names(options.look_ups, &LookUpOption::column) &&
         !names(options.not_compared, std::identity{}) && !names(options.insert_only, std::identity{}) &&
         !names(options.types, &std::pair<std::string, Type>::first) && !names(options.newer, std::identity{});
}

}  // namespace upsert
