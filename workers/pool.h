// The worker processes of one run, and the spool that they share with the coordinator.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include "core/rows/spool.h"
#include "workers/messages.h"

namespace upsert {

/// The only argument of an executable that is to call `run_worker`.
inline constexpr const char* kWorkerArgument = "--worker";

/// Every wait watches all the workers and the current cancellation. It throws as soon as a worker reports a failure or
/// dies, or the run is cancelled. After that, the pool can only be destroyed.
class Pool {
 public:
  /// Starts `size` copies of the executable at `worker_path`, or of this process if there is no path. `budget` must
  /// have been computed for `size` workers.
  Pool(const std::optional<std::string>& worker_path, std::size_t size, const Budget& budget);
  /// Closes the channels, which makes each worker roll back and exit, and waits. Kills any that remain after a minute.
  ~Pool();

  std::size_t size() const;
  int pid(std::size_t worker) const;
  const Budget& budget() const;
  Spool& spool();
  /// How long the workers have waited for locks.
  double seconds_waited() const;

  /// `listener` is called with the number of rows that a worker has processed since its last report.
  void on_progress(std::function<void(std::uint64_t rows)> listener);

  /// A worker answers its requests in order. The caller need not wait for a reply of type Done.
  void send(std::size_t worker, const Request& request);

  /// Sends `request`, with a copy of the `attached` file's descriptor if there is one. `then` is given the reply during
  /// a later wait. It is never called once a wait has thrown.
  template <typename Asked>
  void start(std::size_t worker, Asked request, std::function<void(typename Asked::Reply)> then,
             const File* attached = nullptr) {
    post(worker, std::move(request), attached,
         [then = std::move(then)](Response reply) { then(std::get<typename Asked::Reply>(std::move(reply))); });
  }

  /// Gives each of `count` requests to the next worker that is idle, and returns the replies in the requests' order.
  template <typename Make, typename Reply = typename std::invoke_result_t<Make, std::size_t>::Reply>
  std::vector<Reply> share_out(std::size_t count, Make make_request) {
    std::vector<Reply> replies(count);
    std::size_t answered = 0;
    for (std::size_t i = 0; i < count; ++i) {
      start(wait_for_idle_worker(), make_request(i), [&replies, &answered, i](Reply reply) {
        replies[i] = std::move(reply);
        ++answered;
      });
    }
    wait_until([&] { return answered == count; });
    return replies;
  }

  std::size_t unanswered(std::size_t worker) const;
  /// Takes in replies until `is_done` returns true.
  void wait_until(const std::function<bool()>& is_done);

  enum class Interrupts : std::uint8_t {
    Obeyed,
    /// For a commit, which cannot be called off. Other workers' failures are ignored, and a cancellation ends the wait
    /// only after a few more seconds, with a WaitAbandoned.
    Deferred,
  };

  /// Waits until `worker` has answered all its requests, and returns the answer to the last one of this kind.
  template <typename Asked>
  typename Asked::Reply receive(std::size_t worker, Interrupts interrupts = Interrupts::Obeyed) {
    using Reply = typename Asked::Reply;
    return std::get<Reply>(await(worker, Response(std::in_place_type<Reply>).index(), interrupts));
  }

  template <typename Asked>
  typename Asked::Reply call(std::size_t worker, Asked request, Interrupts interrupts = Interrupts::Obeyed) {
    send(worker, std::move(request));
    return receive<Asked>(worker, interrupts);
  }

  /// Like `call`, but passes each batch to `take` as it arrives. An exception from `take` ends the wait.
  void stream(std::size_t worker, Scan request, std::function<void(const ScannedRows&)> take);

  /// Throws as a wait would, without waiting. Long work in the coordinator calls it now and then.
  void check();

 private:
  void post(std::size_t worker, const Request& request, const File* attached, std::function<void(Response)> then);
  std::size_t wait_for_idle_worker();
  Response await(std::size_t worker, std::size_t type, Interrupts interrupts);

  class Supervisor;
  std::unique_ptr<Supervisor> supervisor_;
};

/// A request's outcome is unknown, because the run was cancelled and the answer did not arrive in time.
class WaitAbandoned : public Failure {
 public:
  using Failure::Failure;
};

/// A worker ended without being told to.
class WorkerDied : public Failure {
 public:
  using Failure::Failure;
};

/// Answers the requests that arrive on standard input, which is a socket, until the coordinator hangs up. A hang-up
/// also interrupts the current request and rolls back. Returns the exit status.
int run_worker();

}  // namespace upsert
