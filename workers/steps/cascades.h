// Following a run's deletes through the foreign keys that pass them on, without writing anything.
#pragma once

#include "core/rows/spool.h"
#include "dialects/common/dialect.h"

namespace upsert {

/// What a run's deletes do to the rows of one table that the run does not delete itself.
struct CascadeEffect {
  std::string table;
  std::uint64_t deleted = 0;
  std::uint64_t altered = 0;  ///< By ON DELETE SET NULL or SET DEFAULT.
  bool is_unknown = false;    ///< More rows may be affected, but they cannot be counted.
};

/// Replies with one effect for each table that `deletes` reach, or might.
struct FindCascades {
  using Reply = std::vector<CascadeEffect>;
  WriteSpec changed;
  SpoolRuns deletes;
  SpoolRuns pretended_updates;  ///< Updates that a read-only run treats as already written.
};

std::vector<CascadeEffect> find_cascades(Spool& spool, Database& database, const FindCascades& request);

}  // namespace upsert
