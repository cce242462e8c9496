// Finding a key's rows by its index, however their values are spelt.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/plan/plan.h"
#include "dialects/sqlite/connection.h"
#include "dialects/sqlite/spellings.h"

namespace upsert::sqlite {

/// An index finds a row only by exact values, because a range on one column prevents a seek on the later columns. The
/// search therefore goes through the key's columns in index order, and tries each stored spelling of each value.
class KeySearch {
 public:
  /// Runs a query that has `condition()` with these parameters.
  using Probe = std::function<void(std::span<const Value> parameters)>;

  KeySearch(Connection& connection, const Plan& plan);

  /// The SQL condition that each key and scope column of table `t` equals a parameter.
  std::string condition() const;

  /// Calls `probe` for each spelling of the key in `cells`, never twice with the same parameters.
  void find(std::string_view cells, const Probe& probe);

 private:
  struct Source {
    std::size_t column = 0;  ///< An index into the plan's columns.
    bool is_scope = false;   ///< The value is the column's scope constant, and does not come from the key.
  };

  static std::vector<Source> sources_in_index_order(const Plan& plan);
  void try_spellings(std::size_t place, const Probe& probe);

  const Plan* plan_;
  // Parallel arrays, in the order of the index's columns.
  std::vector<Source> sources_;
  std::vector<Column> columns_;
  std::deque<SpellingFinder> finders_;
  std::vector<Value> parameters_;

  std::vector<Value> key_;
};

}  // namespace upsert::sqlite
