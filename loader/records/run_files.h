// The files that a run writes beside the database: its rejects, its changes and its HTML report.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "loader/records/changes_writer.h"
#include "sources/output_file.h"

namespace upsert {

class RunFiles {
 public:
  /// The arguments must outlive this object.
  RunFiles(const RunOptions& options, const Context& context) : options_(&options), context_(&context) {}

  /// Checks, before any work is done, that each file can be made and is none of those that the run `reads`.
  void check_paths(std::span<const std::string> reads, std::span<const std::string> rejects);

  /// Forgets what an earlier attempt at the run has recorded.
  void start_afresh();

  /// Gives a finished merge's report a preview of what was written, if one is wanted.
  void preview(const Merge& merge) const;
  /// Adds a finished load to the changes file. The objects that `load` points to must live until `publish_changes`.
  void record(RecordedLoad load) { recorded_.push_back(std::move(load)); }
  /// Gives the client the changes of all loads. Call it before anything can refuse them.
  void share_changes(Transaction& transaction) const { upsert::share_changes(transaction, recorded_); }
  /// Opens a rejects file, which replaces `path` at `publish_rejects`. This object owns the file.
  const File& add_rejects(const std::string& path);

  /// Both functions put the recorded files on disk. Call them before the commit, so that no commit lacks its records.
  void publish_changes(Transaction& transaction);
  void publish_rejects();

  /// Call it after the run. It removes a failed run's changes file, and writes the HTML report. An error here only adds
  /// a notice, since the run's outcome stands.
  Report close(Report report);

 private:
  std::string new_changes_path(const Report& report, int attempt) const;
  void withdraw_changes();

  const RunOptions* options_;
  const Context* context_;
  bool paths_are_sound_ = false;
  std::deque<OutputFile> rejects_;
  std::vector<RecordedLoad> recorded_;
  std::string published_changes_;
};

}  // namespace upsert
