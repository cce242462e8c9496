// A call that runs on a thread of its own, so that Python's thread can come back regularly to handle Ctrl-C.
#pragma once

#include <upsert/upsert.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace upsert {

/// Only the thread that made the object, its owner, may call its methods.
class BackgroundCall {
 public:
  struct Progress {
    std::string table;
    std::string doing;
    std::uint64_t rows = 0;
    std::optional<double> share;
  };

  explicit BackgroundCall(std::string command);

  /// For setting the call up before `start`.
  Call& call() { return call_; }

  /// Whether a run is safe from the host's `chdir`. Some containers forbid what that takes.
  static bool can_keep_folder();

  void start();
  /// Waits for at most `patience`, and returns whether the run has ended. Meanwhile it carries out the run's errands.
  bool wait(std::chrono::milliseconds patience);
  /// Cancels the run, if it has not ended, and waits for its end.
  void stop();

  /// The latest progress, if there has been any since the last call.
  std::optional<Progress> take_progress();
  /// Once the run has ended, however it did.
  const Call::Report& report() const { return report_; }

  /// For the run's own thread: has the owner carry out `errand`, and returns its result. Python's streams may be bound
  /// to the thread that made them, as a sqlite3 cursor is.
  int on_owners_thread(const std::function<int()>& errand);
  /// Any thread may ask the run to stop.
  void request_stop() { stop_.request_stop(); }

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<int()>* errand_ = nullptr;
  int errand_result_ = 0;
  std::optional<Progress> progress_;
  bool has_ended_ = false;
  Call::Report report_;
  std::stop_source stop_;
  Call call_;
  std::jthread thread_;
};

}  // namespace upsert
