#include "dialects/sqlite/key_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "core/rows/row.h"
#include "dialects/common/sql.h"
#include "dialects/sqlite/locator.h"

namespace upsert::sqlite {

KeySearch::KeySearch(Connection& connection, const ScanSpec& spec, std::size_t width, bool finds_doubles)
    : spec_(&spec), sources_(sources_in_index_order(spec, width)) {
  for (const Source& source : sources_) {
    columns_.push_back(spec.columns[source.column]);
    finders_.emplace_back(connection, spec, columns_, finds_doubles && !source.is_fixed);
  }
}

// The key is in the order of its index already, but the fixed columns may stand anywhere in that index.
std::vector<KeySearch::Source> KeySearch::sources_in_index_order(const ScanSpec& spec, std::size_t width) {
  std::vector<Source> sources;
  for (std::size_t i = 0; i < spec.columns.size(); ++i) {
    const bool is_key = i < width;
    if (is_key) sources.push_back({i});
    if (spec.is_fixed(i) && !(is_key && has_many_spellings(spec.columns[i]))) sources.push_back({i, true});
  }
  const auto name_of = [&](const Source& source) { return spec.columns[source.column].name; };
  std::vector<std::string> longest;
  for (const Index& index : spec.table.indexes) {
    std::vector<std::string> leading;
    for (const std::size_t column : index.columns) {
      const std::string& name = spec.table.columns[column].name;
      if (std::ranges::find(sources, name, name_of) == sources.end()) break;
      leading.push_back(name);
    }
    if (leading.size() > longest.size()) longest = std::move(leading);
  }
  std::ranges::sort(sources, {}, [&](const Source& each) {
    return std::tuple(std::ranges::find(longest, name_of(each)), each.is_fixed, each.column);
  });
  return sources;
}

// A partial index serves only a query that repeats the index's condition in its own text.
std::string KeySearch::condition() const {
  std::string sql = columns_equal_parameters(columns_);
  if (spec_->partial_index_on) sql += " AND " + stored_value(spec_->columns[*spec_->partial_index_on]) + " IS NULL";
  return sql;
}

void KeySearch::find(std::string_view cells, const Probe& probe) {
  decode_cells(cells, key_);
  parameters_.clear();
  for (const auto& [column, is_fixed] : sources_) {
    parameters_.push_back(is_fixed ? decode_cell(spec_->predicate_on(column)->equals) : key_[column]);
  }
  try_spellings(0, probe);
}

void KeySearch::try_spellings(std::size_t place, const Probe& probe) {
  if (place == parameters_.size()) {
    probe(parameters_);
    return;
  }
  const Value written = parameters_[place];
  for (const std::string& cell : finders_[place].find(std::span(parameters_).first(place), written)) {
    parameters_[place] = decode_cell(cell);
    try_spellings(place + 1, probe);
  }
  parameters_[place] = written;
}

}  // namespace upsert::sqlite
