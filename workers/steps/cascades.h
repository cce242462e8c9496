// Following a run's deletes through the foreign keys that pass them on, without writing anything.
#pragma once

#include <vector>

#include "core/rows/changes.h"
#include "core/rows/counts.h"
#include "core/rows/spool.h"
#include "dialects/common/dialect.h"

namespace upsert {

/// Changes that a read-only run treats as already written.
struct PretendedWrites {
  WriteSpec spec;
  Changes changes;
};

/// Replies with one effect for each table that `deletes` reach, or might.
struct FindCascades {
  using Reply = std::vector<CascadeEffect>;
  WriteSpec changed;
  SpoolRuns deletes;
  std::vector<PretendedWrites> pretended;  ///< To any of the run's tables.
};

std::vector<CascadeEffect> find_cascades(Spool& spool, Database& database, const FindCascades& request);

}  // namespace upsert
