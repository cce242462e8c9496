// Carrying changes out, and tracing what the database refuses to its records.
#pragma once

#include "core/plan/plan.h"
#include "core/rows/changes.h"
#include "core/rows/counts.h"
#include "dialects/common/dialect.h"
#include "workers/steps/step_context.h"

namespace upsert {

struct Written {
  Changes changes;  ///< Those that were not refused. Of writers that share them, the first reports all.
  Writes writes;
  SpoolRuns bad_rows;
  std::vector<RefusedRecords> refused;  ///< For each partition.
  bool references_were_refused = false;
  bool transaction_ended = false;
  bool gave_up = false;  ///< More than `most_traced` rows were refused, so the rest were not tried.
};

struct Write {
  using Reply = Written;
  Plan plan;
  Presences presence;
  Changes changes;
  std::vector<std::uint8_t> updated_columns;
  bool others_may_insert = false;  ///< So that a clash with a unique index may be no fault of the file.
  std::size_t share = 0;           ///< Of each kind of change, this worker writes one stretch out of `shares`.
  std::size_t shares = 1;
  std::uint64_t most_traced = UINT64_MAX;  ///< With more refused rows than this, the run fails and has enough to show.
  bool expects_commit = false;
};

/// Writes every change that the database accepts. Whether that may be committed is for the coordinator to say.
Written write(const StepContext& context, Database& database, const Write& request);

/// Returns `changes`, which are inserts or updates, in up to two runs. In the first, each row follows its parents. The
/// second holds the rows that are in a cycle or below one, and so can only pass together.
SpoolRuns order_parents_first(const StepContext& context, const Plan& plan, const SpoolRuns& changes);

}  // namespace upsert
