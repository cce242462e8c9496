#include "apps/service/child_run.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <tuple>

#include "apps/common/process.h"
#include "core/rows/codec.h"

namespace upsert {
namespace {

/// The child's first descriptor after the three standard ones. Its files follow, in the order in which it takes them.
constexpr int kChannelDescriptor = 3;

struct ChildOrders {
  pid_t service = 0;
  int stop_signal = 0;
  std::optional<RunRequest> run;
  bool has_input_listing = false;
  std::optional<ListRequest> list;
};

/// Appends whatever `channel` has ready to `received`, and returns false at its end.
bool receive_some(const File& channel, std::string& received) {
  std::array<char, 64U << 10U> buffer{};
  const ssize_t count = ::read(channel.descriptor(), buffer.data(), buffer.size());
  if (count > 0) received.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0;
}

// The files are closed before the answer is sent. Freeing a large one takes a while, and at exit it would stall the
// service, which blocks until this process ends.
std::string obey(const ChildOrders& orders) {
  int descriptor = kChannelDescriptor;
  const auto next_file = [&](const char* name) { return File(++descriptor, name); };
  const RunOutputs outputs{next_file("the run's listing"), next_file("the run's changes")};
  if (orders.run) {
    RunInputs inputs{next_file("the run's input")};
    if (orders.has_input_listing) inputs.listing = next_file("the preview's listing");
    return codec::encode(carry_out(*orders.run, std::move(inputs), outputs));
  }
  try {
    write_list(ListReader(outputs.listing, outputs.changes, orders.list->list), orders.list->choice,
               orders.list->format, next_file("a file in $TMPDIR"));
    return {};
  } catch (const Failure& failure) {
    return failure.what();
  }
}

}  // namespace

ChildRun::ChildRun(const RunRequest& request, const RunInputs& inputs, const RunOutputs& outputs,
                   const std::optional<StateFolder>& state)
    : stop_signal_(SIGTERM) {
  std::vector files{&outputs.listing, &outputs.changes, &inputs.file};
  if (inputs.listing) files.push_back(&*inputs.listing);
  if (state) files.push_back(&state->runs_lock());
  start(codec::encode(ChildOrders{::getpid(), stop_signal_, request, inputs.listing.has_value()}), files);
}

ChildRun::ChildRun(const ListRequest& request, const RunOutputs& files, const File& out) : stop_signal_(SIGKILL) {
  start(codec::encode(ChildOrders{.service = ::getpid(), .stop_signal = stop_signal_, .list = request}),
        {&files.listing, &files.changes, &out});
}

void ChildRun::start(const std::string& orders, const std::vector<const File*>& files) {
  auto [ours, theirs] = make_channel("a run's channel");
  channel_ = std::move(ours);
  std::vector<int> descriptors{STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, theirs.descriptor()};
  for (const File* file : files) descriptors.push_back(file->descriptor());
  process_.emplace(kOwnExecutable, std::vector<std::string>{kServedRunArgument}, descriptors);
  std::ignore = File(std::move(theirs));  // Unless it is closed, a long write to a child that has died would never end.
  channel_->write(codec::encode(orders.size()) + orders);
  ::shutdown(channel_->descriptor(), SHUT_WR);
}

ChildRun::~ChildRun() {
  channel_.reset();
  stop();
  process_->wait();
}

void ChildRun::when_ended(HttpServer& server, std::function<void()> then) {
  server.when_readable(*channel_, [this, &server, then = std::move(then)] {
    receive_some(*channel_, received_) ? when_ended(server, then) : then();
  });
}

const std::string& ChildRun::answer() {
  const ChildProcess::Ending ending = process_->wait();
  if (!ending.is_clean())
    throw Failure(ErrorKind::Internal, "worker-died"_code, "the run's process " + ending.describe());
  return received_;
}

RunResult ChildRun::run_result() { return codec::decode<RunResult>(answer()); }
std::string ChildRun::list_error() { return answer(); }

int serve_one_run() try {
  ::prctl(PR_SET_NAME, "upsert");
  const File channel(kChannelDescriptor, "the channel to the service");
  std::string received;
  while (receive_some(channel, received)) {
  }
  // A service that was killed may have sent only part of the orders.
  if (received.size() < sizeof(std::size_t) ||
      codec::decode<std::size_t>(received.substr(0, sizeof(std::size_t))) != received.size() - sizeof(std::size_t)) {
    return EXIT_FAILURE;
  }
  const auto orders = codec::decode<ChildOrders>(std::string_view(received).substr(sizeof(std::size_t)));
  if (::prctl(PR_SET_PDEATHSIG, orders.stop_signal) != 0 || ::getppid() != orders.service) return EXIT_FAILURE;
  channel.write(obey(orders));
  return EXIT_SUCCESS;
} catch (const std::exception&) {  // The service reports that the run ended without a result.
  return EXIT_FAILURE;
}

}  // namespace upsert
