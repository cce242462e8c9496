#include "tests/support/mysql_server.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

namespace upsert::test {
namespace {

std::string server_program() {
  const char* chosen = std::getenv("UPSERT_TEST_MYSQL");
  return chosen != nullptr ? chosen : MYSQL_SERVER;
}

Process start_mysql(const Scratch& folder) {
  const auto command = [&](const std::string& program, const Arguments& own) {
    Arguments all{program,
                  "--no-defaults",
                  "--datadir=" + folder.path("data"),
                  "--tmpdir=" + folder.path(),
                  "--loose-innodb-log-file-size=8M",
                  "--innodb-flush-log-at-trx-commit=0",
                  "--skip-name-resolve"};
    if (::geteuid() == 0) all.emplace_back("--user=root");
    all.insert(all.end(), own.begin(), own.end());
    return all;
  };
  // The last three would each spoil a reader that took the server as it found it.
  Arguments serving{"--socket=" + folder.path("socket"),
                    "--skip-networking",
                    "--skip-log-bin",
                    "--local-infile",
                    "--default-time-zone=+05:00",
                    "--transaction-isolation=READ-COMMITTED",
                    "--sql-mode=PAD_CHAR_TO_FULL_LENGTH,ANSI_QUOTES"};
  if (MysqlServer::is_mariadb()) {
    run_program(command("mariadb-install-db", {"--auth-root-authentication-method=normal", "--skip-test-db"}));
    serving.insert(serving.end(), {"--skip-ssl", "--debug-no-sync"});
    return Process(command(server_program(), serving));
  }
  run_program(command(server_program(), {"--initialize-insecure"}));
  serving.insert(serving.end(), {"--tls-version=", "--mysqlx=off"});
  return Process(command(server_program(), serving));
}

}  // namespace

std::string mysql_url(std::string_view socket, std::string_view database, std::string_view user) {
  return fmt::format("mysql://{}@/{}?socket={}", user, database, socket);
}

MysqlServer::MysqlServer() : server_(start_mysql(folder_)) {
  wait_until("MySQL's start", [&] {
    if (!server_.running()) throw std::runtime_error("MySQL did not start: " + server_.wait().err);
    try {
      return open("mysql") != nullptr;
    } catch (const std::runtime_error&) {
      return false;
    }
  });
  open("mysql")->execute("set global sql_select_limit = 1");
}

MysqlServer& MysqlServer::shared() {
  static MysqlServer server;
  return server;
}

bool MysqlServer::is_mariadb() { return server_program().ends_with("mariadbd"); }

}  // namespace upsert::test
