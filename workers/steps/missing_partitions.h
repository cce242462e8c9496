// Finding the changes for which a partitioned table has no partition. They come in ranges, each of which is one fault.
#pragma once

#include <utility>
#include <vector>

#include "core/rows/changes.h"
#include "dialects/common/dialect.h"
#include "workers/steps/step_context.h"

namespace upsert {

struct MissingPartitions {
  /// The first ranges, in the order of their values. Each problem has the line of its range's first record.
  std::vector<std::pair<std::uint64_t, Problem>> by_record;
  std::uint64_t ranges = 0;
};

/// Writes nothing. A range is of the values that choose a partition, and ends at the next change that has one.
struct FindMissingPartitions {
  using Reply = MissingPartitions;
  ScanSpec spec;
  Changes changes;
  std::size_t most_listed = 0;
};

MissingPartitions find_missing_partitions(const StepContext& context, Database& database,
                                          const FindMissingPartitions& request);

}  // namespace upsert
