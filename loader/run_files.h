// The files that a run writes beside the database: its rejects, its changes and its HTML report.
#pragma once

#include <deque>
#include <span>
#include <string>

#include "loader/merge.h"
#include "loader/output_file.h"

namespace upsert {

class RunFiles {
 public:
  /// Checks, before any work is done, that each file can be made and is none of those that the run `reads`.
  RunFiles(const RunOptions& options, std::span<const std::string> reads, std::span<const std::string> rejects);

  /// Forgets what an earlier attempt at the run has recorded.
  void start_afresh();

  /// Takes note of what a finished merge has written, and gives `report` its preview if one is wanted.
  void record(Transaction& transaction, const Merge& merge, LoadReport& report);
  const File& add_rejects(const std::string& path);

  /// Puts what has been recorded on disk. It comes before the commit, so that no commit is without its records.
  void publish(Report& report);

  /// After the run has ended. Whatever goes wrong here is only a notice, since the run's outcome stands.
  void close(Report& report);

 private:
  const RunOptions* options_;
  std::deque<OutputFile> rejects_;
};

}  // namespace upsert
