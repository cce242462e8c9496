#include "dialects/sqlite/connection.h"

#include <fmt/format.h>

#include <system_error>
#include <thread>

#include "core/base/problem.h"
#include "dialects/common/dialect.h"
#include "dialects/sqlite/write_buffer.h"

namespace upsert::sqlite {
namespace {

/// A URI also keeps a name such as ":memory:" from meaning anything but a file.
std::string uri_of(const std::string& path, std::string_view parameters) {
  if (path.empty()) return {};
  std::string uri = path.starts_with('/') ? "file://" : "file:./";
  for (const char c : path) uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02x}", c) : std::string(1, c);
  return fmt::format("{}?{}", uri, parameters);
}

Refusal::Cause cause_of_refusal(int code, std::string_view message) {
  switch (code) {
    case SQLITE_CONSTRAINT_UNIQUE:
    case SQLITE_CONSTRAINT_PRIMARYKEY:
    case SQLITE_CONSTRAINT_ROWID: return Refusal::Cause::Uniqueness;
    case SQLITE_CONSTRAINT_FOREIGNKEY: return Refusal::Cause::Reference;
    default:  // RESTRICT has the code of a trigger.
      return message == "FOREIGN KEY constraint failed" ? Refusal::Cause::Reference : Refusal::Cause::Value;
  }
}

}  // namespace

Connection::Connection(const std::string& path, bool create, double wait_seconds, std::string_view parameters)
    : path_(path), wait_left_(wait_seconds) {
  // Counting allocations takes a mutex for each one.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  const std::string name = uri_of(path, parameters);
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE |
                    (create ? SQLITE_OPEN_CREATE : 0);
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(name.c_str(), &opened, flags, vfs_with_write_buffer());
  handle_.reset(opened);
  if (code != SQLITE_OK) fail(code, Stage::Preparing);
  sqlite3_busy_handler(
      opened, [](void* self, int attempts) { return static_cast<Connection*>(self)->wait_for_lock(attempts) ? 1 : 0; },
      this);
}

// After a failed write, SQLite may leave the file half written, for the next reader to repair from the journal. The
// destructor does that read itself, so that the repair is not left to a backup or to a user without write access.
Connection::~Connection() {
  if (!disk_failed_) return;
  for (const char* sql : {"ROLLBACK", "PRAGMA schema_version"}) sqlite3_exec(handle(), sql, nullptr, nullptr, nullptr);
}

void Connection::execute(const std::string& sql) { Statement(*this, sql).run(); }

const Schema& Connection::schema() { return schema_ && schema_->is_current(*this) ? *schema_ : schema_.emplace(*this); }

void Connection::abandon() {
  abandoned_ = true;
  sqlite3_interrupt(handle());
}

bool Connection::wait_for_lock(int attempts) {
  gave_up_waiting_ = abandoned_ || wait_left_.count() <= 0;
  if (gave_up_waiting_) return false;
  const std::chrono::milliseconds pause(std::min(attempts + 1, 20));
  std::this_thread::sleep_for(pause);
  wait_left_ -= pause;
  return true;
}

void Connection::fail(int code, Stage stage) {
  disk_failed_ |= (code & 0xFF) == SQLITE_FULL || (code & 0xFF) == SQLITE_IOERR;
  const std::string message = sqlite3_errmsg(handle());
  const std::string about_file = fmt::format("database \"{}\": {}", path_, message);
  switch (code & 0xFF) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      throw Failure(ErrorKind::NotReady, "locked"_code,
                    fmt::format("database \"{}\" is locked by another connection", path_),
                    offer(any_value("wait"), "try again later, or raise {}"));
    case SQLITE_ERROR:  // At run time, this comes from an expression that fails on some row's value.
      if (stage == Stage::Preparing) throw setup_error("database-error"_code, about_file);
      [[fallthrough]];
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG:
      // RAISE(ROLLBACK) ends the transaction, after which every further statement would commit by itself.
      throw Refusal(in_transaction() ? cause_of_refusal(code, message) : Refusal::Cause::Fatal, message, {}, message);
    case SQLITE_CANTOPEN:
    case SQLITE_NOTADB:
    case SQLITE_PERM: throw setup_error("database-error"_code, about_file);
    case SQLITE_READONLY:
      throw setup_error("no-permission"_code, about_file, "a load must be able to write the file and its folder");
    case SQLITE_IOERR:
      throw Failure(ErrorKind::Internal, "database-error"_code,
                    fmt::format("{}: {}", about_file, std::generic_category().message(sqlite3_system_errno(handle()))));
    default: throw Failure(ErrorKind::Internal, "database-error"_code, about_file);
  }
}

Statement::Statement(Connection& connection, const std::string& sql) : connection_(&connection) {
  sqlite3_stmt* prepared = nullptr;
  const int code = sqlite3_prepare_v2(connection.handle(), sql.c_str(), -1, &prepared, nullptr);
  handle_.reset(prepared);
  connection.gave_up_waiting_ = false;
  if (code != SQLITE_OK) connection.fail(code, Connection::Stage::Preparing);
}

Statement& Statement::bind(const Value& value, sqlite3_destructor_type keeping) {
  const int index = ++bound_;
  const char* bytes = value.bytes.empty() ? "" : value.bytes.data();  // A null pointer would bind NULL.
  int code = SQLITE_OK;
  if (value.kind == Value::Kind::Blob) {
    code = sqlite3_bind_blob64(handle(), index, bytes, value.bytes.size(), keeping);
  } else if (value.has_bytes()) {
    code = sqlite3_bind_text64(handle(), index, bytes, value.bytes.size(), keeping, SQLITE_UTF8);
  } else if (value.kind == Value::Kind::Real) {
    code = sqlite3_bind_double(handle(), index, value.as_real());
  } else if (value.has_content()) {
    code = sqlite3_bind_int64(handle(), index, value.number);
  } else {
    code = sqlite3_bind_null(handle(), index);
  }
  if (code != SQLITE_OK) {
    bound_ = 0;
    connection_->fail(code, Connection::Stage::Running);
  }
  return *this;
}

void Statement::bind_some(const char* cells, std::span<const std::size_t> columns) {
  for (std::size_t taken = 0; const std::size_t column : columns) {
    for (; taken < column; ++taken) take_cell(cells);
    bind(take_cell(cells));
    ++taken;
  }
}

bool Statement::step() {
  const int code = sqlite3_step(handle());
  if (code == SQLITE_ROW) return true;
  reset();
  const bool gave_up = std::exchange(connection_->gave_up_waiting_, false);
  if (code != SQLITE_DONE) connection_->fail(code, Connection::Stage::Running);
  // When readers keep a full cache from being written out, SQLite reports no error and lets the cache grow.
  if (gave_up && connection_->in_transaction()) connection_->fail(SQLITE_BUSY, Connection::Stage::Running);
  return false;
}

void Statement::reset() {
  sqlite3_reset(handle());
  bound_ = 0;
}

bool Statement::finds_row() {
  const bool is_found = step();
  if (is_found) reset();
  return is_found;
}

std::uint64_t Statement::run() {
  while (step()) {
  }
  return static_cast<std::uint64_t>(sqlite3_changes64(connection_->handle()));
}

}  // namespace upsert::sqlite
