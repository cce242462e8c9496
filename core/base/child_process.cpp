#include "core/base/child_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <map>

#include "core/base/cancellation.h"
#include "core/base/problem.h"

namespace upsert {
namespace {

sigset_t blocked_in_children() {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) sigaddset(&blocked, signal);
  for (const int signal : {SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    struct sigaction action{};
    if (::sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_DFL) sigaddset(&blocked, signal);
  }
  return blocked;
}

/// The steps that leave a child with only the given descriptors, numbered from 0.
struct DescriptorSteps {
  explicit DescriptorSteps(std::span<const int> descriptors) {
    const int count = static_cast<int>(descriptors.size());
    for (int source : descriptors) {
      // An earlier dup2 will have overwritten a lower number, and glibc 2.28 leaves an equal one to be closed by exec.
      if (source <= std::ssize(sources)) {
        source = copies.emplace_back(::fcntl(source, F_DUPFD_CLOEXEC, count), "a child's file").descriptor();
        if (source < 0) throw_errno("pass a file to a child process");
      }
      sources.push_back(source);
    }
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {  // glibc 2.28 has no closefrom.
      if (const int open = std::stoi(entry.path().filename()); open >= count) to_close.push_back(open);
    }
  }

  std::vector<int> sources;  ///< Each is duplicated to its index, in order.
  std::vector<int> to_close;
  std::vector<File> copies;
};

/// An exception must not reach the frames that the child has inherited.
[[noreturn]] void become_child(int (*main)(), const DescriptorSteps& steps) noexcept {
  const sigset_t blocked = blocked_in_children();
  ::pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  for (int target = 0; const int source : steps.sources) ::dup2(source, target++);
  for (const int open : steps.to_close) ::close(open);
  const CancellationScope never({});  // The parent's triggers have just been closed.
  ::_exit(main());
}

/// What posix_spawn is to do between the fork and the exec.
class SpawnSettings {
 public:
  explicit SpawnSettings(const DescriptorSteps& steps) {
    posix_spawn_file_actions_init(&actions_);
    posix_spawnattr_init(&attributes_);
    for (int target = 0; const int source : steps.sources)
      posix_spawn_file_actions_adddup2(&actions_, source, target++);
    for (const int open : steps.to_close) posix_spawn_file_actions_addclose(&actions_, open);
    const sigset_t blocked = blocked_in_children();
    posix_spawnattr_setsigmask(&attributes_, &blocked);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  pid_t spawn(const std::string& program, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), program);
    std::vector<char*> pointers(arguments.size() + 1);
    std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
    pid_t pid = 0;
    errno = ::posix_spawn(&pid, program.c_str(), &actions_, &attributes_, pointers.data(), environ);
    if (errno != 0) throw_errno("start " + program);
    return pid;
  }

 private:
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

}  // namespace

ChildProcess::ChildProcess(const std::string& program, std::vector<std::string> arguments,
                           std::span<const int> descriptors) {
  const DescriptorSteps steps(descriptors);
  pid_ = SpawnSettings(steps).spawn(program, std::move(arguments));
}

ChildProcess::ChildProcess(int (*main)(), std::span<const int> descriptors) {
  const DescriptorSteps steps(descriptors);
  pid_ = ::fork();
  if (pid_ < 0) throw_errno("start a process");
  if (pid_ == 0) become_child(main, steps);
}

ChildProcess::~ChildProcess() {
  send_signal(SIGKILL);
  wait();
}

void ChildProcess::send_signal(int signal) const {
  if (!ending_) ::kill(pid_, signal);
}

ChildProcess::Ending ChildProcess::wait() {
  while (!ending_) {
    if (int status = 0; ::waitpid(pid_, &status, 0) >= 0) {
      ending_ = WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{.status = WEXITSTATUS(status)};
    } else if (errno != EINTR) {
      ending_ = Ending{.is_known = false};
    }
  }
  return *ending_;
}

std::string ChildProcess::Ending::describe() const {
  if (!is_known) return "ended in an unknown way, because this program ignores SIGCHLD or waits for all its children";
  if (signal == 0) return fmt::format("ended with status {}", status);
  static const std::map<int, std::string> names{{SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
                                                {SIGHUP, "SIGHUP"},   {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},
                                                {SIGKILL, "SIGKILL"}, {SIGQUIT, "SIGQUIT"}, {SIGSEGV, "SIGSEGV"},
                                                {SIGSYS, "SIGSYS"},   {SIGTERM, "SIGTERM"}, {SIGXCPU, "SIGXCPU"}};
  const auto name = names.find(signal);
  return "was killed by " + (name != names.end() ? name->second : fmt::format("signal {}", signal));
}

std::pair<File, File> make_channel(const std::string& name) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("make " + name);
  return {File(ends[0], name), File(ends[1], name)};
}

}  // namespace upsert
