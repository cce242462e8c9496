#include "workers/frames.h"

#include <sys/socket.h>

#include <array>
#include <boost/mp11/algorithm.hpp>
#include <cerrno>
#include <cstring>

#include "core/base/installation.h"
#include "core/base/problem.h"
#include "core/rows/codec.h"

namespace upsert {
namespace {

template <typename Variant>
Bytes encode_variant(const Variant& message) {
  Bytes frame;
  frame.extend(sizeof(FrameLength));
  codec::put(frame, message.index());
  std::visit([&](const auto& each) { codec::put(frame, each); }, message);
  encoding::put_fixed(frame.data(), FrameLength{frame.size() - sizeof(FrameLength)});
  return frame;
}

template <typename Variant>
Variant decode_variant(std::string_view body) {
  const char* in = body.data();
  Variant message;
  boost::mp11::mp_with_index<std::variant_size_v<Variant>>(
      encoding::take_fixed<std::size_t>(in), [&](auto index) { codec::take(in, message.template emplace<index>()); });
  return message;
}

/// One buffer of bytes, with room for one descriptor.
struct Envelope {
  Envelope(char* data, std::size_t size) : bytes{data, size} {
    header.msg_iov = &bytes;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }

  iovec bytes;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
};

}  // namespace

bool send_with_file(int socket, std::string_view& bytes, const File& file) {
  char first = bytes.front();
  Envelope envelope(&first, 1);
  cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  rights->cmsg_len = CMSG_LEN(sizeof(int));
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  const int descriptor = file.descriptor();
  std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  if (::sendmsg(socket, &envelope.header, MSG_NOSIGNAL) == 1) {
    bytes.remove_prefix(1);
    return true;
  }
  if (errno == EAGAIN || errno == EINTR) return false;
  if (errno != EPIPE && errno != ECONNRESET) throw_errno("pass a file to a worker");
  return true;  // The next wait detects the dead worker.
}

bool receive_with_file(const File& socket, std::span<char> buffer, int& descriptor) {
  Envelope envelope(buffer.data(), 1);
  ssize_t count = 0;
  while ((count = ::recvmsg(socket.descriptor(), &envelope.header, MSG_CMSG_CLOEXEC)) < 0 && errno == EINTR) {
  }
  if (count <= 0) return false;
  if (cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header)) std::memcpy(&descriptor, CMSG_DATA(rights), sizeof descriptor);
  return socket.read(buffer.subspan(1)) == buffer.size() - 1;
}

Bytes encode_greeting() {
  Bytes frame;
  encoding::put_fixed(frame.extend(sizeof(FrameLength)), FrameLength{program_version().size()});
  frame.append(program_version());
  return frame;
}

std::optional<Error> check_greeting(std::string_view body) {
  if (body == program_version()) return std::nullopt;
  return Error{ErrorKind::Setup,
               {{"bad-installation"_code,
                 "the upsert executable is not of the library's version, " + std::string(program_version()),
                 "install both together, and restart this program after an upgrade"}}};
}

Bytes encode_frame(const Request& request) { return encode_variant(request); }
Bytes encode_frame(const Response& response) { return encode_variant(response); }
Request decode_request(std::string_view body) { return decode_variant<Request>(body); }
Response decode_response(std::string_view body) { return decode_variant<Response>(body); }

}  // namespace upsert
