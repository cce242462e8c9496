// Reading a mysql:// or mariadb:// URL.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace upsert::mysql {

enum class Tls : std::uint8_t {
  Disabled,
  Preferred,  ///< If the server offers it.
  Required,
  Verified,  ///< Required, with a trusted certificate that names the host.
};

/// What a URL says. Members that it leaves out are empty or 0.
struct Login {
  std::string user;
  std::optional<std::string> password;
  std::string host;
  std::uint16_t port = 0;
  std::string socket;
  std::string database;
  Tls tls = Tls::Preferred;
  std::string authority_file;
  std::string certificate_file;
  std::string key_file;
  std::string name;  ///< The URL as messages show it.
};

/// Nothing if `url` is not meant for MySQL. A thrown Failure repeats no part of the URL, since in a malformed one any
/// part may be a piece of the password.
std::optional<Login> parse_url(const std::string& url);

}  // namespace upsert::mysql
