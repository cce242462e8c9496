#include "workers/pool.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <csignal>
#include <deque>
#include <numeric>

#include "core/base/cancellation.h"
#include "core/base/child_process.h"
#include "core/base/problem.h"
#include "dialects/common/dialect.h"
#include "workers/frames.h"

namespace upsert {
namespace {

namespace asio = boost::asio;

using Socket = asio::local::stream_protocol::socket;
using boost::system::error_code;

/// Long enough for SQLite to roll back a large load. If a worker is killed, the next connection does the rollback.
constexpr std::chrono::seconds kTimeToEnd(60);

/// A worker's standard input and output are its channel, and the spool's files follow its standard error.
constexpr int kFirstSpoolDescriptor = STDERR_FILENO + 1;

std::vector<File> make_spool_files(std::size_t count) {
  std::vector<File> files;
  while (files.size() < count) files.push_back(File::temporary());
  return files;
}

int duplicate_descriptor(int descriptor) {
  const int copy = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) throw_errno("watch the workers");
  return copy;
}

struct Child {
  Socket channel;
  ChildProcess process;
  /// For each request that is still to be answered, whom to give the reply. If nobody, it goes into `answers`.
  std::deque<std::function<void(Response)>> unanswered;
  std::vector<Response> answers;  ///< The latest uncollected answer of each type.
  std::optional<Error> error;
  bool has_greeted = false;
  bool hung_up = false;
  FrameLength incoming_length = 0;
  std::string incoming;
};

}  // namespace

class Pool::Supervisor {
 public:
  Supervisor(const std::optional<std::string>& worker_path, std::size_t size, const Budget& budget)
      : budget_(budget), spool_(make_spool_files(size + 1), size, budget_.chunk) {
    for (const int trigger : current_cancellation().descriptors()) {  // These only wake the loop, which then checks.
      triggers_.emplace_back(io_, duplicate_descriptor(trigger))
          .async_wait(asio::posix::stream_descriptor::wait_read, [](error_code) {});
    }
    std::vector<int> descriptors(spool_.files().size());
    std::iota(descriptors.begin(), descriptors.end(), kFirstSpoolDescriptor);
    while (children_.size() < size) {
      start_child(worker_path);
      send(children_.back(), Setup{descriptors, spool_.files().front().name(), children_.size() - 1, budget_});
    }
  }

  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  // A worker's end of the channel closes when it exits. ~ChildProcess kills any worker still running after kTimeToEnd.
  ~Supervisor() {  // NOLINT(bugprone-exception-escape): only if memory runs out.
    listener_ = nullptr;
    take_scanned_ = nullptr;
    has_thrown_ = true;
    for (Child& child : children_) ::shutdown(child.channel.native_handle(), SHUT_WR);
    const auto deadline = std::chrono::steady_clock::now() + kTimeToEnd;
    for (Child& child : children_) {
      while (!child.hung_up && io_.run_one_until(deadline) > 0) {
      }
      if (child.hung_up) child.process.wait();
    }
  }

  static void send(Child& child, const Request& request, const File* attached = nullptr,
                   std::function<void(Response)> then = nullptr) {
    const Bytes frame = encode_frame(request);
    std::string_view rest = frame.view();
    child.unanswered.push_back(std::move(then));
    error_code ignored;  // The next wait detects a dead worker.
    while (attached != nullptr && !ignored && !send_with_file(child.channel.native_handle(), rest, *attached)) {
      child.channel.wait(Socket::wait_write, ignored);  // NOLINT(bugprone-unused-return-value): it repeats the code.
    }
    asio::write(child.channel, asio::buffer(rest), ignored);
  }

  void wait_until(const std::function<bool()>& is_done) {
    for (check(); !is_done(); check()) io_.run_one();
  }

  Response await(Child& child, std::size_t type, Interrupts interrupts) {
    std::optional<std::chrono::steady_clock::time_point> told_to_stop;
    for (;;) {
      interrupts == Interrupts::Obeyed ? check() : check_grace(told_to_stop);
      const auto answer = std::ranges::find(child.answers, type, &Response::index);
      if (child.unanswered.empty() && answer != child.answers.end() && !child.error) {
        Response response = std::move(*answer);
        child.answers.erase(answer);
        return response;
      }
      check(child);
      interrupts == Interrupts::Obeyed ? io_.run_one() : io_.run_one_for(std::chrono::milliseconds(100));
    }
  }

  void check() try {
    io_.poll();
    throw_if_cancelled();
    for (Child& child : children_) check(child);
  } catch (...) {
    has_thrown_ = true;
    throw;
  }

 private:
  friend class Pool;

  static void check_grace(std::optional<std::chrono::steady_clock::time_point>& told_to_stop) {
    constexpr std::chrono::seconds kGrace(4);
    try {
      throw_if_cancelled();
    } catch (const Failure& stop) {
      const auto now = std::chrono::steady_clock::now();
      told_to_stop = told_to_stop.value_or(now);
      if (now - *told_to_stop > kGrace)
        throw WaitAbandoned(ErrorKind::CommitUnknown, "commit-unknown"_code, stop.what());
    }
  }

  void start_child(const std::optional<std::string>& worker_path) {
    const auto [ours, theirs] = make_channel("a worker's channel");
    std::vector<int> descriptors{theirs.descriptor(), theirs.descriptor(), STDERR_FILENO};
    for (const File& file : spool_.files()) descriptors.push_back(file.descriptor());
    children_.push_back({Socket(io_, asio::local::stream_protocol(), duplicate_descriptor(ours.descriptor())),
                         worker_path ? ChildProcess(*worker_path, {kWorkerArgument}, descriptors)
                                     : ChildProcess(run_worker, descriptors)});
    read_length(children_.back());
  }

  void read_length(Child& child) {
    read(child, asio::buffer(&child.incoming_length, sizeof child.incoming_length), &Supervisor::read_body);
  }

  void read_body(Child& child) {
    child.incoming.resize(child.incoming_length);
    read(child, asio::buffer(child.incoming),
         child.has_greeted ? &Supervisor::take_response : &Supervisor::take_greeting);
  }

  void take_greeting(Child& child) {
    child.error = check_greeting(child.incoming);
    child.has_greeted = !child.error;
    if (child.error) child.process.send_signal(SIGKILL);
    read_length(child);
  }

  void read(Child& child, asio::mutable_buffer buffer, void (Supervisor::*then)(Child&)) {
    asio::async_read(child.channel, buffer, [this, &child, then](error_code error, std::size_t) {
      child.hung_up = error.failed();
      if (!error) (this->*then)(child);
    });
  }

  void take_response(Child& child) {
    Response response = decode_response(child.incoming);
    read_length(child);
    if (const auto* progress = std::get_if<Progress>(&response)) {
      if (listener_) listener_(progress->rows);
    } else if (const auto* waited = std::get_if<Waited>(&response)) {
      seconds_waited_ += waited->seconds;
    } else if (const auto* batch = std::get_if<ScannedRows>(&response)) {
      if (take_scanned_) take_scanned_(*batch);
    } else if (auto* error = std::get_if<Error>(&response)) {
      if (!child.error) child.error = std::move(*error);
    } else {
      const std::function<void(Response)> then = std::move(child.unanswered.front());
      child.unanswered.pop_front();
      if (then) {
        if (!has_thrown_) then(std::move(response));
        return;
      }
      std::erase_if(child.answers, [&](const Response& each) { return each.index() == response.index(); });
      child.answers.push_back(std::move(response));
    }
  }

  static void check(Child& child) {
    if (child.error && child.error->policy) {
      throw RetryableError(*child.error->policy, Failure(child.error->kind, child.error->problems));
    }
    if (child.error) throw Failure(child.error->kind, child.error->problems);
    if (!child.hung_up) return;
    const ChildProcess::Ending ending = child.process.wait();
    throw WorkerDied(ErrorKind::Internal, "worker-died"_code,
                     fmt::format("worker {} {}", child.process.pid(), ending.describe()),
                     ending.signal == SIGKILL ? "if the system ran out of memory, lower `memory`"_msg : "");
  }

  Budget budget_;
  Spool spool_;
  double seconds_waited_ = 0;
  bool has_thrown_ = false;  ///< Those who wait for replies may be gone.
  std::function<void(std::uint64_t)> listener_;
  std::function<void(const ScannedRows&)> take_scanned_;
  asio::io_context io_{1};
  std::deque<asio::posix::stream_descriptor> triggers_;
  std::deque<Child> children_;
};

Pool::Pool(const std::optional<std::string>& worker_path, std::size_t size, const Budget& budget)
    : supervisor_(std::make_unique<Supervisor>(worker_path, size, budget)) {}
Pool::~Pool() = default;

std::size_t Pool::size() const { return supervisor_->children_.size(); }
int Pool::pid(std::size_t worker) const { return supervisor_->children_[worker].process.pid(); }
const Budget& Pool::budget() const { return supervisor_->budget_; }
Spool& Pool::spool() { return supervisor_->spool_; }
double Pool::seconds_waited() const { return supervisor_->seconds_waited_; }
void Pool::on_progress(std::function<void(std::uint64_t)> listener) { supervisor_->listener_ = std::move(listener); }
void Pool::send(std::size_t worker, const Request& request) {
  Supervisor::send(supervisor_->children_[worker], request);
}
void Pool::post(std::size_t worker, const Request& request, const File* attached, std::function<void(Response)> then) {
  Supervisor::send(supervisor_->children_[worker], request, attached, std::move(then));
}

std::size_t Pool::unanswered(std::size_t worker) const { return supervisor_->children_[worker].unanswered.size(); }
void Pool::wait_until(const std::function<bool()>& is_done) { supervisor_->wait_until(is_done); }

std::size_t Pool::wait_for_idle_worker() {
  std::size_t worker = 0;
  wait_until([&] {
    for (worker = 0; worker < size() && unanswered(worker) > 0;) ++worker;
    return worker < size();
  });
  return worker;
}

void Pool::check() { supervisor_->check(); }

void Pool::stream(std::size_t worker, Scan request, std::function<void(const ScannedRows&)> take) {
  supervisor_->take_scanned_ = [take = std::move(take)](const ScannedRows& batch) {
    throw_if_cancelled();  // While batches keep arriving, the wait loop gets no chance to check.
    take(batch);
  };
  call(worker, std::move(request));
}

Response Pool::await(std::size_t worker, std::size_t type, Interrupts interrupts) {
  return supervisor_->await(supervisor_->children_[worker], type, interrupts);
}

}  // namespace upsert
