// A run in a process of its own, so that neither its crash nor its memory stays with the service.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "apps/service/run_result.h"
#include "core/base/file.h"

namespace upsert {

/// The child is a fork that goes on without exec. It therefore has the job, and its password, without a command line.
/// Only a process that has no other thread may make one.
class ChildRun {
 public:
  /// The child calls `work` with no descriptors but `kept` and the standard ones. It gets SIGTERM if its parent dies.
  ChildRun(const std::function<RunResult()>& work, std::vector<int> kept);
  ChildRun(const ChildRun&) = delete;
  ChildRun& operator=(const ChildRun&) = delete;
  /// Stops the child if it still runs, and waits for it.
  ~ChildRun();

  /// Whenever this can be read, call `read`.
  const File& channel() const { return *channel_; }
  /// Returns false once the child has no more to say.
  bool read();
  /// After that. Throws a Failure with Exit::Unknown if the child ended without a result.
  RunResult result();

  /// Asks it to roll back, unless it is already committing.
  void stop() const;

 private:
  int wait();

  std::optional<File> channel_;
  pid_t pid_ = 0;
  std::string received_;
};

}  // namespace upsert
