// Writing changes, and tracing the database's refusals back to their records.
#pragma once

#include "core/plan/plan.h"
#include "core/rows/changes.h"
#include "core/rows/counts.h"
#include "dialects/common/dialect.h"
#include "workers/steps/step_context.h"

namespace upsert {

struct Written {
  Changes changes;  ///< The accepted changes. If several writers share the work, the first reports them all.
  Writes writes;
  SpoolRuns bad_rows;
  std::vector<RefusedRecords> refused;  ///< For each partition.
  bool references_were_refused = false;
  bool transaction_ended = false;
  bool gave_up = false;  ///< More than `max_traced_refusals` rows were refused, so the rest were not tried.
};

struct Write {
  using Reply = Written;
  Plan plan;
  Presences presence;
  Changes changes;
  std::vector<std::uint8_t> updated_columns;
  bool others_may_insert = false;  ///< If so, a unique violation may not be the file's fault, and is retried.
  std::size_t share = 0;  ///< This worker writes range number `share`, out of `shares`, of each kind of change.
  std::size_t shares = 1;
  /// Stop tracing beyond this many refused rows: the run fails, and has enough to report.
  std::uint64_t max_traced_refusals = UINT64_MAX;
  /// Whether to reserve the inserted ids first, which a rollback cannot undo.
  bool expects_commit = false;
};

/// Inserts one row that is no part of a load. Replies with the database's refusal, if there is one.
struct InsertRow {
  using Reply = std::optional<Problem>;
  ScanSpec rows;
  std::string cells;
};

/// Throws a Failure if the database drops the row without refusing it.
std::optional<Problem> insert_row(Database& database, const InsertRow& request);

/// Writes every change that the database accepts. Whether that may be committed is for the coordinator to say.
Written write(const StepContext& context, Database& database, const Write& request);

}  // namespace upsert
