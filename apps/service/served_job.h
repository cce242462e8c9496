// A job whose loads the service offers one by one, and the code that runs one upload or applies one preview.
#pragma once

#include <string>

#include "apps/service/run_result.h"
#include "core/base/file.h"
#include "loader/options/options.h"
#include "loader/reports/report.h"

namespace upsert {

class ServedJob {
 public:
  /// Throws a Failure if the job has a mistake that would fail every request.
  explicit ServedJob(Job job);

  const RunOptions& options() const { return job_.run; }
  /// Each load has a unique name, which defaults to its table's name.
  const std::vector<LoadOptions>& loads() const { return job_.loads; }

 private:
  Job job_;
};

/// One run that a client of the service has asked for.
struct RunRequest {
  RunLabel label;
  RunOptions options;
  std::optional<LoadOptions> load;  ///< Empty in an apply.
};

/// Loads `input`, whose name serves only for its format and for messages. Given the descriptor of a `preview` file, the
/// load is a dry run that writes its changes there. Rejects go to a file that is named after the run's id.
///
/// In an apply, `input` is such a preview. The run leaves the log row and the changes file that the load would have
/// left.
RunResult carry_out(const RunRequest& request, File input, std::optional<int> preview);

}  // namespace upsert
