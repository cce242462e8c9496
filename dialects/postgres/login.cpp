#include "dialects/postgres/login.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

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

ConnectionHandle connect_to(const std::string& url, const Server& server) {
  return {PQconnectdbParams(Parameters::kKeywords.data(), Parameters(url, server).values.data(), 1), &PQfinish};
}

/// Where no host is named, a libpq that is not the distribution's, such as the archive's, looks for a socket in /tmp.
/// The distribution's server has it elsewhere.
std::optional<Server> overlooked_local_server(PGconn* failed) {
  constexpr const char* kFolder = "/var/run/postgresql";
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> given(PQconninfo(failed), &PQconninfoFree);
  if (!given || PQhost(failed) == nullptr || std::string_view(PQhost(failed)) != "/tmp") return std::nullopt;
  for (const PQconninfoOption* each = given.get(); each->keyword != nullptr; ++each) {
    if (std::string_view(each->keyword) == "host" && each->val != nullptr && *each->val != '\0') return std::nullopt;
  }
  const auto has_socket = [&](std::string_view folder) {
    return ::access(fmt::format("{}/.s.PGSQL.{}", folder, PQport(failed)).c_str(), F_OK) == 0;
  };
  if (has_socket("/tmp") || !has_socket(kFolder)) return std::nullopt;
  return Server{.host = kFolder};
}

/// libpq keeps no SQLSTATE for a failed login, and the server's message may be in any language. So the login is tried
/// once more, in a way that reports the SQLSTATE.
[[noreturn]] void explain_failure(const PGconn* failed, const std::string& url, const Server& server) {
  const Parameters parameters(url, server);
  const bool timed_out = std::string_view(PQerrorMessage(failed)).find("timeout expired") != std::string_view::npos;
  const PGPing answer =
      timed_out ? PQPING_NO_RESPONSE : PQpingParams(Parameters::kKeywords.data(), parameters.values.data(), 1);
  std::string states;
  if (answer == PQPING_OK) {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    const ConnectionHandle again = try_to_log_in(url, server, [&] { return std::chrono::steady_clock::now() < limit; });
    if (PQstatus(again.get()) == CONNECTION_OK) throw_connection_error(failed, true, "");
    states = PQerrorMessage(again.get());
  }
  throw_connection_error(failed, answer == PQPING_NO_RESPONSE || answer == PQPING_REJECT, states);
}

}  // namespace

// The defaults are set on the socket, because as connection parameters they would override a service file's values.
void default_keepalives(PGconn* connection) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> given(PQconninfo(connection), &PQconninfoFree);
  for (const PQconninfoOption* each = given.get(); each != nullptr && each->keyword != nullptr; ++each) {
    const auto* fallback = std::ranges::find(kKeepalives, each->keyword, &Keepalive::keyword);
    if (fallback != kKeepalives.end() && each->val == nullptr) fallback->apply(PQsocket(connection));
  }
}

ConnectionHandle log_in(const ConnectionSettings& settings) {
  // The default goes in the environment, the only place that both the URL and a service file override.
  ::setenv("PGCONNECT_TIMEOUT", std::to_string(std::max(2L, std::lround(settings.wait_seconds))).c_str(), 0);
  ConnectionHandle handle = connect_to(settings.url, {});
  if (PQstatus(handle.get()) != CONNECTION_OK) {
    const std::optional<Server> local = overlooked_local_server(handle.get());
    if (local) handle = connect_to(settings.url, *local);
    if (PQstatus(handle.get()) != CONNECTION_OK) explain_failure(handle.get(), settings.url, local.value_or(Server{}));
  }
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
