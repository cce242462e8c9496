// Reading the table's side of a load.
#pragma once

#include "dialects/common/dialect.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// The next rows of a Scan.
struct ScannedRows {
  std::uint64_t rows = 0;
  std::string cells;  ///< Of one row after another.
};

/// For each of the plan's columns, the encoded cells of some stored values.
struct Sample {
  using Reply = std::vector<std::string>;
  Plan plan;
  SampleKind kind = SampleKind::Some;
};

struct Selected {
  Partitions partitions;
  std::optional<std::uint64_t> rows;  ///< In the plan's scope, unless only some keys were looked up.
};

/// Reads the table's side into partitions: all of it, or only the keys of `records` if that is cheaper.
/// If it is cheaper but the records are not there yet, the reply is empty.
struct Select {
  using Reply = std::optional<Selected>;
  Plan plan;
  std::uint64_t expected_records = 0;
  std::optional<SpoolRuns> records;
};

/// Sends the rows in the plan's scope as ScannedRows, and then replies. They bypass the spool, since they are read only
/// once, so the worker goes no faster than the coordinator takes them.
struct Scan {
  using Reply = Done;
  Plan plan;
};

std::optional<Selected> select(const StepContext& context, Database& database, const Select& request);

void scan(Database& database, const Plan& plan, const std::function<void(ScannedRows)>& send);

std::vector<std::string> sample(Database& database, const Sample& request);

}  // namespace upsert
