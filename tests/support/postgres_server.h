// A throwaway PostgreSQL server that listens only on a socket in a private folder.
#pragma once

#include <string>
#include <string_view>

#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace upsert::test {

/// The socket's name within its folder.
inline constexpr std::string_view kPostgresSocket = ".s.PGSQL.5432";
/// The one role that has to give a password. A test that needs it creates it.
inline constexpr std::string_view kGuardedRole = "guarded";

/// The URL of `database` on whatever listens in `folder`. `user` may be `name:password`.
std::string postgres_url(std::string_view folder, std::string_view database, std::string_view user = "postgres");

class PostgresServer {
 public:
  /// Returns when the server takes connections.
  PostgresServer();
  ~PostgresServer();

  /// The server that all tests of this process share. It starts on first use.
  static PostgresServer& shared();

  std::string socket_folder() const { return folder_.path(); }

 private:
  Scratch folder_;
  Process postmaster_;
};

}  // namespace upsert::test
