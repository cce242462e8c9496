// Sharing out the options that name columns among the tables of a source database.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "dialects/common/settings.h"
#include "loader/options/options.h"

namespace upsert {

/// A table of a source, or the result of a query, which has no name.
struct SourceTable {
  ListedTable listed;
  Table table;
};

/// Follows the names that --ignore gives, as `COLUMN` or `TABLE.COLUMN`, through all the loads of one source.
class IgnoredColumns {
 public:
  /// The single names that `load` gives for its `tables`.
  static std::vector<std::string> names_in(const LoadOptions& load, std::span<const SourceTable> tables);

  /// The columns of `table` that the `names` stand for.
  std::vector<std::string> find(std::span<const std::string> names, const SourceTable& table);

  /// A problem for each of the `names` that has stood for no column of any table so far.
  std::vector<Problem> unmatched(std::span<const std::string> names) const;

 private:
  std::set<std::string> matched_;
  std::set<std::string> known_;  ///< All that a name could have been.
};

/// `load`, which reads all the `tables`, as it applies to one of them: without what it says of columns that only the
/// others have.
LoadOptions for_one_of(LoadOptions load, std::span<const SourceTable> tables, const Table& one);

}  // namespace upsert
