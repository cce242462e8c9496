// Reading stored rows: into partitions for a match (Select), as a stream (Scan), or as a few values (Sample).
#pragma once

#include "dialects/common/dialect.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// The next rows of a Scan.
struct ScannedRows {
  std::uint64_t rows = 0;
  std::string cells;  ///< The encoded cells of all the rows, concatenated.
};

/// Replies with the encoded cells of some stored values, for each of the plan's columns.
struct Sample {
  using Reply = std::vector<std::string>;
  Plan plan;
  SampleKind kind = SampleKind::Some;
};

struct Selected {
  Partitions partitions;
  /// The number of rows in the plan's scope. Unset if only some keys were looked up.
  std::optional<std::uint64_t> rows;
};

/// Reads stored rows into partitions: all rows in the scope, or only those with the keys of `records` if a look-up is
/// cheaper. If a look-up is cheaper but `records` is unset, the reply is empty, and the caller must ask again.
struct Select {
  using Reply = std::optional<Selected>;
  Plan plan;
  std::uint64_t expected_records = 0;
  std::optional<SpoolRuns> records;
};

/// Sends the rows in the plan's scope as ScannedRows, and then replies. The rows are read only once, so they bypass the
/// spool, and the worker goes no faster than the coordinator takes them.
struct Scan {
  using Reply = Done;
  Plan plan;
};

/// Carries out a Select. A table that does not exist yet has no rows.
std::optional<Selected> select(const StepContext& context, Database& database, const Select& request);

/// Carries out a Scan, calling `send` with each batch of rows.
void scan(Database& database, const Plan& plan, const std::function<void(ScannedRows)>& send);

/// Carries out a Sample. A column or table that does not exist yet gives an empty sample.
std::vector<std::string> sample(Database& database, const Sample& request);

}  // namespace upsert
