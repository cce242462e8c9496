#include "tests/support/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <thread>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "tests/support/scratch.h"

namespace upsert::test {
namespace {

using namespace std::chrono_literals;

constexpr int kCannotStart = 127;

/// The user that servers run as, or null if that is the test's own.
const passwd* server_user() {
  if (::geteuid() != 0) return nullptr;
  const passwd* user = ::getpwnam("postgres");
  if (user == nullptr) throw std::runtime_error("root needs the user \"postgres\" to run a server");
  return user;
}

std::vector<std::string> child_environment(const Environment& added) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::string name = text.substr(0, text.find('='));
    const bool misleads =
        name.starts_with("PG") || name.starts_with("MYSQL_") || name.starts_with("UPSERT_") || name == "NO_COLOR";
    if (!misleads && !added.contains(name)) entries.push_back(text);
  }
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

std::array<int, 2> open_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("create a pipe");
  return ends;
}

File open_terminal() {
  const int master = ::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
  if (master < 0 || ::unlockpt(master) != 0) throw_errno("open a terminal");
  return {master, "the terminal"};
}

/// Appends what `file` holds from its position on. A terminal reports its end as an error, which is why not File::read.
void drain(const File& file, std::string& text) {
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = ::read(file.descriptor(), buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), static_cast<std::size_t>(count));
  }
}

/// Runs between fork and exec, where other threads' locks may be held, so it must not allocate.
bool prepare_child(const Launch& launch, const passwd* user) {
  if (::setsid() < 0 || (!launch.folder.empty() && ::chdir(launch.folder.c_str()) != 0)) return false;
  if (user != nullptr && (::setgid(user->pw_gid) != 0 || ::setuid(user->pw_uid) != 0)) return false;
  if (launch.file_size_limit) {
    const rlimit limit{.rlim_cur = *launch.file_size_limit, .rlim_max = *launch.file_size_limit};
    std::signal(SIGXFSZ, SIG_IGN);  // A full disk sends no signal.
    if (::setrlimit(RLIMIT_FSIZE, &limit) != 0) return false;
  }
  for (const int number : {SIGPIPE, SIGINT, SIGQUIT}) std::signal(number, SIG_DFL);
  // PostgreSQL takes its own children along on SIGQUIT. The request must follow setuid, which would clear it.
  return ::prctl(PR_SET_PDEATHSIG, launch.as_server ? SIGQUIT : SIGKILL) == 0;
}

}  // namespace

Process::Process(Arguments command, const Launch& launch)
    : on_terminal_(launch.on_terminal),
      out_(on_terminal_ ? open_terminal() : File::temporary()),
      err_(File::temporary()) {
  std::signal(SIGPIPE, SIG_IGN);
  std::vector<std::string> environment = child_environment(launch.environment);
  const std::vector<char*> argv = null_terminated(command);
  const std::vector<char*> envp = null_terminated(environment);
  const passwd* user = launch.as_server ? server_user() : nullptr;
  const char* terminal = on_terminal_ ? ::ptsname(out_.descriptor()) : nullptr;

  const std::array<int, 2> pipe = open_pipe();
  input_.emplace(pipe[1], "the child's input");
  const std::array<int, 2> until_exec = open_pipe();
  pid_ = ::fork();
  if (pid_ == 0) {
    ::dup2(pipe[0], STDIN_FILENO);
    ::dup2(terminal != nullptr ? ::open(terminal, O_RDWR | O_NOCTTY | O_CLOEXEC) : out_.descriptor(), STDOUT_FILENO);
    ::dup2(terminal != nullptr ? STDOUT_FILENO : err_.descriptor(), STDERR_FILENO);
    if (prepare_child(launch, user)) ::execvpe(argv[0], argv.data(), envp.data());
    ::_exit(kCannotStart);
  }
  ::close(pipe[0]);
  ::close(until_exec[1]);
  const File exec_done(until_exec[0], "a pipe");
  if (pid_ < 0) throw_errno("start " + command.front());
  // Until its exec closes this pipe, the child is a copy of the test, with the test's memory and process group.
  std::array<char, 1> nothing{};
  exec_done.read(nothing);

  write(launch.input);
  if (!launch.keep_input_open) close_input();
}

Process::~Process() {
  if (reaped_) return;
  signal(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

bool Process::running() const {
  siginfo_t ended{};
  return !reaped_ && ::waitid(P_PID, static_cast<id_t>(pid_), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         ended.si_pid == 0;
}

std::vector<pid_t> Process::descendants() const {
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::string name = entry.path().filename();
    if (!is_digit(name.front())) continue;
    const pid_t pid = std::stoi(name);
    if (pid == pid_ || ::getsid(pid) != pid_) continue;
    const std::string status = read_file(entry.path() / "stat");
    const bool is_zombie = status.find(") Z ") != std::string::npos;
    if (!status.empty() && !is_zombie) found.push_back(pid);
  }
  return found;
}

void Process::write(std::string_view input) {
  try {
    if (input_) input_->write(input);
  } catch (const Failure&) {
    close_input();  // The child has stopped reading. Its exit status tells why.
  }
}

void Process::signal(int number) const {
  if (!reaped_) ::kill(pid_, number);
}

Finished Process::wait() {
  close_input();
  Finished finished;
  int status = 0;
  wait_until("the end of a child process", [&] {
    if (on_terminal_) drain(out_, finished.out);
    return ::waitpid(pid_, &status, WNOHANG) == pid_;
  });
  reaped_ = true;
  finished.exit = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  for (const File* file : {&out_, &err_}) ::lseek(file->descriptor(), 0, SEEK_SET);
  drain(out_, finished.out);
  drain(err_, finished.err);
  return finished;
}

std::string run_program(const Arguments& command, const Launch& launch) {
  const Finished finished = Process(command, launch).wait();
  if (finished.exit == 0) return finished.out;
  throw std::runtime_error(fmt::format("{} ended with {}: {}", command.front(), finished.exit, finished.err));
}

void give_to_server(const std::string& folder) {
  const passwd* user = server_user();
  if (user != nullptr && ::chown(folder.c_str(), user->pw_uid, user->pw_gid) != 0) throw_errno("hand over " + folder);
}

void wait_until(std::string_view what, const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + 90s;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error(fmt::format("gave up on {}", what));
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace upsert::test
