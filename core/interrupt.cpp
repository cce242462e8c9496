#include "core/interrupt.h"

#include <sys/signalfd.h>

#include <csignal>

#include "core/problem.h"

namespace upsert {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

void defer_interrupts() {
  sigset_t signals = stop_signals();
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void throw_if_interrupted() {
  sigset_t pending;
  sigpending(&pending);
  if (sigismember(&pending, SIGINT) == 1) throw Failure(Exit::Interrupted, "interrupted by SIGINT");
  if (sigismember(&pending, SIGTERM) == 1) throw Failure(Exit::Terminated, "stopped by SIGTERM");
}

File interrupt_descriptor() {
  const sigset_t signals = stop_signals();
  const int descriptor = ::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  if (descriptor < 0) throw_errno("watch for signals");
  return {descriptor, "the signal watch"};
}

}  // namespace upsert
