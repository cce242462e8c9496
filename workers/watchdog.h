// Notices that the coordinator has hung up or died while the worker is busy with a request.
#pragma once

#include <unistd.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "core/base/file.h"

namespace upsert {

class Watchdog {
 public:
  /// If `channel` closes during work, calls `abandon` repeatedly on another thread until the work ends. The process
  /// exits at once if `abandon` returns false, and after a few seconds if the work still has not ended.
  Watchdog(const File& channel, std::function<bool()> abandon);
  ~Watchdog();

  /// Returns false if the channel has closed, and nothing more should be started.
  bool start_work();
  void end_work();

 private:
  void watch();

  int channel_;
  pid_t coordinator_ = ::getppid();
  std::function<bool()> abandon_;
  std::mutex mutex_;
  std::condition_variable work_ended_;
  bool working_ = false;
  bool closed_ = false;
  std::thread thread_;
};

}  // namespace upsert
