// Work in a process of its own, so that neither its time, its memory nor its crash stays with the service.
#pragma once

#include <functional>
#include <string>

#include "apps/service/http_server.h"
#include "apps/service/listing_output.h"
#include "apps/service/served_run.h"
#include "core/base/child_process.h"

namespace upsert {

/// When this is the executable's only argument, `main` calls `serve_one_run`.
inline constexpr const char* kServedRunArgument = "--served-run";

struct ListRequest {
  List list = List::Changes;
  RowChoice choice;
  ListFormat format = ListFormat::Json;
};

/// The request travels over a socket, so that the database's password is on no command line and in no file. The child
/// is stopped if the service dies.
class ChildRun {
 public:
  /// The child calls `carry_out`, and holds the lock of `state` until it ends.
  ChildRun(const RunRequest& request, const RunInputs& inputs, const RunOutputs& outputs,
           const std::optional<StateFolder>& state);
  /// The child writes rows of a run's `files` into `out`.
  ChildRun(const ListRequest& request, const RunOutputs& files, const File& out);
  ChildRun(const ChildRun&) = delete;
  ChildRun& operator=(const ChildRun&) = delete;
  /// Stops the child if it still runs, and waits for it.
  ~ChildRun();

  /// Makes the event loop call `then` once the child has ended. This object must live until then.
  void when_ended(HttpServer& server, std::function<void()> then);

  // Call one of these two after the end. They throw a Failure if the child ended without a result.
  RunResult run_result();
  /// Why the rows could not be written. Empty if they were.
  std::string list_error();

  /// A run rolls back, unless it is already committing.
  void stop() const { process_->send_signal(stop_signal_); }

 private:
  void start(const std::string& orders, const std::vector<const File*>& files);
  const std::string& answer();

  int stop_signal_;
  std::optional<File> channel_;
  std::optional<ChildProcess> process_;
  std::string received_;
};

/// The child's main function: reads one request, carries it out and sends the result. Returns the exit status.
int serve_one_run();

}  // namespace upsert
