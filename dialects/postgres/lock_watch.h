// Measuring how long a connection's writes wait for rows that others have locked.
//
// `lock_timeout` bounds each wait separately, and one statement may wait for any number of rows. Only a second
// connection can see those waits. That connection is opened once the writes have taken half a second, so a small load
// never opens it. If it cannot be opened, only `lock_timeout` bounds the waits.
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

  /// Waits are counted only while `is_writing` is true.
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
  std::jthread thread_;  // Declared last, so that the thread stops before the other members are destroyed.
};

}  // namespace upsert::postgres
