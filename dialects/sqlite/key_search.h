// Finding a key's rows by its index, however their dates and times are spelt.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/meaning.h"
#include "core/plan.h"
#include "dialects/sqlite/connection.h"
#include "dialects/sqlite/time_ranges.h"

namespace upsert::sqlite {

/// An index finds a row only by exact values: a range in one column would hide the columns after it. So for a key that
/// is not there as written, this skips through the index to learn which other spellings are stored, and tries those.
/// It misses only a key's timestamp whose offset is not the zone's own.
class KeySearch {
 public:
  /// Runs a query that has `condition()` with these parameters, and returns whether it had rows.
  using Probe = std::function<bool(std::span<const Value> parameters)>;

  KeySearch(Connection& connection, const Plan& plan);

  /// That the key's and the scope's columns of `t` equal as many parameters.
  std::string condition() const;

  /// Probes for the key among `cells`, never twice with the same parameters.
  void find(std::string_view cells, const Probe& probe);

 private:
  struct TimeColumn {
    std::size_t place = 0;    ///< Among `columns_`.
    Statement next_spelling;  ///< Among the rows that hold the parameters before `place`.
    std::string asked;        ///< The encoded parameters for which `spellings` holds.
    std::vector<std::string> spellings;
  };

  void try_spellings(std::span<TimeColumn> times, bool respelt, const Probe& probe);
  void learn_spellings(TimeColumn& time);
  std::vector<TextRange> ranges_to_search(std::size_t place) const;

  struct Source {
    std::size_t column = 0;  ///< Of the plan.
    bool is_scope = false;   ///< The value is the column's constant, and not the key's.
  };
  static std::vector<Source> sources_in_index_order(const Plan& plan);

  const Plan* plan_;
  Meaning meaning_;
  std::vector<Source> sources_;
  std::vector<Column> columns_;
  std::vector<TimeColumn> times_;
  std::vector<Value> key_;
  std::vector<Value> parameters_;
  Bytes asking_;
};

}  // namespace upsert::sqlite
