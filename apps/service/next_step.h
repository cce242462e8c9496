// What can still be done with a kept run. It follows from the runs that came after it, so nothing but a run's own
// record has to be saved to keep a preview from being committed twice.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "apps/service/run_store.h"
#include "apps/service/served_job.h"

namespace upsert {

struct NextStep {
  enum class Action : std::uint8_t { None, Apply, Undo };

  Action action = Action::None;
  /// What has become of the run, in a word or two. docs/service.md lists them.
  std::string_view state;
  std::string why_none;  ///< For a preview or a commit. It names options by their marks.
  /// The service has written the preview's table since, or has tried to apply it and been refused.
  bool is_outdated = false;
  std::string followed_by;  ///< The id of the latest run that tried to apply this run, or to undo it for real.
};

/// `run` must be one of `store`'s.
NextStep next_step_of(const KeptRun& run, const RunStore& store, const ServedJob& job);

/// The runs that may have changed rows of `run`'s table and scope since it, newest first.
std::vector<const KeptRun*> commits_since(const KeptRun& run, const RunStore& store);

}  // namespace upsert
