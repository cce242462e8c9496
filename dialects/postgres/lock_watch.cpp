#include "dialects/postgres/lock_watch.h"

#include <fmt/format.h>
#include <poll.h>

#include <optional>
#include <utility>

namespace upsert::postgres {
namespace {

constexpr double kUnwatchedSeconds = 0.5;
constexpr std::chrono::milliseconds kBetweenLooks(100);

/// Nothing if there is no answer.
std::optional<bool> has_rows(PGconn* connection, const std::string& sql, const std::function<bool()>& keep_trying) {
  if (PQstatus(connection) != CONNECTION_OK || PQsendQuery(connection, sql.c_str()) == 0) return std::nullopt;
  for (bool found = false;;) {
    while (PQisBusy(connection) != 0) {
      if (!await_socket(connection, POLLIN, keep_trying) || PQconsumeInput(connection) == 0) return std::nullopt;
    }
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(connection), &PQclear);
    if (!result) return found;
    found = PQntuples(result.get()) > 0;
  }
}

}  // namespace

LockWatch::LockWatch(std::string url, Server server, std::int64_t backend, std::function<void(double)> on_wait)
    : url_(std::move(url)),
      server_(std::move(server)),
      backend_(backend),
      on_wait_(std::move(on_wait)),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void LockWatch::watch(const std::stop_token& stop) {
  const auto keep_trying = [&] { return !stop.stop_requested(); };
  double unwatched = 0;
  while (unwatched < kUnwatchedSeconds) {
    if (!keep_trying()) return;
    unwatched += pause(stop);
  }
  const ConnectionHandle connection = try_to_log_in(url_, server_, keep_trying);
  const std::string sql = fmt::format("SELECT FROM pg_stat_get_activity({}) WHERE wait_event_type = 'Lock'", backend_);
  while (keep_trying()) {
    const double seconds = pause(stop);
    const std::optional<bool> is_waiting = seconds > 0 ? has_rows(connection.get(), sql, keep_trying) : false;
    if (!is_waiting) return;
    if (*is_waiting) on_wait_(seconds);
  }
}

double LockWatch::pause(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  stopped_.wait_for(lock, stop, kBetweenLooks, [] { return false; });
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double> passed = now - std::exchange(last_look_, now);
  return is_writing_ && !stop.stop_requested() ? passed.count() : 0;
}

}  // namespace upsert::postgres
