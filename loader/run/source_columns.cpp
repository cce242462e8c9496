#include "loader/run/source_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "core/base/nearest_name.h"
#include "core/base/text.h"
#include "loader/options/option.h"
#include "loader/options/table_patterns.h"
#include "loader/planning/column_names.h"

namespace upsert {
namespace {

/// The column of exactly this name, or else all that differ from it only in letter case or separators.
std::vector<std::string> columns_called(const std::string& name, const Table& table) {
  if (std::ranges::count(table.columns, name, &Column::name) > 0) return {name};
  const std::string loose = loose_name(name);
  std::vector<std::string> found;
  for (const Column& column : table.columns) {
    if (loose_name(column.name) == loose) found.push_back(column.name);
  }
  return found;
}

std::vector<std::string> columns_meant(const std::string& name, const SourceTable& table) {
  std::vector<std::string> found = columns_called(name, table.table);
  for (auto dot = name.find('.'); found.empty() && dot != std::string::npos; dot = name.find('.', dot + 1)) {
    if (names_table(name.substr(0, dot), table.listed)) found = columns_called(name.substr(dot + 1), table.table);
  }
  return found;
}

}  // namespace

std::vector<std::string> IgnoredColumns::names_in(const LoadOptions& load, std::span<const SourceTable> tables) {
  std::vector<std::string> names;
  for (const std::string& text : load.ignored) {
    const auto has_it = [&](const SourceTable& table) { return !columns_meant(text, table).empty(); };
    std::ranges::any_of(tables, has_it) ? names.push_back(text) : read_list(text, names);
  }
  return names;
}

std::vector<std::string> IgnoredColumns::find(std::span<const std::string> names, const SourceTable& table) {
  std::vector<std::string> columns;
  for (const std::string& name : names) {
    const std::vector<std::string> found = columns_meant(name, table);
    if (!found.empty()) matched_.insert(name);
    columns.insert(columns.end(), found.begin(), found.end());
  }
  if (names.empty()) return columns;
  for (const Column& column : table.table.columns) known_.insert({column.name, table.listed.name + '.' + column.name});
  return columns;
}

std::vector<Problem> IgnoredColumns::unmatched(std::span<const std::string> names) const {
  std::vector<Problem> problems;
  for (const std::string& name : names) {
    if (matched_.contains(name)) continue;
    problems.push_back({"unmatched-name"_code, fmt::format("`ignore` {} matches no column"_msg, in_quotes(name)),
                        hint_at_nearest(name, std::vector(known_.begin(), known_.end()))});
  }
  return problems;
}

LoadOptions for_one_of(LoadOptions load, std::span<const SourceTable> tables, const Table& one) {
  if (tables.size() == 1) return load;
  load = with_names_divided(std::move(load), one);
  const auto is_elsewhere = [&](const std::string& name) {
    const auto has_it = [&](const SourceTable& each) { return !columns_called(name, each.table).empty(); };
    return columns_called(name, one).empty() && std::ranges::any_of(tables, has_it);
  };
  const auto drop_by_first = [&](auto&... lists) {
    (std::erase_if(lists, [&](const auto& each) { return is_elsewhere(each.first); }), ...);
  };
  drop_by_first(load.renames, load.types, load.nulls, load.defaults, load.unchanged, load.date_formats);
  for (auto* names : {&load.not_compared, &load.insert_only}) std::erase_if(*names, is_elsewhere);
  return load;
}

}  // namespace upsert
