#include "loader/merge/slice_queue.h"

#include <algorithm>

namespace upsert {

SliceQueue::SliceQueue(Pool& pool, const Plan& plan)
    : pool_(&pool), plan_(&plan), workers_(std::make_shared<std::vector<WorkerState>>(pool.size())) {}

// A worker gets its next slice before it has finished the last, so that it never waits for the coordinator. It gets
// none while it reads the table, which may take long.
std::size_t SliceQueue::choose_worker() {
  constexpr std::size_t kMostQueued = 2;
  std::size_t chosen = 0;
  pool_->wait_until([&] {
    std::size_t fewest = kMostQueued;
    for (std::size_t worker = pool_->size(); worker-- > 0;) {
      const std::size_t queued = (*workers_)[worker].unanswered;
      if (queued >= fewest || pool_->unanswered(worker) > queued) continue;
      fewest = queued;
      chosen = worker;
    }
    return fewest < kMostQueued;
  });
  return chosen;
}

void SliceQueue::send(SplitSlice request, const File& file, std::function<void(const SliceNotes&)> then) {
  const std::size_t worker = choose_worker();
  WorkerState& state = (*workers_)[worker];
  is_used_ = true;
  if (!std::exchange(state.has_started, true)) {
    ++state.unanswered;
    pool_->start(worker, StartSplit{*plan_}, [workers = workers_, worker](Done) { --(*workers)[worker].unanswered; });
  }
  ++state.unanswered;
  const auto take = [workers = workers_, worker, then = std::move(then)](const SliceNotes& notes) {
    --(*workers)[worker].unanswered;
    then(notes);
  };
  pool_->start(worker, std::move(request), take, &file);
}

void SliceQueue::drain() {
  pool_->wait_until([&] { return std::ranges::none_of(*workers_, &WorkerState::unanswered); });
}

void SliceQueue::finish(Split& split) {
  for (std::size_t worker = 0; worker < pool_->size(); ++worker) {
    WorkerState& state = (*workers_)[worker];
    if (!std::exchange(state.has_started, false)) continue;
    ++state.unanswered;
    pool_->start(worker, FinishSplit{}, [&split, &state](const Split& share) {
      --state.unanswered;
      split.add(share);
    });
  }
  drain();
}

}  // namespace upsert
