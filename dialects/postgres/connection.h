// A libpq connection, with errors as exceptions. It keeps no state outside a transaction, so it works through a pooler.
#pragma once

#include <libpq-fe.h>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "dialects/common/settings.h"
#include "dialects/postgres/lock_watch.h"

namespace upsert::postgres {

class Result {
 public:
  explicit Result(PGresult* result) : result_(result, &PQclear) {}

  int rows() const { return PQntuples(handle()); }
  /// Nothing for NULL.
  std::optional<std::string_view> field(int row, int column) const;
  std::string text(int row, int column) const { return std::string(field(row, column).value_or("")); }
  bool boolean(int row, int column) const { return field(row, column) == "t"; }
  std::int64_t integer(int row, int column) const;
  std::uint64_t rows_written() const;
  /// Deals the rows out to `count` results, by the number from 1 that their last column has.
  std::vector<Result> divide(std::size_t count) const;
  PGresult* handle() const { return result_.get(); }
  PGresult* release() { return result_.release(); }

 private:
  std::unique_ptr<PGresult, decltype(&PQclear)> result_;
};

/// What a statement carries, which decides whose fault its failure is.
enum class Sending : std::uint8_t { OwnSql, Values, UsersSql };

class Connection {
 public:
  /// `handle` must be logged in already.
  Connection(ConnectionSettings settings, ConnectionHandle handle);

  /// Runs any number of statements, and returns the result of the last.
  Result execute(const std::string& sql);
  /// Runs `statements` in one round trip, and returns the result of each.
  std::vector<Result> execute_all(const std::vector<std::string>& statements);

  /// Keeps `statements`, which must be unable to fail, to be sent with the next one. That saves a round trip.
  void defer(std::initializer_list<std::string> statements);
  /// Runs one statement whose parameters and result are text.
  Result query(const std::string& sql, std::initializer_list<std::string> parameters);
  /// Runs one statement whose parameters and result are binary.
  Result query_binary(const std::string& sql, std::span<const std::string_view> parameters);

  /// Sends a statement as `query_binary` would, but does not wait for it. `take` is called during `await_queued`, which
  /// must come before any other call. The result must be small, because it may wait in memory.
  void queue_binary(const std::string& sql, std::span<const std::string_view> parameters,
                    std::function<void(Result&)> take);
  void await_queued();

  /// Like `query_binary`, but calls `take` with a one-row result as each row arrives.
  void stream_binary(const std::string& sql, std::span<const std::string_view> parameters,
                     const std::function<void(const Result&)>& take);

  /// Runs one statement of the user's, whose parameters and rows are text, and calls `take` as each row arrives.
  /// Returns whether the statement was a query. Afterwards, the settings of `begin` hold again.
  bool run_users_statement(const std::string& sql, std::span<const std::string> parameters,
                           const std::function<void(const Result&)>& take);

  /// Runs a COPY TO STDOUT, and hands over each row's message.
  void copy_out(const std::string& sql, const std::function<void(std::string_view)>& take);
  /// Runs a COPY FROM STDIN, and sends the chunks that `give` returns until one is empty.
  Result copy_in(const std::string& sql, const std::function<std::string_view()>& give);

  /// Begins a transaction in which lock waits are bounded, and no setting of the server, the role or the client affects
  /// a value. It is deferred, and the snapshot is not taken yet.
  void begin();
  /// Defers the settings that reading or writing a table's values needs. A rollback to a savepoint also reverts them.
  void renew_settings(const std::string& timezone);
  void rollback();
  /// Runs `work`, which does little but wait for locks, and counts its time as waiting.
  void wait_during(const std::function<void()>& work);
  double seconds_waited() const { return waited_; }
  /// The remaining time to wait for locks, as a value for `lock_timeout`. Never below 1, since 0 means no limit.
  long milliseconds_left() const;
  bool is_abandoned() const { return abandoned_; }
  bool may_wait() const { return milliseconds_left() > 1 && !abandoned_; }

  /// Starts counting the lock waits of `backend`, this connection's server process, while `set_sends_values` is on.
  void watch_waits(std::int64_t backend);
  /// Whether the statements that follow carry values from a file.
  void set_sends_values(bool sends_values);

  bool in_transaction() const { return PQtransactionStatus(handle()) != PQTRANS_IDLE || !deferred_.empty(); }
  /// In the form 150004, for 15.4.
  int server_version() const { return PQserverVersion(handle()); }
  Server server() const { return {PQhost(handle()), PQhostaddr(handle()), PQport(handle())}; }
  /// The id of the server process. A pooler makes one up.
  int announced_backend() const { return PQbackendPID(handle()); }
  bool is_lost() const { return PQstatus(handle()) == CONNECTION_BAD; }

  /// The time that one more byte from the server takes. The first call measures it.
  double seconds_per_byte();
  /// On a faster link, from about 2 Gbit/s, no row takes as long to send as to digest.
  bool has_slow_link() { return seconds_per_byte() > kSlowSecondsPerByte; }

  std::string quote_literal(std::string_view text) const;

  /// Cancels the statement in progress. Any thread may call this.
  void abandon();

 private:
  static constexpr double kSlowSecondsPerByte = 4e-9;

  double measure_seconds_per_byte();
  PGconn* handle() const { return handle_.get(); }
  Result checked(PGresult* raw) const;
  std::string take_deferred();
  void defer_value_settings();

  /// A statement in the pipeline.
  struct Queued {
    std::function<void(Result&)> take;
    bool streams_rows = false;
  };
  enum class Format : std::uint8_t { Text, Binary };
  /// In the text format, each parameter must be followed by a NUL.
  void queue(const std::string& sql, std::span<const std::string_view> parameters, Format format, Queued queued);
  void send(const std::string& sql, std::span<const std::string_view> parameters, Format format);
  Result run(const std::string& sql, std::span<const std::string_view> parameters, Format format);
  /// Checks a statement's last result, and leaves the connection ready for the next.
  Result finish(PGresult* outcome);

  ConnectionSettings settings_;
  std::vector<std::string> deferred_;
  std::vector<Queued> queued_;
  std::string known_timezone_ = "UTC";  ///< The last one that the server accepted.
  ConnectionHandle handle_;
  std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> cancel_;
  Sending sending_ = Sending::OwnSql;
  std::atomic<double> waited_ = 0;
  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> waited_too_long_ = false;
  std::optional<double> seconds_per_byte_;
  std::optional<LockWatch> lock_watch_;
};

/// Throws the Refusal, RetryableError or Failure that corresponds to a failed `result`, which may be null.

[[noreturn]] void throw_error(const PGconn* connection, const PGresult* result, Sending sent = Sending::OwnSql);

[[noreturn]] void throw_lock_timeout();

/// Throws the Failure for a failed attempt to connect. `states` holds the SQLSTATEs from a second attempt, if any.
[[noreturn]] void throw_connection_error(const PGconn* connection, bool server_is_down, std::string_view states);

}  // namespace upsert::postgres
