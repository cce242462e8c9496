#include "dialects/postgres/login.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>

#include "core/base/problem.h"
#include "dialects/postgres/connection.h"

namespace upsert::postgres {
namespace {

constexpr int kOldestServer = 12'00'00;

/// The parameters after "dbname" override the user's connection string, unless they are empty.
struct Parameters {
  static constexpr std::array<const char*, 7> kKeywords{
      "fallback_application_name", "dbname", "client_encoding", "host", "hostaddr", "port", nullptr};

  Parameters(const std::string& url, const Server& server)
      : values{"upsert", url.c_str(), "UTF8", server.host.c_str(), server.address.c_str(), server.port.c_str(),
               nullptr} {}

  std::array<const char*, 7> values;
};

/// libpq keeps no SQLSTATE for a failed login, and the server's message may be in any language. So the login is tried
/// once more, in a way that reports the SQLSTATE.
[[noreturn]] void explain_failure(const PGconn* failed, const std::string& url, const Parameters& parameters) {
  const bool timed_out = std::string_view(PQerrorMessage(failed)).find("timeout expired") != std::string_view::npos;
  const PGPing answer =
      timed_out ? PQPING_NO_RESPONSE : PQpingParams(Parameters::kKeywords.data(), parameters.values.data(), 1);
  std::string states;
  if (answer == PQPING_OK) {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    const ConnectionHandle again = try_to_log_in(url, {}, [&] { return std::chrono::steady_clock::now() < limit; });
    if (PQstatus(again.get()) == CONNECTION_OK) throw_connection_error(failed, true, "");
    states = PQerrorMessage(again.get());
  }
  throw_connection_error(failed, answer == PQPING_NO_RESPONSE || answer == PQPING_REJECT, states);
}

}  // namespace

// The defaults are set on the socket, because as connection parameters they would override a service file's values.
void default_keepalives(PGconn* connection) {
  struct Default {
    std::string_view keyword;
    int option;
    int value;
  };
  constexpr std::array<Default, 4> kDefaults{{{"keepalives_idle", TCP_KEEPIDLE, kKeepaliveIdleSeconds},
                                              {"keepalives_interval", TCP_KEEPINTVL, kKeepaliveIntervalSeconds},
                                              {"keepalives_count", TCP_KEEPCNT, kKeepaliveCount},
                                              {"tcp_user_timeout", TCP_USER_TIMEOUT, kUserTimeoutMilliseconds}}};
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> given(PQconninfo(connection), &PQconninfoFree);
  for (const PQconninfoOption* each = given.get(); each != nullptr && each->keyword != nullptr; ++each) {
    const auto* fallback = std::ranges::find(kDefaults, each->keyword, &Default::keyword);
    if (fallback == kDefaults.end() || each->val != nullptr) continue;
    // This fails harmlessly on a Unix socket, which needs no keepalives.
    ::setsockopt(PQsocket(connection), IPPROTO_TCP, fallback->option, &fallback->value, sizeof fallback->value);
  }
}

ConnectionHandle log_in(const ConnectionSettings& settings) {
  // The default goes in the environment, the only place that both the URL and a service file override.
  ::setenv("PGCONNECT_TIMEOUT", std::to_string(std::max(2L, std::lround(settings.wait_seconds))).c_str(), 0);
  const Server any;
  const Parameters parameters(settings.url, any);
  ConnectionHandle handle(PQconnectdbParams(Parameters::kKeywords.data(), parameters.values.data(), 1), &PQfinish);
  if (PQstatus(handle.get()) != CONNECTION_OK) explain_failure(handle.get(), settings.url, parameters);
  if (PQserverVersion(handle.get()) < kOldestServer) {
    const char* version = PQparameterStatus(handle.get(), "server_version");
    throw setup_error("old-server"_code,
                      fmt::format("the server is PostgreSQL {}, and upsert needs PostgreSQL 12 or later",
                                  version != nullptr ? version : "of an unknown version"));
  }
  default_keepalives(handle.get());
  PQsetNoticeProcessor(handle.get(), [](void*, const char*) {}, nullptr);
  return handle;
}

ConnectionHandle try_to_log_in(const std::string& url, const Server& server, const std::function<bool()>& keep_trying) {
  const Parameters parameters(url, server);
  ConnectionHandle handle(PQconnectStartParams(Parameters::kKeywords.data(), parameters.values.data(), 1), &PQfinish);
  PQsetErrorVerbosity(handle.get(), PQERRORS_SQLSTATE);
  PQsetNoticeProcessor(handle.get(), [](void*, const char*) {}, nullptr);
  PostgresPollingStatusType step = PGRES_POLLING_WRITING;
  while (PQstatus(handle.get()) != CONNECTION_BAD && step != PGRES_POLLING_OK &&
         await_socket(handle.get(), step == PGRES_POLLING_READING ? POLLIN : POLLOUT, keep_trying)) {
    step = PQconnectPoll(handle.get());
  }
  return handle;
}

bool await_socket(const PGconn* connection, short events, const std::function<bool()>& keep_trying) {
  constexpr int kMillisecondsBetweenChecks = 20;
  for (pollfd socket{.fd = PQsocket(connection), .events = events}; keep_trying();) {
    if (::poll(&socket, 1, kMillisecondsBetweenChecks) > 0) return true;
  }
  return false;
}

}  // namespace upsert::postgres
