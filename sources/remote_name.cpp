#include "sources/remote_name.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"

namespace upsert {
namespace {

constexpr std::string_view kNamedRemote = "rclone:";

/// Removes the first `divider` and all after it from `text`, and returns what followed the divider.
std::string_view cut_at(std::string_view& text, char divider) {
  const std::size_t place = std::min(text.find(divider), text.size());
  const std::string_view rest = text.substr(std::min(place + 1, text.size()));
  text = text.substr(0, place);
  return rest;
}

std::size_t find_port_colon(std::string_view host) {
  return std::min(host.find(':', host.starts_with('[') ? host.find(']') : 0), host.size());
}

bool is_host(std::string_view text) {
  const std::string_view name = text.substr(0, find_port_colon(text));
  const std::string_view port = text.substr(std::min(name.size() + 1, text.size()));
  const auto is_in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 || c == '-' || c == '.' || c == '_' || c == '$';
  };
  const bool is_address = name.starts_with('[') && name.ends_with(']') &&
                          name.find_first_not_of("[]:.0123456789abcdefABCDEF") == std::string_view::npos;
  const bool is_port = !port.empty() && std::ranges::all_of(port, is_digit) &&
                       std::pair(port.size(), port) <= std::pair(5UL, std::string_view("65535"));
  return !name.empty() && (is_address || std::ranges::all_of(name, is_in_name)) &&
         (name.size() == text.size() || is_port);
}

/// Where the host starts in the `rest` of a URL. A password that was not percent-encoded may hold any of `@/?#`, and so
/// may a path or a query. The host is the first thing after the start or an `@` that can be one. But if an `@` follows
/// it, it may as well be a piece of a password, unless it is clearly a machine's name.
std::optional<std::size_t> find_host(std::string_view rest) {
  constexpr std::size_t kNone = std::string_view::npos;
  const std::size_t colon = rest.find(':');
  for (std::size_t start = 0;;) {
    const std::string_view host = rest.substr(start, rest.find_first_of("/?#", start) - start);
    const std::size_t next_at = rest.find('@', start);
    if (is_host(host)) {
      const bool may_be_password = next_at != kNone && colon < (start == 0 ? host.size() : start);
      const std::string_view name = host.substr(0, find_port_colon(host));
      if (may_be_password && name.find_first_of(".[") == kNone && name != "localhost") return std::nullopt;
      return start;
    }
    if (next_at == kNone || rest.find_first_of("/?#") < std::min(colon, next_at)) return std::nullopt;
    start = next_at + 1;
  }
}

/// Keeps letters, digits, the characters of `kept`, and escapes that are there already.
std::string percent_encoded(std::string_view text, std::string_view kept) {
  const auto is_hex = [&](std::size_t i) {
    return i < text.size() && std::isxdigit(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string encoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    const bool stays = (c < 0x80 && std::isalnum(c) != 0) || kept.find(text[i]) != std::string_view::npos ||
                       (c == '%' && is_hex(i + 1) && is_hex(i + 2));
    encoded += stays ? std::string(1, text[i]) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

}  // namespace

bool is_remote(std::string_view name) {
  const std::size_t end = name.find("://");
  const auto is_in_scheme = [](unsigned char c) { return std::isalnum(c) != 0 || c == '+'; };
  return name.starts_with(kNamedRemote) ||
         (end != std::string_view::npos && end > 0 && std::ranges::all_of(name.substr(0, end), is_in_scheme));
}

RemoteName RemoteName::parse(std::string_view name) {
  const std::size_t size = name.size();
  std::string_view rest = cut_at(name, ':');
  RemoteName parsed{.scheme = ascii_lower(name)};
  if (parsed.scheme == "rclone") {
    parsed.path = cut_at(rest, ':');
    parsed.path_start = size - parsed.path.size();
    parsed.host = rest;
    return parsed;
  }
  rest.remove_prefix(2);
  const std::optional<std::size_t> host = find_host(rest);
  if (!host) return parsed;
  if (*host > 0) {
    std::string_view user = rest.substr(0, *host - 1);
    parsed.password = cut_at(user, ':');
    parsed.user = user;
    rest.remove_prefix(*host);
  }
  parsed.path_start = size - rest.size() + std::min(rest.find('/'), rest.size() - 1) + 1;
  if (parsed.scheme != "sftp" && parsed.scheme != "s3" && parsed.scheme != "gs" && parsed.scheme != "az") {
    cut_at(rest, '#');
    parsed.query = cut_at(rest, '?');
  }
  parsed.path = cut_at(rest, '/');
  parsed.host = rest.substr(0, rest.find_first_of("?#"));
  if (parsed.host.size() < rest.size()) return {.scheme = parsed.scheme};
  return parsed;
}

void RemoteName::require_host() const {
  if (!host.empty()) return;
  throw setup_error(
      "bad-remote-name"_code,
      fmt::format("a URL that starts with {}:// has no host or bucket, or none that can be told from a password",
                  scheme),
      "percent-encode any of @ / ? # in a password, and any @ that follows the host");
}

std::string RemoteName::host_name() const { return host.substr(0, find_port_colon(host)); }
std::string RemoteName::port() const { return host.substr(std::min(find_port_colon(host) + 1, host.size())); }

std::string RemoteName::encoded_root() const {
  constexpr std::string_view kUnreserved = "-._~";
  require_host();
  const std::string login =
      percent_encoded(user, kUnreserved) + (password.empty() ? "" : ':' + percent_encoded(password, kUnreserved));
  return fmt::format("{}://{}{}{}/", scheme, login, login.empty() ? "" : "@", host);
}

std::string RemoteName::encoded() const {
  constexpr std::string_view kAllowed = "-._~!$&'()*+,;=:@/?[]";
  return encoded_root() + percent_encoded(path, kAllowed) +
         (query.empty() ? "" : '?' + percent_encoded(query, kAllowed));
}

std::string RemoteName::shown_root() const {
  if (scheme == "rclone") return std::string(kNamedRemote) + host + ':';
  // Elsewhere the user's name may itself be a token.
  return scheme + "://" + (scheme == "sftp" && !user.empty() ? user + '@' : "") + host + '/';
}

std::string shown_name(const std::string& name) { return is_remote(name) ? RemoteName::parse(name).shown() : name; }

}  // namespace upsert
