#include "dialects/postgres/connection.h"

#include <fmt/format.h>

#include <sstream>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/common/dialect.h"

namespace upsert::postgres {
namespace {

std::string_view error_field(const PGresult* result, int code) {
  const char* text = PQresultErrorField(result, code);
  return text == nullptr ? "" : text;
}

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

/// libpq gives each host's error a line, and indents the advice that follows one.
std::string joined_lines(const char* text) {
  std::string joined;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('\t')) joined += (joined.empty() ? "" : "; ") + line;
  }
  return joined;
}

/// For a row that fails a NOT NULL, a CHECK or a view's condition, the server's detail lists all its values.
bool details_whole_row(const PGresult* result) {
  const std::string_view state = error_field(result, PG_DIAG_SQLSTATE);
  const std::string_view raiser = error_field(result, PG_DIAG_SOURCE_FUNCTION);
  return (state == "23502" || state == "23514" || state == "44000") && raiser != "ExecFindPartition" &&
         raiser != "exec_stmt_raise";
}

/// Long details are cut short.
std::string message_of(const PGresult* result) {
  constexpr std::size_t kLongestDetail = 200;
  const std::string_view message = error_field(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string_view detail = details_whole_row(result) ? "" : error_field(result, PG_DIAG_MESSAGE_DETAIL);
  if (message.size() > 2 * kLongestDetail) return abbreviated(message);
  if (detail.empty()) return std::string(message);
  return fmt::format("{}: {}", message, detail.size() > kLongestDetail ? abbreviated(detail) : detail);
}

}  // namespace

void throw_error(const PGconn* connection, const PGresult* result, Sending sent) {
  const std::string hint(error_field(result, PG_DIAG_MESSAGE_HINT));
  const std::string_view state = error_field(result, PG_DIAG_SQLSTATE);
  const std::string message = state.empty() ? first_line(PQerrorMessage(connection)) : message_of(result);
  const auto is = [&](auto... prefixes) { return (... || state.starts_with(prefixes)); };
  // A trigger's RAISE may choose any code, and row security shares its code with a missing right.
  const std::string_view raiser = error_field(result, PG_DIAG_SOURCE_FUNCTION);

  if (PQstatus(connection) == CONNECTION_BAD || is("08", "57P")) {
    throw Failure(ErrorKind::NotReady, "connection-lost"_code, "the connection to the database was lost: " + message);
  }
  if (sent == Sending::UsersSql && !is("40", "55P03")) {
    throw Failure(is("53", "57") ? ErrorKind::NotReady : ErrorKind::Setup, "bad-sql"_code,
                  message.empty() ? "a COPY needs a file on the server here" : message, hint);
  }
  if (is("40001", "40P01", "42P07", "42701", "42710")) {  // The last three: another run just made the object.
    throw RetryableError(RetryPolicy::LockOutWriters, Failure(ErrorKind::NotReady, "other-writer"_code,
                                                              "another writer got in the way: " + message));
  }
  const std::string constraint(error_field(result, PG_DIAG_CONSTRAINT_NAME));
  if (is("23505", "23P01")) throw Refusal(Refusal::Cause::Uniqueness, message, hint, constraint);
  if (is("23503", "23001")) throw Refusal(Refusal::Cause::Reference, message, hint, constraint);
  if (raiser == "scanner_yyerror")
    throw setup_error("database-error"_code, message, hint);  // A syntax error in a trigger's SQL is no row's fault.
  // 42601 is also how tsvector and its like refuse a value, and 54000 how an index refuses a long one.
  // Extensions such as hstore and PostGIS give no code at all, which shows as XX000.
  if (is("22", "23", "44", "P0", "42601", "54000") || (sent == Sending::Values && is("XX000")) ||
      raiser == "exec_stmt_raise" || raiser == "ExecWithCheckOptions") {
    throw Refusal(Refusal::Cause::Value, message, hint, constraint);
  }
  if (is("55P03")) throw_lock_timeout();
  if (is("57014")) throw Failure(ErrorKind::NotReady, "database-error"_code, message, hint);
  if (is("42501")) {
    throw setup_error(
        "no-permission"_code, message,
        hint.empty() ? "a load needs GRANT SELECT, INSERT, UPDATE on the table, and DELETE for `mode` sync"_msg : hint);
  }
  throw Failure(is("42", "3F", "0A", "25006", "54011", "55000") ? ErrorKind::Setup : ErrorKind::Internal,
                "database-error"_code, message, hint);
}

void throw_lock_timeout() {
  throw Failure(ErrorKind::NotReady, "locked"_code, "another session holds a lock that the load needs",
                offer(any_value("wait"), "try again later, or raise {}"));
}

void throw_connection_error(const PGconn* connection, bool server_is_down, std::string_view states) {
  // These messages come from libpq and PgBouncer, and are always in English. libpq's ping reports its own configuration
  // errors as a server that does not respond.
  const std::string_view all = PQerrorMessage(connection);
  const auto says = [&](auto... words) { return (... || (all.find(words) != std::string::npos)); };
  const bool is_full = says("no more connections") || states.find("53300") != std::string_view::npos ||
                       states.find("57P03") != std::string_view::npos;
  const bool is_failing_over = says("session is read-only", "server is in hot standby mode");
  const bool is_misconfigured =
      says("invalid integer value", "invalid port number", "requirepeer", "certificate", "does not support SSL");
  const bool may_pass = (server_is_down && !is_misconfigured) || is_full || is_failing_over;
  throw Failure(may_pass ? ErrorKind::NotReady : ErrorKind::Setup, "cannot-connect"_code,
                joined_lines(PQerrorMessage(connection)));
}

}  // namespace upsert::postgres
