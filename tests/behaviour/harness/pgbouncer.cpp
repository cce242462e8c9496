#include "tests/behaviour/harness/pgbouncer.h"

#include <fmt/format.h>

#include <filesystem>

#include "tests/support/postgres_server.h"

namespace upsert::test {
namespace {

constexpr std::string_view kPoolSettings = R"(
[databases]
* = host={} port=5432

[pgbouncer]
unix_socket_dir = {}
listen_port = 5432
auth_type = trust
auth_file = users
pool_mode = transaction
default_pool_size = 1
)";

Process start_pool(const Scratch& folder) {
  give_to_server(folder.path());
  folder.write("users", R"("postgres" "")");
  folder.write("pool.ini", fmt::format(kPoolSettings, PostgresServer::shared().socket_folder(), folder.path()));
  return Process({PGBOUNCER, "pool.ini"}, {.folder = folder.path(), .as_server = true});
}

}  // namespace

PgBouncer::PgBouncer() : process_(start_pool(folder_)) {
  wait_until("PgBouncer's start", [&] { return std::filesystem::exists(folder_.path(kPostgresSocket)); });
}

std::string PgBouncer::url(std::string_view database) const { return postgres_url(folder_.path(), database); }

}  // namespace upsert::test
