#include "library/host.h"

#include <sys/eventfd.h>

#include <utility>

#include "core/base/installation.h"
#include "core/base/problem.h"

namespace upsert {
namespace {

File make_stop_event() {
  const int descriptor = ::eventfd(0, EFD_CLOEXEC);
  if (descriptor < 0) throw_errno("watch for a request to stop");
  return {descriptor, "the request to stop"};
}

}  // namespace

std::string find_worker_executable() {
  if (std::optional<std::string> path = find_installed({"upsert", "../bin/upsert"})) return std::move(*path);
  throw setup_error("bad-installation"_code,
                    "the library cannot find the upsert executable, which it needs for its workers",
                    "install both together, so that bin/upsert lies beside lib/libupsert.so");
}

WriteSignalsAsErrors::WriteSignalsAsErrors() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  sigemptyset(&newly_blocked_);
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (sigismember(&blocked, signal) == 0) sigaddset(&newly_blocked_, signal);
  }
  pthread_sigmask(SIG_BLOCK, &newly_blocked_, nullptr);
}

WriteSignalsAsErrors::~WriteSignalsAsErrors() {
  const timespec no_wait{};
  while (::sigtimedwait(&newly_blocked_, nullptr, &no_wait) > 0) {  // A failed write has left its signal pending.
  }
  pthread_sigmask(SIG_UNBLOCK, &newly_blocked_, nullptr);
}

StopWatcher::StopWatcher(const std::stop_token& stop)
    : event_(make_stop_event()), callback_(stop, [this] { ::eventfd_write(event_.descriptor(), 1); }) {}

Cancellation StopWatcher::cancellation() const {
  Cancellation cancellation;
  cancellation.add(event_.duplicate(event_.name()),
                   {ErrorKind::Interrupted, "interrupted"_code, "the run was cancelled"});
  return cancellation;
}

}  // namespace upsert
