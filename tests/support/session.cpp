#include "tests/support/session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <libpq-fe.h>
#include <mysql.h>
#include <sqlite3.h>

#include <span>
#include <stdexcept>

namespace upsert::test {
namespace {

[[noreturn]] void throw_refusal(std::string_view message, std::string_view sql) {
  throw std::runtime_error(fmt::format("{} in: {:.500}", message, sql));
}

/// Joins `cell(0)` to `cell(count - 1)` into one row.
std::string joined_row(int count, const auto& cell) {
  std::string row;
  for (int column = 0; column < count; ++column) row += (column > 0 ? "|" : "") + cell(column);
  return row;
}

class SqliteSession final : public Session {
 public:
  explicit SqliteSession(const std::string& path) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(path.c_str(), &opened);
    database_.reset(opened);
    if (status != SQLITE_OK) throw_refusal(sqlite3_errstr(status), path);
    sqlite3_busy_timeout(opened, 60'000);
    sqlite3_exec(opened, "pragma synchronous = off", nullptr, nullptr, nullptr);
  }

  Rows rows(const std::string& sql) override {
    Rows result;
    for (const char* rest = sql.c_str(); *rest != '\0';) {
      sqlite3_stmt* prepared = nullptr;
      if (sqlite3_prepare_v2(database_.get(), rest, -1, &prepared, &rest) != SQLITE_OK) fail(sql);
      if (prepared == nullptr) continue;
      const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared, sqlite3_finalize);
      result.clear();
      int status = SQLITE_OK;
      while ((status = sqlite3_step(prepared)) == SQLITE_ROW) {
        result.push_back(
            joined_row(sqlite3_column_count(prepared), [&](int column) { return cell(prepared, column); }));
      }
      if (status != SQLITE_DONE) fail(sql);
    }
    return result;
  }

 private:
  [[noreturn]] void fail(std::string_view sql) { throw_refusal(sqlite3_errmsg(database_.get()), sql); }

  static std::string cell(sqlite3_stmt* statement, int column) {
    const int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL) return "~";
    if (type == SQLITE_FLOAT) return fmt::format("{}", sqlite3_column_double(statement, column));
    const auto* data = static_cast<const unsigned char*>(sqlite3_column_blob(statement, column));
    const std::span bytes(data, static_cast<std::size_t>(sqlite3_column_bytes(statement, column)));
    return type == SQLITE_BLOB ? fmt::format("\\x{:02x}", fmt::join(bytes, ""))
                               : std::string(bytes.begin(), bytes.end());
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
};

class PostgresSession final : public Session {
 public:
  explicit PostgresSession(const std::string& url) : connection_(PQconnectdb(url.c_str()), PQfinish) {
    if (PQstatus(connection_.get()) != CONNECTION_OK) throw_refusal(PQerrorMessage(connection_.get()), url);
    // A test may change the database's defaults, and must still read values in one spelling.
    rows(
        "set client_min_messages = error; set client_encoding = utf8; set timezone = utc; set datestyle = iso;"
        "set intervalstyle = postgres; set extra_float_digits = 1; set bytea_output = hex");
  }

  Rows rows(const std::string& sql) override {
    const std::unique_ptr<PGresult, decltype(&PQclear)> answer(PQexec(connection_.get(), sql.c_str()), PQclear);
    const ExecStatusType status = PQresultStatus(answer.get());
    if (status == PGRES_FATAL_ERROR) throw_refusal(PQerrorMessage(connection_.get()), sql);
    Rows result;
    for (int row = 0; row < PQntuples(answer.get()); ++row) {
      result.push_back(joined_row(PQnfields(answer.get()), [&](int column) -> std::string {
        return PQgetisnull(answer.get(), row, column) != 0 ? "~" : PQgetvalue(answer.get(), row, column);
      }));
    }
    return result;
  }

 private:
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

class MysqlSession final : public Session {
 public:
  MysqlSession(const std::string& socket, const std::string& database) {
    const my_bool no = 0;
    mysql_options(connection_.get(), MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &no);
    if (mysql_real_connect(connection_.get(), "localhost", "root", "", database.c_str(), 0, socket.c_str(),
                           CLIENT_MULTI_STATEMENTS) == nullptr) {
      throw_refusal(mysql_error(connection_.get()), socket);
    }
    rows(
        "set names utf8mb4; set time_zone = '+00:00', sql_select_limit = 1000000000,"
        "sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES,ALLOW_INVALID_DATES'");
  }

  Rows rows(const std::string& sql) override {
    MYSQL* connection = connection_.get();
    Rows result;
    for (int status = mysql_real_query(connection, sql.data(), sql.size()); status == 0;
         status = mysql_next_result(connection)) {
      const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> answer(mysql_store_result(connection),
                                                                            mysql_free_result);
      if (mysql_errno(connection) != 0) break;
      result.clear();
      while (char* const* row = answer ? mysql_fetch_row(answer.get()) : nullptr) {
        result.push_back(joined_row(static_cast<int>(mysql_num_fields(answer.get())), [&](int column) -> std::string {
          return row[column] == nullptr ? "~" : row[column];
        }));
      }
    }
    if (mysql_errno(connection) != 0) throw_refusal(mysql_error(connection), sql);
    return result;
  }

 private:
  std::unique_ptr<MYSQL, decltype(&mysql_close)> connection_{mysql_init(nullptr), mysql_close};
};

}  // namespace

std::string Session::value(const std::string& query) {
  const Rows result = rows(query);
  if (result.size() != 1) throw_refusal(fmt::format("{} rows instead of one", result.size()), query);
  return result.front();
}

std::unique_ptr<Session> open_sqlite(const std::string& path) { return std::make_unique<SqliteSession>(path); }

std::unique_ptr<Session> open_mysql(const std::string& socket, const std::string& database) {
  return std::make_unique<MysqlSession>(socket, database);
}

std::unique_ptr<Session> open_postgres(const std::string& url) { return std::make_unique<PostgresSession>(url); }

}  // namespace upsert::test
