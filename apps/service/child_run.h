// A run in a process of its own, so that neither its crash nor its memory stays with the service.
#pragma once

#include <string>

#include "apps/service/served_job.h"
#include "core/base/child_process.h"

namespace upsert {

/// When this is the executable's only argument, `main` calls `serve_one_run`.
inline constexpr const char* kServedRunArgument = "--served-run";

/// The request travels over a socket, so that the database's password is on no command line and in no file.
class ChildRun {
 public:
  /// `input` and `preview` are as for `carry_out`. The child gets SIGTERM if the service dies.
  ChildRun(const RunRequest& request, const File& input, const File* preview);
  ChildRun(const ChildRun&) = delete;
  ChildRun& operator=(const ChildRun&) = delete;
  /// Stops the child if it still runs, and waits for it.
  ~ChildRun();

  /// The socket to the child. Call `read` whenever it is readable.
  const File& channel() const { return *channel_; }
  /// Returns false once the child has sent all that it will.
  bool read();
  /// Waits for the child to exit. Call it after `read` has returned false. Throws a Failure of kind CommitUnknown if
  /// the child ended without a result.
  RunResult result();

  /// Asks the child to roll back, unless it is already committing.
  void stop() const;

 private:
  std::optional<File> channel_;
  std::optional<ChildProcess> process_;
  std::string received_;
};

/// The child's main function: reads one request, carries it out and sends the result. Returns the exit status.
int serve_one_run();

}  // namespace upsert
