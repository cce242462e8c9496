// A job whose loads are offered one by one, and what its settings mean for an upload and for the apply of a preview.
#pragma once

#include <string>

#include "core/base/file.h"
#include "loader/options/options.h"
#include "loader/reports/report.h"

namespace upsert {

class ServedJob {
 public:
  /// Throws a Failure for whatever would fail every request.
  explicit ServedJob(Job job);

  const RunOptions& options() const { return job_.run; }
  /// Each has a name of its own.
  const std::vector<LoadOptions>& loads() const { return job_.loads; }

  /// Loads `upload`, whose name serves only for its format and for messages. Given a `preview`, it is a dry run that
  /// writes its changes there. Rejects go to a file of the run's own, named after its `id`.
  Report load(const LoadOptions& load, const File& upload, const File* preview, const std::string& id) const;

  /// Carries out a `preview`, and leaves the log row and the changes file that its load would have left.
  Report apply(const File& preview) const;

 private:
  Job job_;
};

}  // namespace upsert
