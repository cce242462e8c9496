#include "formats/parquet/helper_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>
#include <vector>

#include "core/base/cancellation.h"
#include "core/base/installation.h"
#include "core/base/problem.h"
#include "core/rows/cells.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

constexpr int kPipeBytes = 1 << 20;  // Lets the helper decode the next frames while this one is loaded.

}  // namespace

std::string find_parquet_helper() {
  if (auto path = find_installed({"upsert-parquet", "../libexec/upsert/upsert-parquet"})) return std::move(*path);
  throw setup_error(
      "bad-installation"_code, "Parquet needs the helper upsert-parquet, which is not installed",
      "install the package upsert-parquet; in a build from source, run scripts/install-arrow and build again");
}

HelperProcess::HelperProcess(const File& input, const File* output) : parquet_(output != nullptr ? output : &input) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("make a pipe");
  answers_.emplace(ends[0], "the answers of upsert-parquet");
  const File helpers_end(ends[1], "a pipe");
  ::fcntl(ends[0], F_SETPIPE_SZ, kPipeBytes);
  std::vector<int> descriptors{input.descriptor(), helpers_end.descriptor(), STDERR_FILENO};
  if (output != nullptr) descriptors.push_back(output->descriptor());
  const std::vector<std::string> arguments{output != nullptr ? "write" : "read",
                                           std::string(parquet_protocol::kVersion)};
  process_.emplace(find_parquet_helper(), arguments, descriptors);
}

typed::Frame HelperProcess::receive(Bytes& payload) {
  for (;;) {
    if (const typed::Frame frame = receive_any(payload); frame != typed::Frame::Progress) return frame;
    const char* share = payload.data();
    progress_ = encoding::take_fixed<double>(share);
  }
}

typed::Frame HelperProcess::receive_any(Bytes& payload) {
  using typed::Frame;
  current_cancellation().wait_for(*answers_, POLLIN);
  const std::optional<Frame> frame = typed::receive(*answers_, payload);
  if (!frame) {
    process_->send_signal(SIGKILL);
    throw internal_error(
        fmt::format("upsert-parquet {} while at work on {}", process_->wait().describe(), parquet_->name()));
  }
  if (frame == Frame::Refusal) refuse(*parquet_, 0, "unreadable-file"_code, std::string(payload.view()));
  if (frame == Frame::Fault) throw internal_error(fmt::format("{}: {}", parquet_->name(), payload.view()));
  return *frame;
}

}  // namespace upsert
