#include "formats/parquet/helper_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>
#include <vector>

#include "core/base/cancellation.h"
#include "core/base/installation.h"
#include "core/base/problem.h"
#include "core/rows/cells.h"
#include "formats/stream/byte_source.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

constexpr int kPipeBytes = 1 << 20;  // Lets the helper decode the next frames while this one is loaded.
constexpr std::uint64_t kMostSlices = 32;
constexpr std::uint64_t kMostSlicesOfGroup = 4;

/// Slices are large, since each starts a helper, which then decodes its first row group from the top.
class RowCutter final : public Cutter {
 public:
  RowCutter(parquet_protocol::Shape shape, std::size_t fields, std::uint64_t first)
      : shape_(shape), fields_(fields), next_(first) {}

  std::optional<Cut> next(std::size_t size) override {
    const std::uint64_t left = shape_.rows - next_;
    if (left == 0) return std::nullopt;
    const std::uint64_t wanted =
        std::max({size / fields_, shape_.rows / kMostSlices, shape_.largest_group / kMostSlicesOfGroup});
    const std::uint64_t rows = left / (left / (wanted + 1) + 1);
    const std::uint64_t first = std::exchange(next_, next_ + rows);
    return Cut{{first, rows, first + 1}, rows};
  }

  double progress() const override { return share_read(next_, shape_.rows); }

 private:
  parquet_protocol::Shape shape_;
  std::size_t fields_;
  std::uint64_t next_;
};

}  // namespace

std::string find_parquet_helper() {
  if (auto path = find_installed({"upsert-parquet", "../libexec/upsert/upsert-parquet"})) return std::move(*path);
  throw setup_error(
      "bad-installation"_code, "Parquet needs the helper upsert-parquet, which is not installed",
      "install the package upsert-parquet; in a build from source, run scripts/install-arrow and build again");
}

HelperProcess::HelperProcess(const File& input, const File* output, std::optional<Slice> slice)
    : parquet_(output != nullptr ? output : &input) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("make a pipe");
  answers_.emplace(ends[0], "the answers of upsert-parquet");
  const File helpers_end(ends[1], "a pipe");
  ::fcntl(ends[0], F_SETPIPE_SZ, kPipeBytes);
  std::vector<int> descriptors{input.descriptor(), helpers_end.descriptor(), STDERR_FILENO};
  if (output != nullptr) descriptors.push_back(output->descriptor());
  std::vector<std::string> arguments{output != nullptr ? "write" : "read", std::string(parquet_protocol::kVersion)};
  if (slice) arguments.insert(arguments.end(), {std::to_string(slice->offset), std::to_string(slice->size)});
  process_.emplace(find_parquet_helper(), arguments, descriptors);
}

typed::Frame HelperProcess::receive(Bytes& payload) {
  for (;;) {
    const typed::Frame frame = receive_any(payload);
    const char* plain = payload.data();
    if (frame == typed::Frame::Progress) {
      progress_ = encoding::take_fixed<double>(plain);
    } else if (frame == typed::Frame::Shape) {
      shape_ = encoding::take_fixed<parquet_protocol::Shape>(plain);
    } else {
      return frame;
    }
  }
}

// A file with few rows left is read sooner than another helper starts.
std::shared_ptr<RemainingLines> HelperProcess::hand_over(std::uint64_t records, std::size_t fields) {
  if (shape_.rows / kMostSlices <= records) return nullptr;
  process_.reset();
  return std::make_shared<RemainingLines>(
      RemainingLines{{.records = LineSyntax::Records::Parquet}, std::make_unique<RowCutter>(shape_, fields, records)});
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
