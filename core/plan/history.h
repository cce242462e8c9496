// Keeping every version of a row. A change closes the current version and inserts a new one. The match decides on both
// as one change, of kind Version, so that they stand or fall together. This file turns such a change into its writes.
#pragma once

#include <span>
#include <vector>

#include "core/plan/plan.h"
#include "core/rows/changes.h"

namespace upsert {

// In these three, `time` is a value of the column of starts. The results point into it or into `plan`.

/// The same time, as the column of ends holds it.
Value end_at(const Plan& plan, const Value& time);
/// Sets the columns of `values` that mark a version as the current one since `time`.
void open_version(const Plan& plan, const Value& time, std::span<Value> values);
/// Sets the columns of `values` that mark a version as closed at `time`.
void close_version(const Plan& plan, const Value& time, std::span<Value> values);

/// Passes `updates` on. Each Version among them becomes the update that closes the old row, and its new row goes to
/// `inserts`. The arguments must outlive the stream.
class VersionSplitter final : public RowStream {
 public:
  VersionSplitter(const Plan& plan, RowStream& updates, SpoolWriter& inserts)
      : plan_(&plan), updates_(&updates), inserts_(&inserts) {}

  const Row* next() override;

 private:
  const Plan* plan_;
  RowStream* updates_;
  SpoolWriter* inserts_;
  std::vector<Value> values_;
  Bytes cells_;
  Row closing_;
};

/// How many of `rows` are current versions in their `side`, which is `&Row::before` or `&Row::cells`.
std::uint64_t count_current(const Spool& spool, const Plan& plan, const SpoolRuns& rows, std::string_view Row::* side);

/// `changes` with each Version replaced by its two writes.
Changes split_versions(Spool& spool, const Plan& plan, Changes changes);

}  // namespace upsert
