#include "loader/run/source_filter.h"

#include <algorithm>

#include "core/base/text.h"
#include "loader/planning/column_names.h"
#include "loader/planning/column_roles.h"
#include "loader/planning/readings.h"
#include "loader/planning/survey.h"

namespace upsert {
namespace {

bool is_time(Type type) { return type == Type::Timestamp || type == Type::Instant; }

/// Whether the column's values go to the target's column of the same name, and no option gives them another meaning.
bool arrives_as_it_is(const Column& column, const LoadOptions& load) {
  const auto is_it = [&](const std::string& name) { return loose_name(name) == loose_name(column.name); };
  const Spelling spelling = spelling_for(load, column.name);
  const bool is_moved = is_time(column.type.type) && (spelling.timezone != "UTC" || spelling.stored_timezone != "UTC");
  return spelling.nulls.empty() && !spelling.stated_type && spelling.date_formats.value.empty() && !is_moved &&
         load.decimal_mark == DecimalMark::Unstated && load.unchanged.empty() &&
         std::ranges::none_of(load.renames,
                              [&](const auto& each) { return is_it(each.first) || is_it(each.second); }) &&
         std::ranges::none_of(load.defaults, [&](const auto& each) { return is_it(each.first); }) &&
         std::ranges::none_of(load.look_ups, is_it, &LookUpOption::column);
}

bool compares_plainly(const Column& column) { return column.equality == Equality::Exact && !column.type.padded; }

bool have_one_meaning(Type one, Type other) {
  const auto is_exact_number = [](Type type) { return type == Type::Integer || type == Type::Decimal; };
  return one == other || (is_exact_number(one) && is_exact_number(other)) || (is_time(one) && is_time(other));
}

/// `target` is null if the target lacks the column, whose text is then compared as the condition's value suggests.
bool is_judged_alike(const Condition& condition, const Column& source, const Column* target) {
  using enum Type;
  const Type type = source.type.type;
  if (!compares_plainly(source)) return false;
  if (target != nullptr && !(compares_plainly(*target) && have_one_meaning(type, target->type.type))) return false;
  if (type == Text) {  // A condition takes empty text for NULL.
    const bool may_be_typed = orders(condition.comparison) || condition.value == "true" || condition.value == "false";
    return !condition.value.empty() && (target != nullptr || !may_be_typed);
  }
  // A stray value of another kind must reach the load, which refuses it.
  if (source.type.stores.any_kind) return type == Integer && !orders(condition.comparison);
  if (type == Uuid) return condition.comparison == Comparison::Equal;
  return type == Integer || type == Decimal || type == Boolean || type == Date || is_time(type);
}

/// Empty if a value does not suit the column. The load then says so, or compares otherwise.
Bounds bounds_of(std::span<const Condition> conditions, const Column& column, const ColumnOracle& oracle) try {
  Bounds bounds;
  for (const Condition& each : conditions) bounds.push_back(bound_of(each, column, {}, oracle, ""));
  return bounds;
} catch (const Failure& failure) {
  if (failure.kind() != ErrorKind::Setup) throw;
  return {};
}

}  // namespace

bool may_filter_at_source(const LoadOptions& load) {
  const bool has_conditions = !load.where.empty() || !load.scope.empty() || !load.scope_bounds.empty();
  return has_conditions && !load.from_query && load.delete_when.empty() && load.scope_groups.empty() &&
         !load.expect_rows;
}

std::vector<Predicate> source_predicates(PlanningContext& source, const ScanSpec& spec, const LoadOptions& load,
                                         const std::optional<Table>& target) {
  const ColumnOracle oracle = search_columns(source, spec.table);
  const ColumnNames source_names(Table{.columns = spec.columns});
  const ColumnNames target_names(target.value_or(Table{}));
  std::vector<Predicate> predicates;
  for (std::size_t i = 0; i < spec.columns.size(); ++i) {
    const Column& column = spec.columns[i];
    std::vector<Condition> conditions = load.where_and_scope();
    std::erase_if(conditions, [&](const Condition& each) { return source_names.find(each.column) != i; });
    if (conditions.empty() || !arrives_as_it_is(column, load)) continue;
    const std::optional<std::size_t> place = target_names.find(column.name);
    const auto is_safe = [&](const Condition& each) {
      return is_judged_alike(each, column, place ? &target->columns[*place] : nullptr);
    };
    if (!std::ranges::all_of(conditions, is_safe)) continue;
    if (Bounds bounds = bounds_of(conditions, column, oracle); !bounds.empty())
      predicates.push_back({.column = i, .bounds = std::move(bounds)});
  }
  return predicates;
}

}  // namespace upsert
