// An HTTP/1.1 server and its event loop. It starts no thread, so that its process can fork.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "apps/service/http.h"
#include "core/base/file.h"

namespace upsert {

struct HttpSettings {
  std::string host = "127.0.0.1";
  std::string port = "8080";  ///< 0 takes any free one.
  std::uint64_t max_body = std::uint64_t{4} << 30U;
  /// For a request's head, for each 64 KiB of its body, and for its answer to be taken.
  std::chrono::duration<double> timeout{30};
};

class HttpServer {
 public:
  /// One more closes the connection that has been idle for longest, so that idle ones keep nobody out.
  static constexpr std::size_t kMostConnections = 512;

  /// Whatever it throws becomes the answer.
  using Router = std::function<HttpRouting(const HttpRequest&)>;

  /// Listens from now on, or throws a Failure.
  explicit HttpServer(const HttpSettings& settings);
  ~HttpServer();

  std::string url() const;

  /// Returns after `stop`, once every finished task's answer has gone out and every `when_readable` has been called.
  void run(Router router);
  /// Takes no more connections, and closes those that are owed no answer.
  void stop();

  /// Has `run` call `then`, once, when `file` can be read. It must stay open until then.
  void when_readable(const File& file, std::function<void()> then);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace upsert
