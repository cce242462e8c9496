// The service's bounded queue. A run that has ended is added to the store and the metrics.
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>

#include "apps/service/child_run.h"
#include "apps/service/metrics.h"
#include "apps/service/next_step.h"

namespace upsert {

struct QueueSettings {
  std::size_t places = 32;
  bool keeps_rows = true;  ///< As in a RunRequest.
};

/// A request holds a place in the queue from the arrival of its head until its response, so the number of places also
/// bounds the uploads in temporary files. The runs of one table start one after another, in the order in which their
/// uploads finish. Up to the job's `parallel` runs of different tables are under way at once.
class RunQueue {
 public:
  /// The arguments must outlive the queue, and the queue must outlive the tasks that it returns.
  RunQueue(const ServedJob& job, const QueueSettings& settings, RunStore& store, HttpServer& server);

  // These throw an HttpError if the queue is full, or if the run `id` does not allow it.
  std::unique_ptr<HttpTask> admit_load(const LoadOptions& load, const std::string& file_name, Answers answers,
                                       bool dry_run);
  std::unique_ptr<HttpTask> admit_apply(const std::string& id);
  std::unique_ptr<HttpTask> admit_undo(const std::string& id, bool dry_run, bool skips_conflicts);
  /// Does nothing if the preview is already discarded. Throws an HttpError if it has been applied, or is being applied.
  void discard(const std::string& id);

  /// Answers the waiting requests with status 503, and asks the runs in progress to roll back.
  void stop();

  /// The run's report, with what can be done with it now.
  std::string json_of(const KeptRun& run) const;
  std::string metrics_text() const { return metrics_.text(places_taken_); }

 private:
  struct QueuedRun {
    RunLabel label;
    Answers answers;
    bool skips_conflicts = false;
    std::optional<File> upload;
    HttpReply reply;
    // These are set once the run is under way.
    std::optional<RunOutputs> outputs;
    std::unique_ptr<ChildRun> child;
    Report::Clock::time_point started;
  };
  using QueuedRuns = std::list<QueuedRun>;
  class Ticket;

  std::unique_ptr<HttpTask> admit(QueuedRun run);
  const KeptRun& require(const std::string& id, NextStep::Action action) const;
  bool is_busy_with(const std::string& id) const;
  void start_those_that_can();
  void start(QueuedRuns::iterator run);
  RunResult result_of(QueuedRun& run) const;
  void conclude(QueuedRun run);

  const ServedJob* job_;
  QueueSettings settings_;
  RunStore* store_;
  HttpServer* server_;
  Metrics metrics_;
  std::size_t places_taken_ = 0;
  QueuedRuns runs_;
};

/// Random bytes in hexadecimal, good enough for a secret.
std::string random_hex(std::size_t bytes);

}  // namespace upsert
