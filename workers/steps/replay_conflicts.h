// The recorded changes that a replay cannot carry out.
#pragma once

#include <functional>
#include <string>

#include "core/rows/bad_rows.h"
#include "workers/steps/match.h"
#include "workers/steps/step_context.h"

namespace upsert {

class ConflictList {
 public:
  /// The arguments must outlive the list.
  ConflictList(const StepContext& context, const Match& request, Matched& result)
      : request_(&request), result_(&result), rows_(context.spool) {}

  /// Counts `change` as skipped. Calls `explain` only if conflicts are being listed.
  void add(const Row& change, const std::function<std::string()>& explain) {
    ++result_->counts.skipped;
    if (request_->is_check) return;
    const std::string key = describe_key(request_->plan, change.before.empty() ? change.cells : change.before);
    rows_.add(change.record, {.code = "conflict"_code, .message = key + ": " + explain()});
  }

  void finish() { result_->conflicts = rows_.finish(); }

 private:
  const Match* request_;
  Matched* result_;
  BadRowWriter rows_;
};

}  // namespace upsert
