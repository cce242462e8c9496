#include "loader/planning/json_paths.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/base/text.h"
#include "loader/planning/column_names.h"

namespace upsert {
namespace {

/// Every name of a file's column that the options give, be it a path or not.
std::vector<FieldPath> named_fields(const LoadOptions& options) {
  using enum FieldPath::Use;
  std::vector<FieldPath> named;
  for (std::string& name : ignored_names(options, {})) named.push_back({std::move(name), Ignored});
  for (const auto& [from, to] : options.renames) named.push_back({from, leads_through(from, to) ? Replacing : Loaded});
  for (const auto* conditions : {&options.where, &options.delete_when}) {
    for (const Condition& each : *conditions) named.push_back({each.column, Tested});
  }
  if (options.as_of_column) named.push_back({*options.as_of_column, Tested});
  return named;
}

bool is_path(const FieldPath& field) { return field.name.find('.') != std::string::npos; }

/// The names that a flattened member may have. A column that another field is renamed to is not among them.
std::vector<std::string> known_names(const LoadOptions& options, const std::vector<std::string>& columns) {
  std::vector<std::string> names;
  for (const FieldPath& field : named_fields(options)) {
    if (!is_path(field) && std::ranges::count(names, loose_name(field.name), loose_name) == 0)
      names.push_back(field.name);
  }
  std::vector<std::string> taken = names;
  for (const auto& [from, to] : options.renames) taken.push_back(to);
  const auto is_free = [&](const std::string& name) {
    return std::ranges::count(taken, loose_name(name), loose_name) == 0;
  };
  std::ranges::copy_if(columns, std::back_inserter(names), is_free);
  for (const auto& [name, type] : options.types) {
    if (is_free(name) && std::ranges::count(names, loose_name(name), loose_name) == 0) names.push_back(name);
  }
  return names;
}

}  // namespace

Layout layout_with_paths(const LoadOptions& options, const std::vector<std::string>& columns) {
  Layout layout = options.layout;
  Nesting& nesting = layout.nesting;
  std::ranges::copy_if(named_fields(options), std::back_inserter(nesting.paths), is_path);
  if (nesting.flatten) nesting.columns = known_names(options, columns);
  nesting.keeps_empty_lists = !options.scope_groups.empty();
  return layout;
}

bool is_entered(const LoadOptions& options, const std::string& field) {
  return std::ranges::any_of(named_fields(options), [&](const FieldPath& path) {
    return path.use != FieldPath::Use::Ignored && leads_through(path.name, field);
  });
}

}  // namespace upsert
