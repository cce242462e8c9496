#include "loader/run/saving_plan.h"

#include <algorithm>
#include <numeric>

#include "loader/planning/column_names.h"
#include "loader/planning/column_roles.h"
#include "loader/planning/survey.h"
#include "loader/run/source_copy.h"

namespace upsert {
namespace {

/// For each of the spec's columns, the target's that takes it. Empty if one has none.
std::vector<std::size_t> counterparts(const ScanSpec& spec, const LoadOptions& load, const Table& target) {
  std::vector<std::string> fields(spec.columns.size());
  std::ranges::transform(spec.columns, fields.begin(), &Column::name);
  const ColumnNames names(target);
  std::vector<std::size_t> columns;
  for (const std::string& field : fields) {
    std::optional<std::size_t> column;
    for (const std::string& name : target_names(load, field, fields)) {
      column = names.find(name);
      if (!column) return {};
    }
    if (!column) return {};
    columns.push_back(*column);
  }
  return columns;
}

/// The rows of the target that the load sees, with the `wanted` columns and then those that it sees them by.
ScanSpec rows_in_scope(const Table& target, const LoadOptions& load, std::span<const std::size_t> wanted) {
  ScanSpec spec{
      .table = target, .predicates = scope_predicates(target, load, knows_nothing), .timezone = load.zone_of_columns()};
  spec.table.address.clear();
  if (const auto end = load.history ? ColumnNames(target).find(load.history->to) : std::nullopt) {
    const Condition is_current{load.history->to, Comparison::Equal, load.history_end.value_or("")};
    spec.predicates.push_back(
        {*end, "", {bound_of(is_current, target.columns[*end], load, knows_nothing, "`history-end`"_msg)}});
  }
  for (const std::size_t column : wanted) spec.columns.push_back(target.columns[column]);
  for (Predicate& predicate : spec.predicates)
    spec.columns.push_back(target.columns[std::exchange(predicate.column, spec.columns.size())]);
  return spec;
}

std::vector<ColumnReading> readings_of(std::span<const Column> columns, const ScanSpec& target,
                                       const LoadOptions& load) {
  Reading reading;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    reading.columns.push_back({columns[i], spelling_for(load, target.columns[i].name)});
    reading.take_from_database(i, {});
  }
  return reading.columns;
}

/// Whether the load may look at this column in a record that changes nothing: to find its row, or to judge it.
bool is_looked_at(const Column& source, std::size_t column, const LoadOptions& load, const Table& target) {
  std::vector<std::string> names = load.key;
  for (const auto* more : {&load.scope_groups, &load.newer}) names.insert(names.end(), more->begin(), more->end());
  for (const Condition& each : load.where_and_scope()) names.push_back(each.column);
  for (const Condition& each : load.delete_when) names.push_back(each.column);
  for (const auto& name : {load.as_of_column, load.soft_delete}) names.push_back(name.value_or(""));
  const auto is_it = [&](const std::string& name) {
    return loose_name(name) == loose_name(source.name) || loose_name(name) == loose_name(target.columns[column].name);
  };
  const auto is_key_with_it = [&](const Index& index) {
    return index.unique && target.primary_key.empty() && std::ranges::count(index.columns, column) > 0;
  };
  return std::ranges::any_of(names, is_it) || std::ranges::count(target.primary_key, column) > 0 ||
         std::ranges::any_of(target.indexes, is_key_with_it);
}

}  // namespace

std::optional<std::size_t> tracked_column(const ScanSpec& spec, const LoadOptions& load) {
  return load.tracked_by ? ColumnNames(Table{.columns = spec.columns}).find(*load.tracked_by) : std::nullopt;
}

std::vector<std::size_t> key_to_fetch_by(const ScanSpec& spec) {
  std::vector<std::size_t> key;
  for (const std::size_t column : declared_key(spec.table)) {
    const std::optional<std::size_t> read = spec.find_column(spec.table.columns[column].name);
    if (!read || spec.columns[*read].equality == Equality::Unknown) return {};
    key.push_back(*read);
  }
  return key;
}

std::optional<Saving> plan_tracking(const ScanSpec& spec, const LoadOptions& load, const Table& target) {
  const std::vector<std::size_t> columns = counterparts(spec, load, target);
  if (columns.empty()) return std::nullopt;
  Saving saving{.source = spec, .places = key_to_fetch_by(spec)};
  std::vector<std::size_t>& places = saving.places;
  const auto take_if = [&](const auto& is_next) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (is_next(i) && std::ranges::count(places, i) == 0) places.push_back(i);
    }
  };
  saving.source.key_size = places.size();
  saving.source.table.address.clear();
  take_if([tracked = tracked_column(spec, load)](std::size_t i) { return i == tracked; });
  std::vector<std::size_t> marked(places.size());
  std::ranges::transform(places, marked.begin(), [&](std::size_t i) { return columns[i]; });
  take_if([&](std::size_t i) { return is_looked_at(spec.columns[i], columns[i], load, target); });
  saving.placeholder_size = places.size();
  take_if([](std::size_t /*i*/) { return true; });

  std::ranges::transform(places, saving.source.columns.begin(), [&](std::size_t i) { return spec.columns[i]; });
  for (Predicate& each : saving.source.predicates)
    each.column = static_cast<std::size_t>(std::ranges::find(places, each.column) - places.begin());
  saving.target = rows_in_scope(target, load, marked);
  saving.readings = readings_of(std::span(saving.target.columns).first(marked.size()), saving.target, load);
  return saving;
}

std::optional<Saving> plan_digests(const ScanSpec& spec, const LoadOptions& load, const Table& target) {
  const std::vector<std::size_t> columns = counterparts(spec, load, target);
  if (columns.empty()) return std::nullopt;
  Saving saving{.source = spec,
                .places = std::vector<std::size_t>(columns.size()),
                .target = rows_in_scope(target, load, columns)};
  std::iota(saving.places.begin(), saving.places.end(), 0);
  saving.readings = readings_of(spec.columns, saving.target, load);
  return saving;
}

}  // namespace upsert
