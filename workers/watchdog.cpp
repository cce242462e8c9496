#include "workers/watchdog.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

namespace upsert {

Watchdog::Watchdog(const File& channel, std::function<bool()> abandon)
    : channel_(channel.descriptor()), abandon_(std::move(abandon)), thread_(&Watchdog::watch, this) {}

Watchdog::~Watchdog() {
  end_work();
  ::shutdown(channel_, SHUT_RD);
  thread_.join();
}

bool Watchdog::start_work() {
  const std::scoped_lock lock(mutex_);
  working_ = !closed_;
  return working_;
}

void Watchdog::end_work() {
  const std::scoped_lock lock(mutex_);
  working_ = false;
  work_ended_.notify_one();
}

void Watchdog::watch() {
  constexpr unsigned kGraceSeconds = 5;
  constexpr int kMillisecondsBetweenChecks = 500;
  pollfd hang_up{.fd = channel_, .events = POLLRDHUP};
  while (::poll(&hang_up, 1, kMillisecondsBetweenChecks) <= 0) {
    // A fork of the library's host keeps the channel open when the host dies.
    if (::getppid() != coordinator_) ::shutdown(channel_, SHUT_RDWR);
  }
  std::unique_lock lock(mutex_);
  closed_ = true;
  if (!working_) return;
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &alarm, nullptr);
  ::alarm(kGraceSeconds);  // Its default action ends the process, even if `abandon_` hangs on a silent network.
  // Repeated, because a cancellation that arrives between two statements is lost.
  while (working_) {
    if (!abandon_()) ::_exit(1);
    work_ended_.wait_for(lock, std::chrono::milliseconds(100));
  }
  ::alarm(0);
}

}  // namespace upsert
