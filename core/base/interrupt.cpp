#include "core/base/interrupt.h"

#include <sys/signalfd.h>
#include <sys/time.h>

#include <algorithm>
#include <cmath>
#include <csignal>

#include "core/base/problem.h"

namespace upsert {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGALRM);
  return signals;
}

}  // namespace

void defer_interrupts() {
  sigset_t signals = stop_signals();
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void set_deadline(double seconds) {
  const long micros = std::max(std::lround(seconds * 1e6), 1L);  // Zero would turn the timer off.
  const itimerval timer{.it_value = {micros / 1'000'000, micros % 1'000'000}};
  if (::setitimer(ITIMER_REAL, &timer, nullptr) != 0) throw_errno("set the deadline");
}

void throw_if_interrupted() {
  sigset_t pending;
  sigpending(&pending);
  if (sigismember(&pending, SIGINT) == 1) throw Failure(Exit::Interrupted, "interrupted by SIGINT");
  if (sigismember(&pending, SIGTERM) == 1) throw Failure(Exit::Terminated, "stopped by SIGTERM");
  if (sigismember(&pending, SIGALRM) == 1) {
    throw Failure(Exit::NotReady, "the run has passed its deadline", "try again later, or raise --deadline");
  }
}

File interrupt_descriptor() {
  const sigset_t signals = stop_signals();
  const int descriptor = ::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  if (descriptor < 0) throw_errno("watch for signals");
  return {descriptor, "the signal watch"};
}

}  // namespace upsert
