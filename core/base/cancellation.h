// Stopping a run on request. Cancellation is cooperative: no call is cut short, and a run stops only where it checks.
#pragma once

#include <memory>
#include <vector>

#include "core/base/file.h"
#include "core/base/problem.h"

namespace upsert {

/// The events that cancel a run. Each is a descriptor that becomes readable and stays so, such as a signalfd, a timerfd
/// or an eventfd. With none, the run is never cancelled. Copies share the descriptors.
class Cancellation {
 public:
  /// Once `trigger` is readable, checks throw `reason`. If several triggers are readable, the first one added wins.
  void add(File trigger, Failure reason);
  void add_deadline(double seconds, Failure reason);

  /// Throws if the run is cancelled. It costs a system call.
  void check() const;
  /// Waits until `file` is ready for the poll(2) `events`. Throws if the run is cancelled first.
  void wait_for(const File& file, short events) const;

  /// The triggers' descriptors, for an event loop. The loop should call `check` when one is readable, and must not read
  /// from them.
  std::vector<int> descriptors() const;

 private:
  struct Trigger {
    std::shared_ptr<const File> file;
    Failure reason;
  };

  void poll(int descriptor, short events, int timeout) const;

  std::vector<Trigger> triggers_;
};

/// Makes a cancellation the calling thread's current one for as long as the scope lives. Code deep inside a file reader
/// can then check for it without a parameter on every function above it.
class CancellationScope {
 public:
  explicit CancellationScope(Cancellation cancellation);
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;
  ~CancellationScope();

 private:
  Cancellation outer_;
};

/// The cancellation of this thread's innermost scope. Outside any scope, the result never cancels.
const Cancellation& current_cancellation();

inline void throw_if_cancelled() { current_cancellation().check(); }

}  // namespace upsert
