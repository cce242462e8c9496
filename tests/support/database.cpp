#include "tests/support/database.h"

#include <fmt/format.h>

#include <algorithm>

#include "tests/support/mysql_server.h"
#include "tests/support/postgres_server.h"

namespace upsert::test {
namespace {

constexpr const char* kSqliteTables = R"(
  select printf('"%w"', name) from sqlite_schema where type = 'table' order by name)";
constexpr const char* kPostgresTables = R"(
  select oid::regclass from pg_class
  where relkind in ('r', 'f') and relpersistence <> 't' and relnamespace::regnamespace::text !~ '^(pg_|information_schema)'
  order by oid)";

Session& administrator() {
  static const auto session = open_postgres(postgres_url(PostgresServer::shared().socket_folder(), "postgres"));
  return *session;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, Engine engine) {
  if (engine == Engine::Mysql) return out << "mysql";
  return out << (engine == Engine::Sqlite ? "sqlite" : "postgres");
}

TestDatabase::TestDatabase(Engine engine) : engine_(engine), url_(folder_.path("test.db")) {
  static int created = 0;
  if (engine != Engine::Sqlite) name_ = fmt::format("test{}", ++created);
  if (engine == Engine::Mysql) {
    MysqlServer::shared().open("mysql")->execute("create database " + name_ + " collate utf8mb4_general_ci");
    url_ = mysql_url(MysqlServer::shared().socket(), name_);
  } else if (is_postgres()) {
    static const bool has_strategies = std::stoi(administrator().value("show server_version_num")) >= 15'00'00;
    administrator().execute("create database " + name_ + (has_strategies ? " strategy file_copy" : ""));
    url_ = postgres_url(PostgresServer::shared().socket_folder(), name_);
  }
  session_ = connect();
}

TestDatabase::~TestDatabase() {
  session_.reset();
  if (!is_postgres()) return;
  EXPECT_NO_THROW(administrator().execute("drop database " + name_ + " with (force)"));
}

std::unique_ptr<Session> TestDatabase::connect() const {
  if (engine_ == Engine::Mysql) return MysqlServer::shared().open(name_);
  return is_postgres() ? open_postgres(url_) : open_sqlite(url_);
}

Rows TestDatabase::snapshot() {
  Rows all;
  for (const std::string& table : rows(is_postgres() ? kPostgresTables : kSqliteTables)) {
    // The outer join gives a row of NULLs, which shows the number of columns even of an empty table.
    all.push_back(fmt::format("{}: {}", table,
                              value(fmt::format("select t.* from (select 1) one left join {} t on false", table))));
    Rows stored = rows("select * from " + table);
    std::ranges::sort(stored);
    all.insert(all.end(), stored.begin(), stored.end());
  }
  return all;
}

}  // namespace upsert::test
