#include "tests/service/client.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include "core/base/problem.h"

namespace upsert::test {

Client::Client(int port) : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "the connection") {
  const timeval far_too_long{.tv_sec = 90};
  ::setsockopt(socket_.descriptor(), SOL_SOCKET, SO_RCVTIMEO, &far_too_long, sizeof far_too_long);
  const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
  if (::connect(socket_.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw_errno("connect to the service");
  }
}

Answer Client::receive() const {
  Answer answer;
  for (char c = 0; !answer.head.ends_with("\r\n\r\n"); answer.head += c) {
    if (socket_.read({&c, 1}) == 0) return answer;
  }
  answer.status = std::stoi(answer.head.substr(answer.head.find(' ')));
  constexpr std::string_view kLength = "Content-Length:";
  if (const std::size_t field = answer.head.find(kLength); field != std::string::npos) {
    answer.body.resize(std::stoul(answer.head.substr(field + kLength.size())));
  }
  answer.body.resize(socket_.read(answer.body));
  return answer;
}

void Client::stop_sending() const { ::shutdown(socket_.descriptor(), SHUT_WR); }

}  // namespace upsert::test
