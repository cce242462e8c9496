// What every step of a worker has at hand.
#pragma once

#include <cstdint>
#include <functional>

#include "core/rows/spool.h"
#include "workers/steps/budget.h"

namespace upsert {

/// The reply to a request that has no result.
struct Done {};

struct StepContext {
  Spool& spool;
  Budget budget;
  std::function<void(std::uint64_t rows)> report_progress;
};

/// Counts rows, and reports them in batches.
class ProgressMeter {
 public:
  explicit ProgressMeter(const StepContext& context) : context_(&context) {}

  void tick() {
    if (++rows_ % kRowsPerReport == 0) context_->report_progress(kRowsPerReport);
  }

 private:
  static constexpr std::uint64_t kRowsPerReport = 32'768;

  const StepContext* context_;
  std::uint64_t rows_ = 0;
};

}  // namespace upsert
