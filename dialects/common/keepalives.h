// With these settings, each end of a connection notices within about two minutes that the other has vanished. The
// system's defaults take hours.
#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <string_view>

namespace upsert {

inline constexpr int kKeepaliveIdleSeconds = 60;
inline constexpr int kKeepaliveIntervalSeconds = 10;
inline constexpr int kKeepaliveCount = 6;
inline constexpr int kUserTimeoutMilliseconds = 120'000;

struct Keepalive {
  std::string_view keyword;  ///< Its name in a connection string.
  int option;
  int value;

  /// This fails harmlessly on a Unix socket, which needs no keepalives.
  void apply(int socket) const { ::setsockopt(socket, IPPROTO_TCP, option, &value, sizeof value); }
};

inline constexpr std::array<Keepalive, 4> kKeepalives{
    {{"keepalives_idle", TCP_KEEPIDLE, kKeepaliveIdleSeconds},
     {"keepalives_interval", TCP_KEEPINTVL, kKeepaliveIntervalSeconds},
     {"keepalives_count", TCP_KEEPCNT, kKeepaliveCount},
     {"tcp_user_timeout", TCP_USER_TIMEOUT, kUserTimeoutMilliseconds}}};

}  // namespace upsert
