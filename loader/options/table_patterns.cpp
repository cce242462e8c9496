#include "loader/options/table_patterns.h"

#include <fnmatch.h>

#include <algorithm>

#include "core/base/text.h"

namespace upsert {
namespace {

bool fits(const std::string& pattern, const std::string& name) {
  if (!is_table_pattern(pattern)) return equal_ignoring_ascii_case(pattern, name);
  return ::fnmatch(ascii_lower(pattern).c_str(), ascii_lower(name).c_str(), FNM_NOESCAPE) == 0;
}

bool fits_with_schema(const std::string& pattern, const ListedTable& table) {
  const std::size_t dot = pattern.find('.');
  return dot != std::string::npos && fits(pattern.substr(0, dot), table.schema) &&
         fits(pattern.substr(dot + 1), table.name);
}

}  // namespace

bool is_table_pattern(std::string_view name) { return name.find_first_of("*?") != std::string_view::npos; }

std::string qualified_name(const ListedTable& table) {
  return table.schema.empty() ? table.name : table.schema + '.' + table.name;
}

bool selects(const std::string& pattern, const ListedTable& table) {
  return fits_with_schema(pattern, table) || (table.is_in_default_schema && fits(pattern, table.name));
}

bool names_table(const std::string& pattern, const ListedTable& table) {
  return fits_with_schema(pattern, table) || fits(pattern, table.name);
}

bool is_taken_by_pattern(const LoadOptions& load, const RunOptions& run, const ListedTable& table) {
  const auto takes = [&](const std::string& name) { return is_table_pattern(name) && selects(name, table); };
  const auto excepts = [&](const std::string& name) { return names_table(name, table); };
  const auto is_it = [&](const std::string& name) { return selects(name, table); };
  return std::ranges::any_of(load.from_tables, takes) && std::ranges::none_of(load.excepted, excepts) &&
         std::ranges::none_of(load.tables_of_other_loads, is_it) && !(run.log_table && is_it(*run.log_table));
}

bool could_have_copied(LoadOptions load, const RunOptions& run, const ListedTable& table) {
  for (auto* names : {&load.from_tables, &load.excepted, &load.tables_of_other_loads}) {
    for (std::string& name : *names) name.erase(0, table.schema.empty() ? name.find('.') + 1 : 0);
  }
  return is_taken_by_pattern(load, run, table);
}

}  // namespace upsert
