// A throwaway MariaDB or MySQL server that listens only on a socket in a private folder, and offers no TLS.
// UPSERT_TEST_MYSQL may name its program.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/session.h"

namespace upsert::test {

/// The URL of `database` on whatever listens at `socket`. `user` may be `name:password`.
std::string mysql_url(std::string_view socket, std::string_view database, std::string_view user = "root");

class MysqlServer {
 public:
  /// Returns when the server takes connections.
  MysqlServer();

  /// The server that all tests of this process share. It starts on first use.
  static MysqlServer& shared();
  static bool is_mariadb();

  std::string socket() const { return folder_.path("socket"); }
  /// In it, double quotes are for names, a backslash is plain, and times are in UTC.
  std::unique_ptr<Session> open(const std::string& database) const { return open_mysql(socket(), database); }

 private:
  Scratch folder_;
  Process server_;
};

}  // namespace upsert::test
