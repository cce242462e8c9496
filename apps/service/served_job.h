// A job whose loads the service offers one by one.
#pragma once

#include <string>

#include "apps/service/run_result.h"
#include "loader/options/options.h"

namespace upsert {

class ServedJob {
 public:
  /// Up to `parallel` runs may be under way at once. Throws a Failure if the job has a mistake that would fail every
  /// request.
  ServedJob(Job job, std::size_t parallel);

  /// The options of each run, with its share of the memory.
  const RunOptions& options() const { return job_.run; }
  std::size_t parallel() const { return parallel_; }
  /// As a report names it.
  const std::string& database_name() const { return database_name_; }

  /// Each load has a unique name, which defaults to its table's name.
  const std::vector<LoadOptions>& loads() const { return job_.loads; }
  /// Null for an unknown name.
  const LoadOptions* find_load(std::string_view name) const;
  /// The load by which the job still offers the table of an earlier run. Null if there is none, or if the database is
  /// plainly another. Only a connection can tell that for certain.
  const LoadOptions* find_load_for(const RunLabel& earlier) const;

 private:
  void share_memory();

  Job job_;
  std::size_t parallel_;
  std::string database_name_;
  std::string database_file_;  ///< Its real path. Empty for a server.
};

/// A label with all that `load` tells of its runs.
RunLabel label_for(const LoadOptions& load);

}  // namespace upsert
