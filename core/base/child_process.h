// The one way in which this program starts another process.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/file.h"

namespace upsert {

/// A child starts with SIGINT and SIGTERM blocked, so that a signal to the whole process group leaves the parent to
/// decide how the child ends. So is SIGHUP and its like, if the parent handles it. SIGPIPE and SIGXFSZ are blocked too,
/// which turns them into errors of the write.
class ChildProcess {
 public:
  /// `descriptors[i]` becomes the child's descriptor `i`, and the child gets no others. Throws a Failure if `program`
  /// cannot be started.
  ChildProcess(const std::string& program, std::vector<std::string> arguments, std::span<const int> descriptors);

  /// The same with a copy of this process, which calls `main` and exits with its result. That spares loading the
  /// program's libraries again. This process must have only one thread.
  ChildProcess(int (*main)(), std::span<const int> descriptors);

  ChildProcess(ChildProcess&& other) noexcept : pid_(other.pid_), ending_(std::exchange(other.ending_, Ending{})) {}
  ChildProcess& operator=(ChildProcess&&) = delete;
  /// Kills the child, unless it has been waited for.
  ~ChildProcess();

  pid_t pid() const { return pid_; }

  /// Does nothing once the child has been waited for.
  void send_signal(int signal) const;

  struct Ending {
    int signal = 0;  ///< 0 if the child exited by itself.
    int status = 0;
    /// False if the host took the ending away, by ignoring SIGCHLD or by waiting for all children. That is a failure.
    bool is_known = true;

    bool is_clean() const { return is_known && signal == 0 && status == 0; }
    /// `was killed by SIGKILL`, or `ended with status 1`.
    std::string describe() const;
  };
  /// Waits for the child to end. Later calls give the same result.
  Ending wait();

 private:
  pid_t pid_ = 0;
  std::optional<Ending> ending_;
};

/// Both ends of a two-way channel, for a parent and its child. Messages call it `name`.
std::pair<File, File> make_channel(const std::string& name);

}  // namespace upsert
