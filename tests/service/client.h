// A connection on loopback that sends exactly the bytes that a test gives it, however wrong or slow.
#pragma once

#include <string>
#include <string_view>

#include "core/base/file.h"
#include "tests/support/report.h"

namespace upsert::test {

struct Answer {
  int status = 0;  ///< 0 if the connection ended without one.
  std::string head;
  std::string body;

  Report report() const { return Report(body); }
};

class Client {
 public:
  explicit Client(int port);

  void send(std::string_view bytes) const { socket_.write(bytes); }
  /// Waits for the next answer, which may be a 100 Continue.
  Answer receive() const;
  /// As a client that dies does, but its answer can still be read.
  void stop_sending() const;

 private:
  File socket_;
};

}  // namespace upsert::test
