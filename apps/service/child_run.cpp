#include "apps/service/child_run.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "apps/common/process.h"
#include "workers/codec.h"

namespace upsert {
namespace {

// The child's descriptors, after the three standard ones.
constexpr int kChannelDescriptor = 3;
constexpr int kInputDescriptor = 4;
constexpr int kPreviewDescriptor = 5;

struct ChildOrders {
  RunRequest request;
  std::string input_name;
  bool is_preview = false;
  pid_t service = 0;
};

/// Appends whatever `channel` has ready to `received`, and returns false at its end.
bool receive_some(const File& channel, std::string& received) {
  std::array<char, 64U << 10U> buffer{};
  const ssize_t count = ::read(channel.descriptor(), buffer.data(), buffer.size());
  if (count > 0) received.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0;
}

}  // namespace

ChildRun::ChildRun(const RunRequest& request, const File& input, const File* preview) {
  auto [ours, theirs] = make_channel("a run's channel");
  channel_ = std::move(ours);
  std::vector<int> descriptors{STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, theirs.descriptor(), input.descriptor()};
  if (preview != nullptr) descriptors.push_back(preview->descriptor());
  process_.emplace(kOwnExecutable, std::vector<std::string>{kServedRunArgument}, descriptors);
  channel_->write(codec::encode(ChildOrders{request, input.name(), preview != nullptr, ::getpid()}));
  ::shutdown(channel_->descriptor(), SHUT_WR);
}

ChildRun::~ChildRun() {
  channel_.reset();
  stop();
  process_->wait();
}

bool ChildRun::read() { return receive_some(*channel_, received_); }

RunResult ChildRun::result() {
  const ChildProcess::Ending ending = process_->wait();
  if (ending.is_clean()) return codec::decode<RunResult>(received_);
  throw Failure(ErrorKind::CommitUnknown, "the run's process " + ending.describe(),
                "the load is wholly there or wholly absent; a preview of the same file tells which");
}

void ChildRun::stop() const { process_->send_signal(SIGTERM); }

int serve_one_run() try {
  ::prctl(PR_SET_NAME, "upsert");
  const File channel(kChannelDescriptor, "the channel to the service");
  std::string received;
  while (receive_some(channel, received)) {
  }
  if (received.empty()) return EXIT_FAILURE;
  const auto orders = codec::decode<ChildOrders>(received);
  if (::prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || ::getppid() != orders.service) return EXIT_FAILURE;
  // `carry_out` closes the upload before the result is sent. Freeing a large file takes a while, and at exit it would
  // stall the service, which blocks until this process ends.
  const RunResult result = carry_out(orders.request, File(kInputDescriptor, orders.input_name),
                                     orders.is_preview ? std::optional(kPreviewDescriptor) : std::nullopt);
  channel.write(codec::encode(result));
  return EXIT_SUCCESS;
} catch (const std::exception&) {  // The service reports that the run ended without a result.
  return EXIT_FAILURE;
}

}  // namespace upsert
