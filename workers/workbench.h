// What every step of a worker has at hand.
#pragma once

#include <cstdint>
#include <functional>

#include "core/spool.h"
#include "workers/budget.h"

namespace upsert {

struct Workbench {
  Spool& spool;
  Budget budget;
  std::function<void(std::uint64_t rows)> report_progress;
};

/// Counts rows, and reports them in lots.
class ProgressMeter {
 public:
  explicit ProgressMeter(const Workbench& bench) : bench_(&bench) {}

  void tick() {
    if (++rows_ % kLot == 0) bench_->report_progress(kLot);
  }

 private:
  static constexpr std::uint64_t kLot = 32'768;

  const Workbench* bench_;
  std::uint64_t rows_ = 0;
};

}  // namespace upsert
