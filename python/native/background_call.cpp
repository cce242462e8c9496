#include "python/native/background_call.h"

#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <future>
#include <utility>

namespace upsert {
namespace {

/// Gives this thread, and what it starts, a working folder of its own.
bool keep_folder() { return ::unshare(CLONE_FS) == 0; }

/// Python's handlers interrupt whatever call the thread that gets the signal is in.
void leave_signals_to_host() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) sigdelset(&signals, fault);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

BackgroundCall::BackgroundCall(std::string command) : call_(std::move(command)) {
  call_.spell_options([](std::string_view option) {
    std::string keyword(option);
    std::ranges::replace(keyword, '-', '_');
    return '`' + keyword + (keyword == "except" ? "_`" : "`");
  });
  call_.on_progress([this](const Call::Progress& now) {
    const std::lock_guard lock(mutex_);
    progress_ = {std::string(now.table), std::string(now.doing), now.rows, now.share};
  });
}

bool BackgroundCall::can_keep_folder() {
  static const bool can = std::async(std::launch::async, keep_folder).get();
  return can;
}

void BackgroundCall::start() {
  std::promise<void> apart;
  const std::future<void> is_apart = apart.get_future();
  thread_ = std::jthread([this, apart = std::move(apart)]() mutable {
    keep_folder();
    leave_signals_to_host();
    apart.set_value();
    run();
  });
  is_apart.wait();
}

void BackgroundCall::run() {
  try {
    report_ = call_.run(stop_.get_token());
  } catch (const Call::Error& error) {
    report_ = error.report();
  } catch (const std::exception& error) {  // There was no memory left even for a report.
    report_.summary = error.what();
  }
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  changed_.notify_all();
}

bool BackgroundCall::wait(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return has_ended_ || errand_ != nullptr; });
  if (errand_ != nullptr) {
    errand_result_ = stop_.stop_requested() ? ECANCELED : (*errand_)();
    errand_ = nullptr;
    changed_.notify_all();
  }
  return has_ended_;
}

void BackgroundCall::stop() {
  request_stop();
  while (thread_.joinable() && !wait(std::chrono::seconds(1))) {
  }
}

std::optional<BackgroundCall::Progress> BackgroundCall::take_progress() {
  const std::lock_guard lock(mutex_);
  return std::exchange(progress_, std::nullopt);
}

int BackgroundCall::on_owners_thread(const std::function<int()>& errand) {
  std::unique_lock lock(mutex_);
  errand_ = &errand;
  changed_.notify_all();
  changed_.wait(lock, [this] { return errand_ == nullptr; });
  return errand_result_;
}

}  // namespace upsert
