#include "formats/parquet/helper_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <utility>
#include <vector>

#include "core/base/interrupt.h"
#include "core/base/problem.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

constexpr int kPipeBytes = 1 << 20;  // Lets the helper decode the next frames while this one is loaded.

/// Starts `program` with `files` as its descriptors from 0 on, of which a null one is inherited, and with no others.
pid_t spawn_helper(std::string program, std::string command, std::span<const File* const> files) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &actions, &posix_spawn_file_actions_destroy);
  const int count = static_cast<int>(files.size());
  std::vector<File> copies;  // Above the numbers being assigned, so that none is overwritten before its turn.
  for (int target = 0; target < count; ++target) {
    const File* file = files[static_cast<std::size_t>(target)];
    if (file == nullptr) continue;
    const int copy = ::fcntl(file->descriptor(), F_DUPFD_CLOEXEC, count);
    if (copy < 0) throw_errno("start " + program);
    copies.emplace_back(copy, file->name());
    posix_spawn_file_actions_adddup2(&actions, copy, target);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, count);

  std::string version(parquet_protocol::kVersion);
  const std::array<char*, 4> arguments{program.data(), command.data(), version.data(), nullptr};
  pid_t pid = 0;
  errno = ::posix_spawn(&pid, program.c_str(), &actions, nullptr, arguments.data(), environ);
  if (errno != 0) throw_errno("start " + program);
  return pid;
}

}  // namespace

std::string find_parquet_helper() {
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const char* place : {"upsert-parquet", "../libexec/upsert/upsert-parquet"}) {
    if (std::filesystem::exists(folder / place, ignored)) return folder / place;
  }
  throw Failure(Exit::Setup, "Parquet needs the helper upsert-parquet, which is not installed",
                "install Apache Arrow's libparquet, or run scripts/install-arrow, and build again; see docs/files.md");
}

HelperProcess::HelperProcess(const File& input, const File* output)
    : parquet_(output != nullptr ? *output : input), interrupts_(interrupt_descriptor()) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("make a pipe");
  answers_.emplace(ends[0], "the answers of upsert-parquet");
  const File helpers_end(ends[1], "a pipe");
  ::fcntl(ends[0], F_SETPIPE_SZ, kPipeBytes);
  std::vector<const File*> files{&input, &helpers_end, nullptr};
  if (output != nullptr) files.push_back(output);
  pid_ = spawn_helper(find_parquet_helper(), output != nullptr ? "write" : "read", files);
}

HelperProcess::~HelperProcess() { stop(); }

parquet_protocol::Frame HelperProcess::receive(Bytes& payload) {
  using parquet_protocol::Frame;
  std::array<pollfd, 2> awaited{{{answers_->descriptor(), POLLIN}, {interrupts_.descriptor(), POLLIN}}};
  ::poll(awaited.data(), awaited.size(), -1);
  throw_if_interrupted();
  const std::optional<Frame> frame = parquet_protocol::receive(*answers_, payload);
  if (!frame) {
    const int status = stop();
    const std::string end = WIFSIGNALED(status) ? fmt::format("was killed by signal {}", WTERMSIG(status))
                                                : fmt::format("exited with status {}", WEXITSTATUS(status));
    throw Failure(Exit::Failed, fmt::format("upsert-parquet {} while at work on {}", end, parquet_.name()));
  }
  if (frame == Frame::Refusal) refuse(parquet_, 0, std::string(payload.view()));
  if (frame == Frame::Fault) throw Failure(Exit::Failed, fmt::format("{}: {}", parquet_.name(), payload.view()));
  return *frame;
}

int HelperProcess::stop() {
  int status = 0;
  if (pid_ == 0) return status;
  ::kill(pid_, SIGKILL);
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return status;
}

}  // namespace upsert
