#include "dialects/mysql/connection.h"

#include <errmsg.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mysqld_error.h>
#include <sys/socket.h>

#include <algorithm>
#include <cmath>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/common/sql.h"

namespace upsert::mysql {
namespace {

/// The most that the server's timeouts take.
constexpr double kYearSeconds = 31'536'000;

// The server's `sql_mode` stays, since the user's queries were written for it. The timeouts let the source wait while
// the target is locked and read.
constexpr std::string_view kSessionSettings = R"(
  SET time_zone = '+00:00', sql_select_limit = 18446744073709551615, group_concat_max_len = 4294967295,
      sql_auto_is_null = 0, sql_mode = REPLACE(@@sql_mode, 'PAD_CHAR_TO_FULL_LENGTH', SPACE(0)),
      net_write_timeout = 3600, wait_timeout = 28800, lock_wait_timeout = {:.0f})";

TextRows rows_of(MYSQL_RES* result) {
  TextRows rows;
  while (char* const* row = mysql_fetch_row(result)) {
    const std::span lengths(mysql_fetch_lengths(result), mysql_num_fields(result));
    std::vector<std::string>& cells = rows.emplace_back();
    for (const unsigned long length : lengths) cells.emplace_back(std::string_view(*row++, length));
  }
  return rows;
}

}  // namespace

Connection::Connection(const Login& login, double wait_seconds)
    : handle_(log_in(login, wait_seconds)), socket_(mysql_get_socket(handle())) {
  // NAMES undoes an `init_connect` that asks for another character set.
  execute({"SET NAMES utf8mb4", fmt::format(kSessionSettings, std::clamp(std::ceil(wait_seconds), 1., kYearSeconds)),
           "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"});
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the session.
std::vector<TextRows> Connection::execute(const std::vector<std::string>& statements) {
  const std::string sql = fmt::to_string(fmt::join(statements, ";"));
  std::vector<TextRows> results;
  int status = mysql_real_query(handle(), sql.data(), sql.size());
  for (; status == 0; status = mysql_next_result(handle())) {
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_store_result(handle()),
                                                                          &mysql_free_result);
    if (mysql_errno(handle()) != 0) break;
    results.push_back(result ? rows_of(result.get()) : TextRows());
  }
  if (results.size() != statements.size()) throw_error(mysql_errno(handle()), mysql_error(handle()), Author::Dialect);
  return results;
}

void Connection::cut() const { ::shutdown(socket_, SHUT_RDWR); }

void throw_error(unsigned number, const std::string& message, Author author) {
  constexpr unsigned kMysqlStatementTimeout = 3024;
  constexpr unsigned kMysqlIdleTimeout = 4031;
  const auto is = [&](auto... numbers) { return (... || (number == static_cast<unsigned>(numbers))); };
  if (is(CR_SERVER_GONE_ERROR, CR_SERVER_LOST, CR_SERVER_LOST_EXTENDED, CR_SSL_CONNECTION_ERROR, CR_ERR_NET_READ,
         CR_ERR_NET_WRITE, ER_SERVER_SHUTDOWN, ER_CONNECTION_KILLED, kMysqlIdleTimeout)) {
    throw Failure(ErrorKind::NotReady, "connection-lost"_code, "the connection to the database was lost: " + message);
  }
  if (is(ER_LOCK_WAIT_TIMEOUT, ER_LOCK_DEADLOCK)) {
    throw Failure(ErrorKind::NotReady, "locked"_code, "another session has locked a table, or is altering it",
                  offer(any_value("wait"), "try again later, or raise {}"));
  }
  if (is(ER_TABLE_DEF_CHANGED))
    throw Failure(ErrorKind::NotReady, "other-writer"_code, "a table was rebuilt after the snapshot", "try again");
  if (is(ER_QUERY_INTERRUPTED, ER_FILSORT_ABORT, ER_STATEMENT_TIMEOUT, kMysqlStatementTimeout))
    throw Failure(ErrorKind::NotReady, "database-error"_code, message);
  if (author == Author::User) throw setup_error("bad-sql"_code, message);
  if (is(ER_TABLEACCESS_DENIED_ERROR, ER_COLUMNACCESS_DENIED_ERROR, ER_DBACCESS_DENIED_ERROR))
    throw setup_error("no-permission"_code, message);
  const bool is_setup = is(ER_NO_SUCH_TABLE, ER_VIEW_INVALID, ER_NO_SUCH_USER, ER_TOO_BIG_SELECT);
  throw Failure(is_setup ? ErrorKind::Setup : ErrorKind::Internal, "database-error"_code, message);
}

std::string backquoted(std::string_view name) { return quote_name(name, '`'); }

std::string bytes_literal(std::string_view bytes) {
  Bytes hex;
  append_hex(hex, bytes);
  return fmt::format("X'{}'", hex.view());
}

std::string text_literal(std::string_view text) { return "_utf8mb4 " + bytes_literal(text); }

}  // namespace upsert::mysql
