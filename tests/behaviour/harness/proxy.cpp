#include "tests/behaviour/harness/proxy.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/un.h>

#include <vector>

#include "core/base/problem.h"
#include "tests/support/mysql_server.h"
#include "tests/support/postgres_server.h"

namespace upsert::test {
namespace {

std::string socket_in(const std::string& folder) { return fmt::format("{}/{}", folder, kPostgresSocket); }

std::string socket_of(Engine engine) {
  return engine == Engine::Mysql ? MysqlServer::shared().socket() : socket_in(PostgresServer::shared().socket_folder());
}

/// A socket that `attach`, which is bind or connect, has tied to `path`.
File socket_at(const std::string& path, decltype(&::connect) attach) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  File socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), path);
  if (attach(socket.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw_errno("use " + path);
  }
  return socket;
}

}  // namespace

Proxy::Proxy(std::function<bool(const Link&)> relay, std::function<bool()> is_up, Engine engine)
    : relay_(std::move(relay)),
      is_up_(std::move(is_up)),
      engine_(engine),
      listener_(socket_at(socket_in(folder_.path()), ::bind)) {
  if (::listen(listener_.descriptor(), SOMAXCONN) != 0) throw_errno("listen");
  thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

std::string Proxy::url(std::string_view database) const {
  return engine_ == Engine::Mysql ? mysql_url(socket_in(folder_.path()), database)
                                  : postgres_url(folder_.path(), database);
}

std::optional<std::string> Proxy::receive(const File& socket, int flags) {
  std::string bytes(1 << 16, '\0');
  const ssize_t count = ::recv(socket.descriptor(), bytes.data(), bytes.size(), flags);
  if (count > 0) return bytes.substr(0, static_cast<std::size_t>(count));
  return count < 0 && errno == EAGAIN ? std::optional<std::string>("") : std::nullopt;
}

bool Proxy::pass_on(const std::optional<std::string>& bytes, const File& socket) {
  return bytes && (bytes->empty() || ::send(socket.descriptor(), bytes->data(), bytes->size(), MSG_NOSIGNAL) >= 0);
}

void Proxy::serve(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::vector<pollfd> watched{{.fd = listener_.descriptor(), .events = POLLIN}};
    for (const Link& link : links_) {
      for (const File* end : {&link.client, &link.server}) {
        watched.push_back({.fd = end->descriptor(), .events = POLLIN});
      }
    }
    if (::poll(watched.data(), watched.size(), 10) <= 0) continue;

    links_.remove_if([&](const Link& link) { return !relay_(link); });
    if (watched.front().revents == 0) continue;
    File client(::accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "a client");
    if (is_up_()) links_.push_back({std::move(client), socket_at(socket_of(engine_), ::connect)});
  }
}

}  // namespace upsert::test
