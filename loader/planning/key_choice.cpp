#include "loader/planning/key_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/stored_form.h"
#include "core/values/time_spelling.h"
#include "loader/planning/column_names.h"

namespace upsert {
namespace {

template <typename Range>
std::size_t place_in(const Range& range, std::size_t column) {
  return static_cast<std::size_t>(std::ranges::find(range, column) - range.begin());
}

template <typename Range>
bool holds(const Range& range, std::size_t column) {
  return place_in(range, column) < range.size();
}

/// Whether a partial index holds exactly the current versions, as the options mark them.
bool holds_current_versions(const PartialIndex& partial, const LoadOptions& options) {
  const auto is_on = [&](const std::string& name) { return loose_name(partial.column) == loose_name(name); };
  if (options.current && is_on(*options.current)) return parse_boolean(partial.value.value_or("")) == true;
  if (!is_on(options.history.value().to)) return false;
  if (!partial.value || !options.history_end) return !partial.value && !options.history_end;
  const auto time = [](const std::string& text) { return parse_clock_time(text).value_or(ClockTime{}).micros; };
  return *partial.value == *options.history_end ||
         (time(*partial.value) != 0 && time(*partial.value) == time(*options.history_end));
}

const PartialIndex* index_of_current_versions(const Table& table, const LoadOptions& options) {
  const auto found = std::ranges::find_if(
      table.partial_indexes, [&](const PartialIndex& each) { return holds_current_versions(each, options); });
  return found == table.partial_indexes.end() ? nullptr : &*found;
}

/// The key under which a table with history is unique, among its current versions or together with a version's time.
std::vector<std::size_t> key_of_versions(const Table& table, const LoadOptions& options) {
  if (const PartialIndex* partial = index_of_current_versions(table, options)) return partial->index.columns;
  const ColumnNames names(table);
  const std::array times{names.require(options.history->from, "`history`"_msg),
                         names.require(options.history->to, "`history`"_msg)};
  for (const Index& index : table.indexes) {
    std::vector<std::size_t> columns = index.columns;
    if (index.unique && std::erase_if(columns, [&](std::size_t each) { return holds(times, each); }) > 0)
      return columns;
  }
  throw setup_error(
      "no-key"_code,
      fmt::format("no index of table {} shows which rows are versions of one another", in_quotes(table.name)),
      offer(any_value("key"), "name the columns that they share with {}"));
}

KeyChoice choose_key_of_versions(const Table& table, const LoadOptions& options,
                                 const std::vector<std::size_t>& columns, std::vector<std::size_t> scoped) {
  if (choose_key(table, columns, scoped).unique) {
    throw setup_error("unfit-table"_code,
                      fmt::format("table {} has a unique index on the key, so it cannot hold two versions of a row",
                                  in_quotes(table.name)),
                      fmt::format("make the index partial, WHERE {} IS NULL, or add {} to it", options.history->to,
                                  options.history->from));
  }
  scoped.push_back(ColumnNames(table).require(options.history->to, "`history`"_msg));
  KeyChoice key = choose_key(table, columns, scoped);
  const PartialIndex* partial = index_of_current_versions(table, options);
  if (partial == nullptr) return key;

  Table current = table;
  current.indexes = {partial->index};
  KeyChoice by_partial = choose_key(current, columns, scoped);
  if (!by_partial.unique) return key;
  // The load tells a current version by its end, which an index that goes by the boolean does not serve.
  const bool serves = loose_name(partial->column) == loose_name(options.history->to);
  by_partial.index_is_partial = serves;
  by_partial.indexed = serves || key.indexed;
  return by_partial;
}

}  // namespace

KeyChoice choose_key(const Table& table, std::vector<std::size_t> columns, const std::vector<std::size_t>& scoped) {
  if (columns.empty()) return {};
  const auto is_known = [&](std::size_t column) { return holds(columns, column) || holds(scoped, column); };
  std::vector<Equality> equality(table.columns.size());
  std::ranges::transform(table.columns, equality.begin(), &Column::equality);
  for (const Index& index : table.indexes) {  // A collation may be declared on the unique index alone.
    if (!index.unique || !std::ranges::all_of(index.columns, is_known)) continue;
    for (std::size_t i = 0; i < index.columns.size(); ++i) {
      if (equality[index.columns[i]] == Equality::Exact) equality[index.columns[i]] = index.equalities[i];
    }
  }

  KeyChoice key;
  const Index* best = nullptr;
  for (const Index& index : table.indexes) {
    std::size_t usable = 0;
    while (usable < index.columns.size() && is_known(index.columns[usable]) &&
           index.equalities[usable] == equality[index.columns[usable]]) {
      ++usable;
    }
    const std::span prefix = std::span(index.columns).first(usable);
    const bool unique = index.unique && usable == index.columns.size();
    const bool covers = std::ranges::all_of(
        columns, [&](std::size_t column) { return holds(prefix, column) || holds(scoped, column); });
    if (!key.unique && (unique || (covers && usable > 0))) best = &index;
    key.unique = key.unique || unique;
  }
  key.indexed = best != nullptr;
  if (best != nullptr) {
    std::ranges::sort(columns, {},
                      [&](std::size_t column) { return std::pair(place_in(best->columns, column), column); });
  }
  for (const std::size_t column : columns) key.equalities.push_back(equality[column]);
  key.columns = std::move(columns);
  return key;
}

KeyChoice choose_key(const Table& table, const LoadOptions& options,
                     const std::function<bool(const Index&)>& files_have) {
  if (options.rules().appends()) return {};
  const ColumnNames names(table);
  std::vector<std::size_t> columns;
  for (const std::string& name : options.key) {
    if (const std::size_t column = names.require(name, "`key`"_msg); !holds(columns, column)) columns.push_back(column);
  }
  if (columns.empty()) columns = options.history ? key_of_versions(table, options) : table.primary_key;
  const auto unique = std::ranges::find_if(table.indexes, &Index::unique);
  if (columns.empty() && unique != table.indexes.end() && table.unique_constraints == 1 && files_have(*unique)) {
    columns = unique->columns;
  }
  if (columns.empty() && options.rules().needs_key()) {
    throw setup_error("no-key"_code, fmt::format("table {} has no primary key", in_quotes(table.name)),
                      unique == table.indexes.end()
                          ? offer(any_value("key"), "name the columns that tell its rows apart with {}")
                          : offer(key_option(table, *unique), "give {}, which has a unique index"));
  }
  std::vector<std::size_t> scoped;
  scoped.reserve(options.scope.size());
  for (const auto& [name, value] : options.scope) scoped.push_back(names.require(name, "`scope`"_msg));
  std::vector<std::size_t> groups;
  for (const std::string& name : options.scope_groups) {
    groups.push_back(names.require(name, "`scope`"_msg));
    if (!columns.empty() && !holds(columns, groups.back())) columns.push_back(groups.back());
  }
  KeyChoice key =
      options.history ? choose_key_of_versions(table, options, columns, scoped) : choose_key(table, columns, scoped);

  // A plan has the columns of its groups first.
  for (std::size_t i = 0, next = 0; i < key.columns.size(); ++i) {
    if (!holds(groups, key.columns[i])) continue;
    std::swap(key.columns[i], key.columns[next]);
    std::swap(key.equalities[i], key.equalities[next++]);
  }
  return key;
}

void require_known_equality(const Column& column) {
  if (column.equality != Equality::Unknown) return;
  const std::string& collation = column.odd_collation;
  throw setup_error(
      "unfit-column"_code,
      fmt::format("column {} cannot be part of a key, because only the database can tell equal values of {} {}",
                  in_quotes(column.name), collation.empty() ? "type" : "collation",
                  collation.empty() ? column.declared : collation));
}

KeyChoice identifying_key(const Table& table) {
  const auto identifies = [&](std::size_t place) {
    const Column& column = table.columns[place];
    return column.not_null && column.readable && !column.generated && column.equality != Equality::Unknown &&
           column.trigger_use != TriggerUse::Renews;
  };
  const Index* best = nullptr;
  for (const Index& index : table.indexes) {
    if (!index.unique || !std::ranges::all_of(index.columns, identifies)) continue;
    if (best == nullptr || index.columns == table.primary_key) best = &index;
  }
  return best == nullptr ? KeyChoice{} : choose_key(table, best->columns, {});
}

OptionValue key_option(const Table& table, const Index& index) {
  std::string names;
  for (const std::size_t column : index.columns) names += (names.empty() ? "" : ",") + table.columns[column].name;
  return {"key", names};
}

}  // namespace upsert
