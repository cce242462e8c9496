// Skipping the recorded changes that would point at a row which the replay has skipped.
#pragma once

#include "workers/steps/match.h"
#include "workers/steps/step_context.h"

namespace upsert {

class OrphanFilter {
 public:
  /// The arguments must outlive the filter.
  OrphanFilter(const StepContext& context, const Plan& plan, const LostIds& lost_ids);

  /// Returns the `records` that write none of the lost ids, and counts the others as conflicts in `result`. In a
  /// history, all of a key's changes stand or fall together.
  SpoolRuns filter(const SpoolRuns& records, Matched& result) const;

 private:
  /// Empty unless `change` writes a lost id.
  std::string objection_to(const Row& change) const;

  const StepContext* context_;
  const Plan* plan_;
  std::vector<std::pair<std::size_t, IdSet>> lost_;  ///< By column.
};

}  // namespace upsert
