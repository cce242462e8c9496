// A proxy in front of one of the tests' servers, for tests of what a network does to a load.
#pragma once

#include <sys/socket.h>

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <thread>

#include "core/base/file.h"
#include "tests/support/database.h"
#include "tests/support/scratch.h"

namespace upsert::test {

/// Listens on a socket in a private folder. Its two functions run on a thread of its own.
class Proxy {
 public:
  struct Link {
    File client;
    File server;
  };

  /// `relay` passes on what has arrived at either end, and returns false when the link is to be closed. A new client is
  /// turned away unless `is_up`.
  Proxy(std::function<bool(const Link&)> relay, std::function<bool()> is_up, Engine engine = Engine::Postgres);

  std::string url(std::string_view database) const;

  /// What has arrived, which may be empty; or nothing at all if the peer is gone.
  static std::optional<std::string> receive(const File& socket, int flags = MSG_DONTWAIT);
  static bool pass_on(const std::optional<std::string>& bytes, const File& socket);

 private:
  void serve(const std::stop_token& stop);

  std::function<bool(const Link&)> relay_;
  std::function<bool()> is_up_;
  Engine engine_;
  Scratch folder_;
  File listener_;
  std::list<Link> links_;
  std::jthread thread_;  // Last, so that it stops before the rest goes.
};

}  // namespace upsert::test
