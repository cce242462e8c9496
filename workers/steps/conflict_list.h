// The changes that cannot be carried out, because the table is no longer as they expect: a replay's, or a file's edits.
#pragma once

#include <functional>
#include <string>

#include "core/rows/bad_rows.h"
#include "workers/steps/match.h"
#include "workers/steps/step_context.h"

namespace upsert {

class ConflictList {
 public:
  /// It is called only if conflicts are being listed.
  using Explain = std::function<std::string()>;

  /// The arguments must outlive the list.
  ConflictList(const StepContext& context, const Match& request, Matched& result)
      : request_(&request), result_(&result), of_records_(context.spool), of_base_(context.spool) {}

  /// Counts `change` as skipped.
  void add(const Row& change, const Explain& explain) {
    ++result_->counts.skipped;
    list(of_records_, change, explain);
  }

  /// A sync would delete the row of this record of the base.
  void add_delete(const Row& base, const Explain& explain) { list(of_base_, base, explain); }

  void finish() {
    result_->conflicts = of_records_.finish();
    result_->base_conflicts = of_base_.finish();
  }

 private:
  void list(BadRowWriter& rows, const Row& change, const Explain& explain) const {
    if (request_->is_check) return;
    const Plan& plan = request_->plan;
    const std::string_view cells = change.before.empty() ? change.cells : change.before;
    const std::string row = plan.lacks_id(cells) ? describe_row(plan, cells) : describe_key(plan, cells);
    rows.add(change.record, {.code = "conflict"_code, .message = row + ": " + explain(), .line = change.line});
  }

  const Match* request_;
  Matched* result_;
  BadRowWriter of_records_;
  BadRowWriter of_base_;
};

}  // namespace upsert
