#include "dialects/postgres/snapshots.h"

#include <fmt/format.h>

#include <chrono>

#include "dialects/postgres/catalog.h"

namespace upsert::postgres {
namespace {

/// The places of a snapshot's terms.
enum Term : std::uint8_t { SnapshotName, Host, HostAddress, Port };

// The transaction's own counters show whether it has written to the table, even by a trigger or a cascade. A load takes
// at most half of the free connections, and none if its role or its database has a limit of its own. Each connection
// locks every partition and index, and the server has room for twice as many locks as are allowed for here.
constexpr const char* kMayShare = R"(
  SELECT current_setting('track_counts')::bool
           AND NOT EXISTS (SELECT FROM family WHERE pg_stat_get_xact_tuples_inserted(oid)
                             + pg_stat_get_xact_tuples_updated(oid) + pg_stat_get_xact_tuples_deleted(oid) > 0)
           AND (SELECT rolconnlimit < 0 FROM pg_roles WHERE rolname = session_user)
           AND (SELECT datconnlimit < 0 FROM pg_database WHERE datname = current_database()),
         least((current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
                 - (SELECT sum(numbackends) FROM pg_stat_database)) / 2,
               current_setting('max_connections')::bigint * current_setting('max_locks_per_transaction')::int
                 / (SELECT sum(1 + (SELECT count(*) FROM pg_index WHERE indrelid = family.oid))::bigint FROM family) - 1),
         pg_export_snapshot())";

}  // namespace

std::optional<Snapshot> export_snapshot(Connection& connection, const Table& table) {
  const Result found = connection.query(std::string(kWithFamily) + kMayShare, {table.id});
  if (!found.boolean(0, 0) || found.integer(0, 1) <= 0) return std::nullopt;
  const Server server = connection.server();
  return Snapshot{table.id,
                  {found.text(0, 2), server.host, server.address, server.port},
                  static_cast<std::uint64_t>(found.integer(0, 1))};
}

ConnectionHandle log_in_beside(const std::string& url, const Snapshot& snapshot) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  const Server server{snapshot.terms.at(Host), snapshot.terms.at(HostAddress), snapshot.terms.at(Port)};
  ConnectionHandle handle = try_to_log_in(url, server, [&] { return std::chrono::steady_clock::now() < limit; });
  if (PQstatus(handle.get()) != CONNECTION_OK)
    throw Failure(ErrorKind::NotReady, "cannot-connect"_code, "no further connection is to be had");
  PQsetErrorVerbosity(handle.get(), PQERRORS_DEFAULT);
  default_keepalives(handle.get());
  return handle;
}

void import_snapshot(Connection& connection, const Snapshot& snapshot) {
  connection.begin();
  connection.execute(fmt::format("SET TRANSACTION SNAPSHOT {}; LOCK TABLE {} IN ACCESS SHARE MODE NOWAIT",
                                 connection.quote_literal(snapshot.terms.at(SnapshotName)), snapshot.table_id));
}

}  // namespace upsert::postgres
