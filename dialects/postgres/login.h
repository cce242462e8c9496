// Reading a PostgreSQL connection string, and opening a connection.
#pragma once

#include <libpq-fe.h>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include "dialects/common/keepalives.h"
#include "dialects/common/settings.h"

namespace upsert::postgres {

/// Nothing if `url` is not meant for PostgreSQL. Neither the result nor a thrown Failure repeats a password.
std::optional<DatabaseInfo> describe_connection_string(const std::string& url);

using ConnectionHandle = std::unique_ptr<PGconn, decltype(&PQfinish)>;

/// Applies `kKeepalives`, except where the connection's own parameters give other values.
void default_keepalives(PGconn* connection);

/// Throws a Failure whose kind says whether a retry may help.
ConnectionHandle log_in(const ConnectionSettings& settings);

/// The server that a connection reached, among the hosts that its URL may name.
struct Server {
  std::string host;
  std::string address;
  std::string port;
};

/// Tries to connect while `keep_trying` returns true. A failed login does not throw: check the result's status. The
/// result's error messages carry their SQLSTATE.
ConnectionHandle try_to_log_in(const std::string& url, const Server& server, const std::function<bool()>& keep_trying);

/// Waits until the socket is ready for the poll(2) `events`. Returns false as soon as `keep_trying` does.
bool await_socket(const PGconn* connection, short events, const std::function<bool()>& keep_trying);

}  // namespace upsert::postgres
