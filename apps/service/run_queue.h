// The service's bounded queue. Runs execute one at a time, and are then added to the history and the metrics.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "apps/service/child_run.h"
#include "apps/service/history.h"
#include "apps/service/http_server.h"
#include "apps/service/metrics.h"
#include "apps/service/served_job.h"

namespace upsert {

struct QueueSettings {
  std::size_t places = 32;
  std::uint64_t preview_bytes = std::uint64_t{4} << 30U;
};

/// A request holds a place in the queue from the arrival of its head until its response, so the number of places also
/// bounds the uploads in temporary files. Runs start in the order in which their uploads finish.
class RunQueue {
 public:
  /// `job` and `server` must outlive the queue, and the queue must outlive the tasks that it returns.
  RunQueue(const ServedJob& job, const QueueSettings& settings, HttpServer& server);

  /// Both functions throw an HttpError if the queue is full. `admit_apply` also throws if the preview is not kept.
  std::unique_ptr<HttpTask> admit_load(const LoadOptions& load, const std::string& file_name, bool dry_run);
  std::unique_ptr<HttpTask> admit_apply(const std::string& preview_id);

  /// Answers the waiting requests with status 503, and asks the run in progress to roll back.
  void stop();

  const History& history() const { return history_; }
  std::string metrics_text() const { return metrics_.text(places_taken_); }

 private:
  struct QueuedRun {
    RunLabel label;
    const LoadOptions* load = nullptr;  ///< Null in an apply.
    std::optional<File> upload;
    std::optional<File> preview;  ///< Where a dry run writes its changes.
    HttpReply reply;
  };
  class Ticket;

  void check_for_place();
  const History::KeptPreview& preview_to_apply(const std::string& id) const;
  void start_next();
  void start(QueuedRun& run);
  void listen_to_child();
  RunResult result_of_child(const QueuedRun& run);
  void conclude(QueuedRun run, RunResult result);

  const ServedJob* job_;
  std::size_t places_;
  HttpServer* server_;
  History history_;
  Metrics metrics_;
  std::size_t places_taken_ = 0;
  std::deque<QueuedRun> runs_;  ///< While `child_` is set, the first entry is the run in progress.
  std::optional<ChildRun> child_;
  Report::Clock::time_point child_started_;
};

/// Random bytes in hexadecimal, good enough for a secret.
std::string random_hex(std::size_t bytes);

}  // namespace upsert
