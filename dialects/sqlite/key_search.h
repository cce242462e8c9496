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

/// An index finds a row only by exact values: a range in one column would hide the columns after it. So this goes
/// through the key's columns in the index's order, and tries each spelling that is stored in each.
class KeySearch {
 public:
  /// Runs a query that has `condition()` with these parameters.
  using Probe = std::function<void(std::span<const Value> parameters)>;

  KeySearch(Connection& connection, const Plan& plan);

  /// That the key's and the scope's columns of `t` equal as many parameters.
  std::string condition() const;

  /// Probes for the key among `cells`, never twice with the same parameters.
  void find(std::string_view cells, const Probe& probe);

 private:
  struct Source {
    std::size_t column = 0;  ///< Of the plan.
    bool is_scope = false;   ///< The value is the column's constant, and not the key's.
  };

  static std::vector<Source> sources_in_index_order(const Plan& plan);
  void try_spellings(std::size_t place, const Probe& probe);

  const Plan* plan_;
  // These are in step.
  std::vector<Source> sources_;
  std::vector<Column> columns_;
  std::deque<SpellingFinder> finders_;
  std::vector<Value> parameters_;

  std::vector<Value> key_;
};

}  // namespace upsert::sqlite
