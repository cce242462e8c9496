#include "core/rows/specs.h"

#include <algorithm>

namespace upsert {

std::optional<std::size_t> ScanSpec::find_column(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

const Predicate* ScanSpec::predicate_on(std::size_t column) const {
  const auto found = std::ranges::find(predicates, column, &Predicate::column);
  return found == predicates.end() ? nullptr : &*found;
}

bool ScanSpec::is_fixed(std::size_t column) const {
  const Predicate* predicate = predicate_on(column);
  return predicate != nullptr && !predicate->equals.empty();
}

std::vector<std::size_t> ScanSpec::folded_columns() const {
  std::vector<std::size_t> folded;
  for (std::size_t i = 0; i < key_size; ++i) {
    if (columns[i].equality == Equality::FoldedByServer) folded.push_back(i);
  }
  return folded;
}

bool ScanSpec::has_index_on_first(std::size_t width) const {
  return std::ranges::any_of(table.indexes, [&](const Index& index) {
    std::size_t found = 0;
    for (std::size_t i = 0; i < index.columns.size() && found < width; ++i) {
      const std::optional<std::size_t> place = find_column(table.columns[index.columns[i]].name);
      if (!place || (*place >= width && !is_fixed(*place))) return false;
      if (index.equalities[i] != columns[*place].equality) return false;
      found += *place < width ? 1 : 0;
    }
    return found == width;
  });
}

// The table behind a view may have defaults that the view does not show.
std::vector<std::size_t> sometimes_defaulted_columns(const ScanSpec& rows, const Presences& presence) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    if (presence[i] == Presence::Sometimes && (rows.columns[i].has_default || !rows.table.plain)) found.push_back(i);
  }
  return found;
}

}  // namespace upsert
