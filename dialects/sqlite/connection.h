// A SQLite connection and its statements, with errors as exceptions.
#pragma once

#include <sqlite3.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/values/value.h"
#include "dialects/sqlite/schema.h"

namespace upsert::sqlite {

class Connection {
 public:
  /// An empty `path` opens a private temporary database. `wait_seconds` limits the total wait for locks. `parameters`
  /// are those of a SQLite URI, such as `immutable=1`.
  Connection(const std::string& path, bool create, double wait_seconds, std::string_view parameters = {});
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  /// Rolls back.
  ~Connection();

  sqlite3* handle() const { return handle_.get(); }
  bool in_transaction() const { return sqlite3_get_autocommit(handle()) == 0; }

  double seconds_left_to_wait() const { return wait_left_.count(); }

  /// Runs one statement that has no parameters.
  void execute(const std::string& sql);

  /// Valid until the main database's schema changes.
  const Schema& schema();
  /// Call it after a rollback, since the versions of the schema that were undone will be used again.
  void forget_schema() { schema_.reset(); }

  /// Interrupts the statement or lock wait in progress. Any thread may call this.
  void abandon();

 private:
  friend class Statement;

  enum class Stage : std::uint8_t { Preparing, Running };
  [[noreturn]] void fail(int code, Stage stage);
  bool wait_for_lock(int attempts);

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, &sqlite3_close};
  std::string path_;
  std::optional<Schema> schema_;
  std::chrono::duration<double> wait_left_;
  bool gave_up_waiting_ = false;
  bool disk_failed_ = false;
  std::atomic<bool> abandoned_ = false;
};

/// The bytes live until SQLite next touches `value`.
inline Value read_value(sqlite3_value* value) {
  const auto bytes = [value](const void* start) {
    return std::string_view(static_cast<const char*>(start), static_cast<std::size_t>(sqlite3_value_bytes(value)));
  };
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER: return Value::integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT: return Value::real(sqlite3_value_double(value));
    case SQLITE_TEXT: return Value::text(bytes(sqlite3_value_text(value)));
    case SQLITE_BLOB: return Value::blob(bytes(sqlite3_value_blob(value)));
    default: return Value::null();
  }
}

class Statement {
 public:
  Statement(Connection& connection, const std::string& sql);

  /// Binds the next parameter. The value's bytes must live until the statement has run.
  Statement& bind(const Value& value) { return bind(value, SQLITE_STATIC); }
  /// The same for a text that may be gone by then.
  Statement& bind_copy(std::string_view text) { return bind(Value::text(text), SQLITE_TRANSIENT); }

  /// Binds the row's encoded `cells` at the indexes `columns`, which must ascend.
  void bind_some(const char* cells, std::span<const std::size_t> columns);

  /// Moves to the next row. After the last, or an error, the statement is ready to be bound again.
  bool step();
  /// Discards the remaining rows, so that the statement can be bound again.
  void reset();
  /// Whether a query has any row. Either way, it can then be bound again.
  bool finds_row();
  /// Runs a write and returns the number of rows that it changed.
  std::uint64_t run();

  Value value(int column) const { return read_value(sqlite3_column_value(handle(), column)); }
  std::string text(int column) const { return to_text(value(column)); }
  std::int64_t integer(int column) const { return value(column).number; }
  sqlite3_stmt* handle() const { return handle_.get(); }

 private:
  Statement& bind(const Value& value, sqlite3_destructor_type keeping);

  Connection* connection_;
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> handle_{nullptr, &sqlite3_finalize};
  int bound_ = 0;
};

}  // namespace upsert::sqlite
