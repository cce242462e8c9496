// The ids that a run must not store in a looked-up column, because their rows will not be there when it commits: a load
// of the run deletes them, or a replay has skipped them.
#pragma once

#include <string>
#include <vector>

#include "core/rows/spool.h"
#include "core/values/value.h"

namespace upsert {

/// For each of a plan's columns, rows whose only cell is such an id.
using LostIds = std::vector<SpoolRuns>;

/// Ids are compared as text, since the two tables' columns may differ in type.
class IdSet {
 public:
  IdSet(const Spool& spool, const SpoolRuns& ids);

  bool contains(const Value& id) const;

 private:
  std::vector<std::string> sorted_;
};

}  // namespace upsert
