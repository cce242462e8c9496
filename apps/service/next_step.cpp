#include "apps/service/next_step.h"

#include <algorithm>
#include <optional>

namespace upsert {
namespace {

constexpr std::string_view kOutdated = "outdated";

bool follows(const KeptRun& later, const KeptRun& run) { return later.label.follows(run.label.id); }

/// The run that has applied or undone `run`, or may have. Null if there is none.
const KeptRun* successor_of(const KeptRun& run, const RunStore& store) {
  const auto found = std::ranges::find_if(store.runs(), [&](const KeptRun& later) {
    const bool skipped_all = later.is_idle && !later.skipped.empty();
    return follows(later, run) && later.may_have_committed() && !skipped_all;
  });
  return found == store.runs().end() ? nullptr : &*found;
}

struct Obstacle {
  std::string_view state;  ///< Empty if it leaves the run's state as it is.
  std::string why;
};

Obstacle obstacle_from(const KeptRun& successor, bool is_preview) {
  if (successor.status == Status::Unknown)
    return {"unknown", is_preview ? "it may have been committed" : "it may have been undone"};
  if (is_preview) return {"applied", "it has been committed"};
  if (successor.skipped.empty()) return {"undone", "it has been undone"};
  return {"partly undone", "it has been undone, but for the rows that had changed since"};
}

std::optional<Obstacle> obstacle_to(const KeptRun& run, const RunStore& store, const ServedJob& job) {
  const bool is_preview = run.status == Status::DryRun;
  if (const KeptRun* successor = successor_of(run, store)) return obstacle_from(*successor, is_preview);
  if (run.is_discarded) return Obstacle{"discarded", "it was discarded"};
  const std::string_view expired = is_preview ? "expired" : "";
  if (job.find_load_for(run.label) == nullptr) return Obstacle{expired, "the service now has another job or database"};
  if (!is_preview && !run.label.undoes.empty()) return Obstacle{"", "it is an undo"};
  if (!store.has_files(run)) return Obstacle{expired, "there was no room to keep its changes (`max-previews`)"_msg};
  if (!is_preview && !run.is_reversible) return Obstacle{"", "not all that it changed was recorded"};
  if (!is_preview) return std::nullopt;
  if (!run.label.undoes.empty()) {
    const KeptRun* commit = store.find(run.label.undoes);
    if (commit == nullptr || obstacle_to(*commit, store, job))
      return Obstacle{expired, "its commit can no longer be undone"};
  }
  if (commits_since(run, store).empty()) return std::nullopt;
  return Obstacle{kOutdated, "something else has been committed to its table since"};
}

}  // namespace

NextStep next_step_of(const KeptRun& run, const RunStore& store, const ServedJob& job) {
  NextStep next{.state = name_of(run.status)};
  if (run.status != Status::DryRun && run.status != Status::Committed) return next;
  const auto follower = std::ranges::find_if(store.runs(), [&](const KeptRun& later) { return follows(later, run); });
  if (follower != store.runs().end()) next.followed_by = follower->label.id;

  if (const std::optional<Obstacle> obstacle = obstacle_to(run, store, job)) {
    next.why_none = obstacle->why;
    if (!obstacle->state.empty()) next.state = obstacle->state;
  } else if (run.status == Status::Committed) {
    next.action = NextStep::Action::Undo;
  } else {
    next.action = NextStep::Action::Apply;
    next.state = run.is_idle ? "nothing to do" : "waiting";
    // A client may still try again, since whoever edited the rows may put them back.
    for (const ErrorKind refusal : {ErrorKind::Guard, ErrorKind::BadFile}) {
      if (follower != store.runs().end() && follower->exit == exit_status(refusal)) next.state = kOutdated;
    }
  }
  next.is_outdated = next.state == kOutdated;
  return next;
}

std::vector<const KeptRun*> commits_since(const KeptRun& run, const RunStore& store) {
  std::vector<const KeptRun*> commits;
  for (const KeptRun& other : store.runs()) {
    if (other.label.sequence > run.label.sequence && other.may_have_committed() && !other.is_idle &&
        other.label.table == run.label.table && other.label.target.may_overlap(run.label.target))
      commits.push_back(&other);
  }
  return commits;
}

}  // namespace upsert
