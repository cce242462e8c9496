// Measuring how long a connection's writes wait for rows that others have locked.
//
// `lock_timeout` bounds each wait on its own, and one statement may wait for any number of rows. Only another
// connection can see those waits. It is opened once the writes have taken half a second, so a small load has none. If
// it cannot be had, `lock_timeout` is all that bounds them.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "dialects/postgres/login.h"

namespace upsert::postgres {

class LockWatch {
 public:
  /// `on_wait` is called on another thread, with the seconds that the `backend` has spent waiting since the last call.
  LockWatch(std::string url, Server server, std::int64_t backend, std::function<void(double seconds)> on_wait);

  /// Only then is there anything to watch.
  void set_writing(bool is_writing) { is_writing_ = is_writing; }

 private:
  void watch(const std::stop_token& stop);
  /// Returns the seconds that have passed, or 0 if no writes are under way or it is time to stop.
  double pause(const std::stop_token& stop);

  std::string url_;
  Server server_;
  std::int64_t backend_;
  std::function<void(double)> on_wait_;
  std::atomic<bool> is_writing_ = false;
  std::chrono::steady_clock::time_point last_look_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::jthread thread_;  // Last, so that it stops before the rest goes.
};

}  // namespace upsert::postgres
