#include "apps/service/child_run.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <utility>

namespace upsert {
namespace {

/// A child that kept the clients' sockets open would keep them from seeing their connections end.
void close_all_but(const std::vector<int>& kept) {
  std::vector<int> open;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    open.push_back(std::stoi(entry.path().filename()));
  }
  for (const int descriptor : open) {
    if (descriptor > STDERR_FILENO && std::ranges::count(kept, descriptor) == 0) ::close(descriptor);
  }
}

/// It must not return or unwind: the stack above it is a copy of the service's.
[[noreturn]] void be_child(pid_t parent, const std::function<RunResult()>& work, const std::vector<int>& kept,
                           const File& channel) noexcept {
  if (::prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || ::getppid() != parent) ::_exit(1);
  try {
    close_all_but(kept);
    const RunResult result = work();
    close_all_but({channel.descriptor()});  // Freeing a large spool takes a while, and the parent waits for the exit.
    channel.write(result.encode());
  } catch (const std::exception&) {
    ::_exit(1);
  }
  ::_exit(0);
}

}  // namespace

ChildRun::ChildRun(const std::function<RunResult()>& work, std::vector<int> kept) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("make a pipe");
  channel_.emplace(ends[0], "a run's result");
  const File childs_end(ends[1], "a run's result");
  kept.push_back(childs_end.descriptor());
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ < 0) throw_errno("start a process for the run");
  if (pid_ == 0) be_child(parent, work, kept, childs_end);
}

ChildRun::~ChildRun() {
  channel_.reset();
  stop();
  wait();
}

bool ChildRun::read() {
  std::array<char, 64U << 10U> buffer{};
  const ssize_t count = ::read(channel_->descriptor(), buffer.data(), buffer.size());
  if (count > 0) received_.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0;
}

RunResult ChildRun::result() {
  const int status = wait();
  if (status == 0) return RunResult::decode(received_);
  throw Failure(Exit::Unknown,
                WIFSIGNALED(status)
                    ? fmt::format("the run's process was killed by SIG{}", ::sigabbrev_np(WTERMSIG(status)))
                    : fmt::format("the run's process ended with status {}", WEXITSTATUS(status)),
                "the load is wholly there or wholly absent; a preview of the same file tells which");
}

void ChildRun::stop() const {
  if (pid_ > 0) ::kill(pid_, SIGTERM);
}

int ChildRun::wait() {
  int status = 0;
  if (pid_ > 0) ::waitpid(std::exchange(pid_, 0), &status, 0);
  return status;
}

}  // namespace upsert
