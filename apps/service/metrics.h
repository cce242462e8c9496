// The service's figures, in Prometheus's text format.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <map>
#include <string>
#include <vector>

#include "apps/service/run_result.h"
#include "loader/options/options.h"

namespace upsert {

class Metrics {
 public:
  /// Every load's series start at zero, so that a Prometheus rate() counts the first run too.
  explicit Metrics(const std::vector<LoadOptions>& loads);

  void count_run(const std::string& load, const RunResult::Figures& figures);
  /// Counts a request that was refused because the queue was full.
  void count_busy_refusal() { ++busy_refusals_; }

  std::string text(std::size_t queue_length) const;

 private:
  static constexpr std::array kSecondsBuckets{0.05, 0.25, 1.0, 5.0, 15.0, 60.0, 300.0, 900.0, 3600.0};

  struct OfLoad {
    std::map<Status, std::uint64_t> runs{
        {Status::Committed, 0}, {Status::DryRun, 0}, {Status::Failed, 0}, {Status::Unknown, 0}};
    Counts committed;
    /// For each bucket, the number of runs that took at most that many seconds.
    std::array<std::uint64_t, kSecondsBuckets.size()> runs_within{};
    std::uint64_t all_runs = 0;
    double seconds = 0;
    std::time_t last_success = 0;
  };

  std::map<std::string, OfLoad> loads_;
  std::uint64_t busy_refusals_ = 0;
};

}  // namespace upsert
