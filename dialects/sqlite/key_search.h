// Finding a key's rows by its index, however their values are spelt.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/rows/specs.h"
#include "dialects/sqlite/connection.h"
#include "dialects/sqlite/spellings.h"

namespace upsert::sqlite {

/// An index finds a row only by exact values, because a range on one column prevents a seek on the later columns. The
/// search therefore goes through the key's columns in index order, and tries each stored spelling of each value.
class KeySearch {
 public:
  /// Runs a query that has `condition()` with these parameters.
  using Probe = std::function<void(std::span<const Value> parameters)>;

  /// Searches by the first `width` columns of the key. `spec` must outlive the search.
  KeySearch(Connection& connection, const ScanSpec& spec, std::size_t width, bool finds_doubles);

  /// The SQL condition that each searched or fixed column of table `t` equals a parameter.
  std::string condition() const;

  /// Calls `probe` for each spelling of the key in `cells`, never twice with the same parameters.
  void find(std::string_view cells, const Probe& probe);

 private:
  struct Source {
    std::size_t column = 0;  ///< An index into the spec's columns.
    bool is_fixed = false;   ///< The value is that of the column's predicate, and does not come from the key.
  };

  static std::vector<Source> sources_in_index_order(const ScanSpec& spec, std::size_t width);
  void try_spellings(std::size_t place, const Probe& probe);

  const ScanSpec* spec_;
  // Parallel arrays, in the order of the index's columns.
  std::vector<Source> sources_;
  std::vector<Column> columns_;
  std::deque<SpellingFinder> finders_;
  std::vector<Value> parameters_;

  std::vector<Value> key_;
};

}  // namespace upsert::sqlite
