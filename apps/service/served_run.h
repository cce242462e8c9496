// One run that a client has asked for: a load, an apply or an undo, or a dry run of one. It runs in a child process.
#pragma once

#include <optional>
#include <string>

#include "apps/service/questions.h"
#include "apps/service/run_store.h"

namespace upsert {

struct RunRequest {
  RunLabel label;
  RunOptions options;
  LoadOptions load;  ///< The job's own.
  Answers answers;
  bool skips_conflicts = false;
  bool keeps_rows = true;            ///< If false, a load that commits at once writes no listing and no changes.
  std::optional<KeptRun> preview;    ///< The dry run that `label.applies` names.
  std::optional<std::string> state;  ///< The state folder.
};

struct RunInputs {
  File file;                    ///< The upload, or the changes to apply or undo.
  std::optional<File> listing;  ///< Of those changes.

  static RunInputs of(RunOutputs earlier) { return {std::move(earlier.changes), std::move(earlier.listing)}; }
};

/// The name in the label serves only for the upload's format and for messages. Rejects go to a file that is named after
/// the run's id. An apply leaves the log row that the load would have left.
///
/// What the state folder says of the run is true at every moment: that it has changed nothing, then that it may have
/// committed, and then how it has ended.
RunResult carry_out(const RunRequest& request, RunInputs inputs, const RunOutputs& outputs);

}  // namespace upsert
