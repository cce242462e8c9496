#include "dialects/mysql/login.h"

#include <dlfcn.h>
#include <errmsg.h>
#include <mysqld_error.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "core/base/problem.h"
#include "dialects/common/keepalives.h"

namespace upsert::mysql {
namespace {

const char* text_or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

template <typename T>
void set_option(MYSQL* handle, mysql_option option, T value) {
  if (mysql_options(handle, option, &value) != 0) throw internal_error("the MySQL client refuses one of its settings");
}

void set_text_option(MYSQL* handle, mysql_option option, const std::string& text) {
  if (!text.empty()) mysql_options(handle, option, text.c_str());
}

/// MySQL's usual way to log in is a plugin of the client. A copy of the library that has been moved, as in the archive
/// and the wheel, has its plugins beside it. Empty if it is not such a copy.
std::string folder_of_plugins() {
  Dl_info library{};
  if (::dladdr(mysql_get_client_info(), &library) == 0) return {};
  const std::filesystem::path folder = std::filesystem::path(library.dli_fname).replace_filename("plugin");
  std::error_code ignored;
  return std::filesystem::exists(folder / "caching_sha2_password.so", ignored) ? folder.string() : "";
}

void set_security(MYSQL* handle, const Login& login) {
  set_option(handle, MYSQL_OPT_LOCAL_INFILE, 0U);
  set_option<my_bool>(handle, MYSQL_OPT_SSL_ENFORCE, login.tls == Tls::Disabled ? 0 : 1);
  set_option<my_bool>(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, login.tls == Tls::Verified ? 1 : 0);
  set_text_option(handle, MYSQL_OPT_SSL_CA, login.authority_file);
  set_text_option(handle, MYSQL_OPT_SSL_CERT, login.certificate_file);
  set_text_option(handle, MYSQL_OPT_SSL_KEY, login.key_file);
  // The server chooses the method. Only one that has proved who it is may ask for the password in the clear.
  std::string methods = "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519,parsec";
  if (login.tls == Tls::Verified) methods += ",mysql_clear_password";
  set_text_option(handle, MARIADB_OPT_RESTRICTED_AUTH, methods);
  set_text_option(handle, MYSQL_PLUGIN_DIR, folder_of_plugins());
}

[[noreturn]] void throw_login_error(MYSQL* handle) {
  constexpr std::array<unsigned, 9> kMayPass{CR_CONNECTION_ERROR,  CR_CONN_HOST_ERROR,    CR_UNKNOWN_HOST,
                                             CR_SERVER_GONE_ERROR, CR_SERVER_LOST,        ER_CON_COUNT_ERROR,
                                             ER_SERVER_SHUTDOWN,   ER_USER_LIMIT_REACHED, ER_TOO_MANY_USER_CONNECTIONS};
  const bool may_pass = std::ranges::count(kMayPass, mysql_errno(handle)) > 0;
  throw Failure(may_pass ? ErrorKind::NotReady : ErrorKind::Setup, "cannot-connect"_code, mysql_error(handle));
}

}  // namespace

Handle log_in(const Login& login, double wait_seconds) {
  constexpr double kLongestTimeout = 86'400;
  Handle handle(mysql_init(nullptr), &mysql_close);
  if (!handle) throw std::bad_alloc();
  set_security(handle.get(), login);
  set_text_option(handle.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
  set_option(handle.get(), MYSQL_OPT_CONNECT_TIMEOUT,
             static_cast<unsigned>(std::clamp(wait_seconds, 2., kLongestTimeout)));
  // Left to itself, the library takes `localhost` for its default socket, whatever the port.
  const bool by_socket = login.host.empty() || !login.socket.empty();
  set_option<unsigned>(handle.get(), MYSQL_OPT_PROTOCOL, by_socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP);
  if (mysql_real_connect(handle.get(), by_socket ? "localhost" : login.host.c_str(), text_or_null(login.user),
                         login.password ? login.password->c_str() : nullptr, login.database.c_str(), login.port,
                         text_or_null(login.socket), CLIENT_MULTI_STATEMENTS) == nullptr) {
    throw_login_error(handle.get());
  }
  if (login.tls >= Tls::Required && mysql_get_ssl_cipher(handle.get()) == nullptr)
    throw setup_error("cannot-connect"_code, "the server offers no TLS, which the URL's ssl-mode requires");
  for (const Keepalive& each : kKeepalives) each.apply(mysql_get_socket(handle.get()));
  return handle;
}

}  // namespace upsert::mysql
