#include "dialects/mysql/url.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <map>

#include "core/base/problem.h"
#include "core/base/text.h"

namespace upsert::mysql {
namespace {

[[noreturn]] void refuse_url(std::string_view fault, Hint hint) {
  throw setup_error("bad-database-name"_code, fmt::format("the database's URL {}", fault), std::move(hint));
}

/// MySQL writes `ssl-mode=VERIFY_IDENTITY`, and SQLAlchemy `ssl_ca`.
std::string plain_word(std::string_view word) {
  std::string plain = ascii_lower(word);
  std::ranges::replace(plain, '_', '-');
  return plain;
}

Tls tls_named(const std::string& mode) {
  constexpr std::array<std::string_view, 4> kSslModes{"disabled", "preferred", "required", "verify-identity"};
  const auto* found = std::ranges::find(kSslModes, plain_word(mode));
  if (found == kSslModes.end())
    refuse_url("has an unknown ssl-mode", fmt::format("use one of {}", fmt::join(kSslModes, ", ")));
  return static_cast<Tls>(found - kSslModes.begin());
}

void read_parameters(const boost::urls::url_view& url, Login& login) {
  std::string mode;
  std::string charset;  // It is usual in such URLs, and changes nothing: all text is read as Unicode.
  const std::map<std::string, std::string*> places{{"socket", &login.socket},
                                                   {"unix-socket", &login.socket},
                                                   {"ssl-mode", &mode},
                                                   {"ssl-ca", &login.authority_file},
                                                   {"ssl-cert", &login.certificate_file},
                                                   {"ssl-key", &login.key_file},
                                                   {"charset", &charset}};
  for (const auto& parameter : url.encoded_params()) {
    const auto place = places.find(plain_word(parameter.key.decode()));
    if (place == places.end())
      refuse_url("has an unknown parameter", "it takes socket, ssl-mode, ssl-ca, ssl-cert and ssl-key");
    *place->second = parameter.value.decode();
  }
  const bool has_authority = !login.authority_file.empty();
  if (has_authority) login.tls = Tls::Verified;
  if (!mode.empty()) login.tls = tls_named(mode);
  if (has_authority && login.tls != Tls::Verified)
    refuse_url("has an ssl-ca that its ssl-mode would not use", "leave ssl-mode out");
}

/// A password with a bare `/`, `?` or `#` in it spills into the parts that messages show.
bool has_spilled(const boost::urls::url_view& url) {
  return url.has_fragment() || std::ranges::count(std::string_view(url.encoded_target()), '@') > 0 ||
         (url.has_port() && url.port_number() == 0);
}

}  // namespace

std::optional<Login> parse_url(const std::string& url) {
  if (!url.starts_with("mysql://") && !url.starts_with("mariadb://")) return std::nullopt;
  const auto parts = boost::urls::parse_uri(url);
  if (!parts || has_spilled(*parts) || url.find("%00") != std::string::npos) {
    refuse_url("is malformed",
               "percent-encode all but the letters and digits of the password, or keep it in MYSQL_PWD");
  }
  Login login{.user = parts->user(), .host = parts->host_address(), .port = parts->port_number()};
  if (parts->has_password()) login.password = parts->password();
  login.database = parts->path().erase(0, 1);
  if (login.database.empty()) refuse_url("names no database", "write it as mysql://USER@HOST/DATABASE");
  read_parameters(*parts, login);
  login.name = fmt::format("{}://{}{}/{}{}", std::string_view(parts->scheme()),
                           login.user.empty() ? "" : login.user + '@', std::string_view(parts->encoded_host_and_port()),
                           login.database, login.socket.empty() ? "" : "?socket=" + login.socket);
  return login;
}

}  // namespace upsert::mysql
