#include "dialects/postgres/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <new>
#include <vector>

#include "dialects/common/dialect.h"

namespace upsert::postgres {

namespace {

bool has_failed(const PGresult* result) {
  const ExecStatusType status = PQresultStatus(result);
  return status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE;
}

}  // namespace

std::optional<std::string_view> Result::field(int row, int column) const {
  if (PQgetisnull(handle(), row, column) != 0) return std::nullopt;
  return std::string_view(PQgetvalue(handle(), row, column),
                          static_cast<std::size_t>(PQgetlength(handle(), row, column)));
}

std::int64_t Result::integer(int row, int column) const {
  return std::strtoll(PQgetvalue(handle(), row, column), nullptr, 10);
}

std::uint64_t Result::rows_written() const { return std::strtoull(PQcmdTuples(handle()), nullptr, 10); }

std::vector<Result> Result::divide(std::size_t count) const {
  std::vector<Result> parts;
  while (parts.size() < count) parts.emplace_back(PQcopyResult(handle(), PG_COPYRES_ATTRS));
  const int last = PQnfields(handle()) - 1;
  for (int row = 0; row < rows(); ++row) {
    const Result& part = parts.at(static_cast<std::size_t>(integer(row, last) - 1));
    for (int column = 0, place = part.rows(); column <= last; ++column) {
      const int length = field(row, column) ? PQgetlength(handle(), row, column) : -1;
      if (PQsetvalue(part.handle(), place, column, PQgetvalue(handle(), row, column), length) == 0)
        throw std::bad_alloc();
    }
  }
  return parts;
}

Connection::Connection(ConnectionSettings settings, ConnectionHandle handle)
    : settings_(std::move(settings)), handle_(std::move(handle)), cancel_(PQgetCancel(handle_.get()), &PQfreeCancel) {}

Result Connection::checked(PGresult* raw) const {
  Result result(raw);
  if (!has_failed(raw)) return result;
  if (waited_too_long_) throw_lock_timeout();
  throw_error(handle(), raw, sending_);
}

void Connection::defer(std::initializer_list<std::string> statements) { deferred_.insert(deferred_.end(), statements); }

std::string Connection::take_deferred() {
  std::string sql;
  for (const std::string& statement : std::exchange(deferred_, {})) sql += statement + "; ";
  return sql;
}

Result Connection::execute(const std::string& sql) {
  return checked(PQexec(handle(), (take_deferred() + sql).c_str()));
}

std::vector<Result> Connection::execute_all(const std::vector<std::string>& statements) {
  deferred_.insert(deferred_.end(), statements.begin(), statements.end());
  if (PQsendQuery(handle(), take_deferred().c_str()) == 0) throw_error(handle(), nullptr);
  std::vector<Result> results;
  while (PGresult* next = PQgetResult(handle())) results.push_back(has_failed(next) ? finish(next) : Result(next));
  results.erase(results.begin(), results.end() - std::ssize(statements));
  return results;
}

Result Connection::query(const std::string& sql, std::initializer_list<std::string> parameters) {
  return run(sql, std::vector<std::string_view>(parameters.begin(), parameters.end()), Format::Text);
}

Result Connection::query_binary(const std::string& sql, std::span<const std::string_view> parameters) {
  return run(sql, parameters, Format::Binary);
}

Result Connection::run(const std::string& sql, std::span<const std::string_view> parameters, Format format) {
  Result answer(nullptr);
  queue(sql, parameters, format, {[&](Result& result) { answer = std::move(result); }});
  await_queued();
  return answer;
}

void Connection::queue_binary(const std::string& sql, std::span<const std::string_view> parameters,
                              std::function<void(Result&)> take) {
  queue(sql, parameters, Format::Binary, {std::move(take)});
}

void Connection::stream_binary(const std::string& sql, std::span<const std::string_view> parameters,
                               const std::function<void(const Result&)>& take) {
  queue(sql, parameters, Format::Binary, {take, true});
  await_queued();
}

void Connection::queue(const std::string& sql, std::span<const std::string_view> parameters, Format format,
                       Queued queued) {
  if (PQenterPipelineMode(handle()) == 0) throw_error(handle(), nullptr);
  for (const std::string& statement : std::exchange(deferred_, {})) {
    send(statement, {}, Format::Text);
    queued_.emplace_back();
  }
  send(sql, parameters, format);
  queued_.push_back(std::move(queued));
}

void Connection::send(const std::string& sql, std::span<const std::string_view> parameters, Format format) {
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const std::string_view parameter : parameters) {
    values.push_back(parameter.data());
    lengths.push_back(static_cast<int>(parameter.size()));
  }
  const int code = format == Format::Binary ? 1 : 0;
  const std::vector<int> codes(parameters.size(), code);
  if (PQsendQueryParams(handle(), sql.c_str(), static_cast<int>(values.size()), nullptr, values.data(), lengths.data(),
                        codes.data(), code) == 0) {
    throw_error(handle(), nullptr);
  }
}

// After a failure, the server skips the remaining statements. Their results must still be taken.
void Connection::await_queued() {
  if (queued_.empty()) return;
  PQpipelineSync(handle());
  std::optional<Result> failure;
  for (const Queued& queued : std::exchange(queued_, {})) {
    if (queued.streams_rows) PQsetSingleRowMode(handle());
    while (PGresult* next = is_lost() && failure ? nullptr : PQgetResult(handle())) {
      Result result(next);
      if (failure) continue;
      if (has_failed(next)) {
        failure = std::move(result);
      } else if (queued.take && (!queued.streams_rows || PQresultStatus(next) == PGRES_SINGLE_TUPLE)) {
        queued.take(result);
      }
    }
  }
  Result end(is_lost() ? nullptr : PQgetResult(handle()));
  PQexitPipelineMode(handle());
  checked((failure ? *failure : end).release());
}

bool Connection::run_users_statement(const std::string& sql, std::span<const std::string> parameters,
                                     const std::function<void(const Result&)>& take) {
  execute("SET LOCAL TimeZone = DEFAULT");
  sending_ = Sending::UsersSql;
  send(sql, std::vector<std::string_view>(parameters.begin(), parameters.end()),
       Format::Text);  // It may be a COPY, which a pipeline forbids.
  PQsetSingleRowMode(handle());
  PGresult* next = PQgetResult(handle());
  for (; PQresultStatus(next) == PGRES_SINGLE_TUPLE; next = PQgetResult(handle())) take(Result(next));
  const Result result = finish(next);
  sending_ = Sending::OwnSql;
  defer_value_settings();
  return PQresultStatus(result.handle()) == PGRES_TUPLES_OK;
}

void Connection::copy_out(const std::string& sql, const std::function<void(std::string_view)>& take) {
  execute(sql);
  char* message = nullptr;
  for (int size = 0; (size = PQgetCopyData(handle(), &message, 0)) > 0;) {
    const std::unique_ptr<char, decltype(&PQfreemem)> owner(message, &PQfreemem);
    take({message, static_cast<std::size_t>(size)});
  }
  finish(PQgetResult(handle()));
}

Result Connection::copy_in(const std::string& sql, const std::function<std::string_view()>& give) {
  execute(sql);
  for (std::string_view data; !(data = give()).empty();) {
    if (PQputCopyData(handle(), data.data(), static_cast<int>(data.size())) != 1) break;
  }
  PQputCopyEnd(handle(), nullptr);
  return finish(PQgetResult(handle()));
}

Result Connection::finish(PGresult* outcome) {
  const ExecStatusType status = PQresultStatus(outcome);
  const bool ended = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_FATAL_ERROR;
  if (!ended) throw_error(handle(), Result(outcome).handle(), sending_);
  while (Result(PQgetResult(handle())).handle() != nullptr) {
  }
  return checked(outcome);
}

void Connection::begin() {
  defer({fmt::format("BEGIN ISOLATION LEVEL REPEATABLE READ{}", settings_.intent == Intent::Read ? " READ ONLY" : ""),
         fmt::format("SET LOCAL lock_timeout = {}", milliseconds_left()), "SET LOCAL statement_timeout = 0",
         "SET LOCAL idle_in_transaction_session_timeout = 0", "SET LOCAL jit = off"});
  defer_value_settings();
  // Without keepalives, the server would keep a vanished client's locks for hours.
  defer({fmt::format("SET LOCAL tcp_keepalives_idle = {}", kKeepaliveIdleSeconds),
         fmt::format("SET LOCAL tcp_keepalives_interval = {}", kKeepaliveIntervalSeconds),
         fmt::format("SET LOCAL tcp_keepalives_count = {}", kKeepaliveCount),
         fmt::format("SET LOCAL tcp_user_timeout = {}", kUserTimeoutMilliseconds)});
  if (server_version() >= 17'00'00) defer({"SET LOCAL transaction_timeout = 0"});
}

void Connection::defer_value_settings() {
  defer({"SET LOCAL DateStyle = 'ISO, YMD'", "SET LOCAL IntervalStyle = postgres", "SET LOCAL extra_float_digits = 3",
         "SET LOCAL bytea_output = hex", "SET LOCAL row_security = on", "SET LOCAL array_nulls = on",
         "SET LOCAL quote_all_identifiers = off", "SET LOCAL client_encoding = UTF8"});
}

void Connection::renew_settings(const std::string& timezone) {
  defer({"SET LOCAL TimeZone = " + quote_literal(timezone),
         fmt::format("SET LOCAL lock_timeout = {}", milliseconds_left())});
  if (timezone == known_timezone_) return;
  execute("");  // The server may not know the zone, and that must not be blamed on a later statement.
  known_timezone_ = timezone;
}

void Connection::rollback() {
  deferred_.clear();
  if (in_transaction() && !is_lost()) execute("ROLLBACK");
}

void Connection::wait_during(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  const auto count = [&] {
    waited_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  try {
    work();
  } catch (const Failure&) {
    count();
    throw;
  }
  count();
}

long Connection::milliseconds_left() const {
  return std::clamp(std::lround((settings_.wait_seconds - waited_) * 1000), 1L, 2'000'000'000L);
}

void Connection::watch_waits(std::int64_t backend) {
  const auto on_wait = [this](double seconds) {
    waited_ += seconds;
    if (may_wait()) return;
    waited_too_long_ = true;
    abandon();
  };
  if (!lock_watch_) {
    lock_watch_.emplace(settings_.url, server(), backend, on_wait);
  }
}

void Connection::set_sends_values(bool sends_values) {
  sending_ = sends_values ? Sending::Values : Sending::OwnSql;
  if (lock_watch_) lock_watch_->set_writing(sends_values);
}

// A hiccup can make a fast link look slow, but not the reverse, so a slow link is measured twice.
double Connection::seconds_per_byte() {
  if (!seconds_per_byte_) {
    const double first = measure_seconds_per_byte();
    seconds_per_byte_ = first > kSlowSecondsPerByte ? std::min(first, measure_seconds_per_byte()) : first;
  }
  return *seconds_per_byte_;
}

// Times the second of two values from the end of the first, which leaves out the link's delay.
double Connection::measure_seconds_per_byte() {
  constexpr int kBytes = 192 * 1024;
  std::vector<std::chrono::steady_clock::time_point> arrivals;
  copy_out(fmt::format("COPY (SELECT repeat('........', {}) FROM generate_series(1, 2)) TO STDOUT (FORMAT binary)",
                       kBytes / 8),
           [&](std::string_view) { arrivals.push_back(std::chrono::steady_clock::now()); });
  return std::chrono::duration<double>(arrivals.at(1) - arrivals.at(0)).count() / kBytes;
}

std::string Connection::quote_literal(std::string_view text) const {
  const std::unique_ptr<char, decltype(&PQfreemem)> quoted(PQescapeLiteral(handle(), text.data(), text.size()),
                                                           &PQfreemem);
  if (!quoted) throw_error(handle(), nullptr);
  return quoted.get();
}

void Connection::abandon() {
  abandoned_ = true;
  std::array<char, 256> ignored{};
  PQcancel(cancel_.get(), ignored.data(), ignored.size());
}

}  // namespace upsert::postgres
