// What planning needs of a run. A run's transaction provides it through a worker, and a test can provide it in its own
// process.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loader/options/options.h"
#include "loader/reports/report.h"
#include "workers/steps/define.h"
#include "workers/steps/select.h"

namespace upsert {

class PlanningContext {
 public:
  virtual ~PlanningContext() = default;

  virtual const RunOptions& options() const = 0;
  /// Planning reads the run's start time here, and adds its notices.
  virtual Report& report() = 0;

  /// Empty if there is no such table.
  virtual std::optional<Table> describe(const std::string& name) = 0;
  virtual std::vector<std::string> table_names() = 0;
  virtual Table define(const Define& request) = 0;
  virtual std::vector<std::string> sample(const Sample& request) = 0;

  /// Throws a Failure if there is no such table.
  Table describe_existing(const std::string& name);
};

}  // namespace upsert
