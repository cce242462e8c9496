#include "tests/behaviour/harness/commit_cutter.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <optional>
#include <vector>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "tests/support/postgres_server.h"

namespace upsert::test {
namespace {

using namespace std::string_view_literals;

/// A socket that `attach`, which is bind or connect, has tied to PostgreSQL's socket name in `folder`.
File socket_in(const std::string& folder, decltype(&::connect) attach) {
  const std::string path = fmt::format("{}/{}", folder, kPostgresSocket);
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  File socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), path);
  if (attach(socket.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw_errno("use " + path);
  }
  return socket;
}

/// What has arrived, which may be empty; or nothing at all if the peer is gone.
std::optional<std::string> receive(const File& socket, int flags = MSG_DONTWAIT) {
  std::string bytes(1 << 16, '\0');
  const ssize_t count = ::recv(socket.descriptor(), bytes.data(), bytes.size(), flags);
  if (count > 0) return bytes.substr(0, static_cast<std::size_t>(count));
  return count < 0 && errno == EAGAIN ? std::optional<std::string>("") : std::nullopt;
}

bool pass_on(const std::optional<std::string>& bytes, const File& socket) {
  return bytes && (bytes->empty() || ::send(socket.descriptor(), bytes->data(), bytes->size(), MSG_NOSIGNAL) >= 0);
}

}  // namespace

CommitCutter::CommitCutter(const Cut& cut) : cut_(cut), listener_(socket_in(folder_.path(), ::bind)) {
  if (::listen(listener_.descriptor(), SOMAXCONN) != 0) throw_errno("listen");
  thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

std::string CommitCutter::url(std::string_view database) const { return postgres_url(folder_.path(), database); }

void CommitCutter::serve(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::vector<pollfd> watched{{.fd = listener_.descriptor(), .events = POLLIN}};
    for (const Link& link : links_) {
      for (const File* end : {&link.client, &link.server}) {
        watched.push_back({.fd = end->descriptor(), .events = POLLIN});
      }
    }
    if (::poll(watched.data(), watched.size(), 10) <= 0) continue;

    links_.remove_if([&](const Link& link) { return !relay(link); });
    if (watched.front().revents == 0) continue;
    File client(::accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "a client");
    if (has_cut_ && cut_.stays_down) continue;
    links_.push_back({std::move(client), socket_in(PostgresServer::shared().socket_folder(), ::connect)});
  }
}

bool CommitCutter::relay(const Link& link) {
  const std::optional<std::string> request = receive(link.client);
  // The protocol ends a statement's text with a NUL.
  const bool commits = request && ascii_lower(*request).find("commit\0"sv) != std::string::npos;
  if (!commits || cut_.commits_before-- != 0) {
    return pass_on(request, link.server) && pass_on(receive(link.server), link.client);
  }
  if (cut_.commit_arrives && !cut_.stays_silent && pass_on(request, link.server)) receive(link.server, 0);
  has_cut_ = true;
  return cut_.stays_silent;
}

}  // namespace upsert::test
