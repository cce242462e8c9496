// Opening a connection to PostgreSQL.
#pragma once

#include <libpq-fe.h>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include "dialects/common/settings.h"

namespace upsert::postgres {

/// Nothing if `url` is not meant for PostgreSQL. Neither the result nor a thrown Failure repeats a password.
std::optional<DatabaseInfo> describe_connection_string(const std::string& url);

using ConnectionHandle = std::unique_ptr<PGconn, decltype(&PQfinish)>;

// Each end notices within about two minutes that the other has vanished, where the system's defaults take hours.
inline constexpr int kKeepaliveIdleSeconds = 60;
inline constexpr int kKeepaliveIntervalSeconds = 10;
inline constexpr int kKeepaliveCount = 6;
inline constexpr int kUserTimeoutMilliseconds = 120'000;

/// Throws a Failure whose kind says whether a retry may help.
ConnectionHandle log_in(const ConnectionSettings& settings);

/// Where a connection ended up, among the hosts that its URL may name.
struct Server {
  std::string host;
  std::string address;
  std::string port;
};

/// Connects for as long as `keep_trying`, and throws nothing. The errors of the result carry their SQLSTATE.
ConnectionHandle try_to_log_in(const std::string& url, const Server& server, const std::function<bool()>& keep_trying);

/// Waits until the connection's socket is ready for the `events` of poll(2). Returns false if it gave up.
bool await_socket(const PGconn* connection, short events, const std::function<bool()>& keep_trying);

}  // namespace upsert::postgres
