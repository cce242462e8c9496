// Skipping the recorded changes that depend on others: those that would point at a row which the replay has skipped,
// and those that an earlier attempt has ruled out.
#pragma once

#include <span>

#include "workers/steps/conflict_list.h"
#include "workers/steps/step_context.h"

namespace upsert {

class OrphanFilter {
 public:
  /// The arguments must outlive the filter.
  OrphanFilter(const StepContext& context, const Match& request);

  /// Returns the `records` that are neither, and adds the others to `conflicts` and to `result`'s skipped changes. In a
  /// history, all of a key's changes stand or fall together.
  SpoolRuns filter(const SpoolRuns& records, ConflictList& conflicts, Matched& result) const;

 private:
  /// Empty if `change` may go ahead.
  std::string objection_to(const Row& change) const;

  const StepContext* context_;
  const Plan* plan_;
  std::span<const SkippedChange> ruled_out_;
  std::vector<std::pair<std::size_t, IdSet>> lost_;  ///< By column.
};

}  // namespace upsert
