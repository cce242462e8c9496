#include "dialects/postgres/login.h"

#include <fmt/format.h>
#include <libpq-fe.h>

#include <algorithm>
#include <map>
#include <memory>

#include "core/base/problem.h"
#include "core/base/text.h"

namespace upsert::postgres {
namespace {

using Keywords = std::map<std::string, std::string, std::less<>>;

/// All of libpq's keywords, with the values that `url` gives. libpq's error message is dropped, because it may quote
/// the password.
std::optional<Keywords> parse_keywords(const char* url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(PQconninfoParse(url, nullptr),
                                                                             &PQconninfoFree);
  if (!options) return std::nullopt;
  Keywords keywords;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    keywords[option->keyword] = option->val == nullptr ? "" : option->val;
  }
  return keywords;
}

/// A path such as `day=2026-05-02/stocks.db` is not a connection string.
bool starts_with_keyword(std::string_view url) {
  const std::size_t equals = url.find('=');
  return equals != std::string_view::npos &&
         parse_keywords("").value_or(Keywords{}).contains(trim(url.substr(0, equals)));
}

/// A password with a bare `@` or `/` in it spills into the parts that messages show.
bool password_spilled(Keywords& parts) {
  const std::string& host = parts["host"];
  return (host.find('@', 1) != std::string::npos && !host.starts_with('/')) ||
         parts["port"].find_first_not_of("0123456789,") != std::string::npos ||
         parts["dbname"].find('@') != std::string::npos;
}

/// Detects `user= password=x`, as left by an unset shell variable, where libpq takes `password=x` for the user.
bool password_taken_for_a_value(const Keywords& parts) {
  return std::ranges::any_of(parts, [](const auto& part) {
    return !part.first.ends_with("password") && without_passwords(part.second) != part.second;
  });
}

}  // namespace

std::optional<DatabaseInfo> describe_connection_string(const std::string& url) {
  const bool is_url = url.starts_with("postgresql://") || url.starts_with("postgres://");
  if (!is_url && !starts_with_keyword(url) && ascii_lower(url).find("password=") == std::string::npos) {
    return std::nullopt;
  }
  auto parts = parse_keywords(url.c_str());
  if (!parts || (is_url && password_spilled(*parts))) {
    throw Failure(
        ErrorKind::Setup, "the database's URL or connection string is malformed",
        "in a URL, percent-encode any of @ / ? % and spaces in the password; or keep it in PGPASSWORD or .pgpass");
  }
  if (password_taken_for_a_value(*parts)) {
    throw Failure(ErrorKind::Setup, "in the database's connection string, the keyword before the password has no value",
                  "leave that keyword out, or give it ''");
  }
  const auto part = [&](const char* keyword, std::string_view before, std::string_view after = {}) {
    return (*parts)[keyword].empty() ? std::string() : fmt::format("{}{}{}", before, (*parts)[keyword], after);
  };
  const bool by_socket = (*parts)["host"].starts_with('/');
  return DatabaseInfo{.dialect = "PostgreSQL",
                      .name = fmt::format("postgresql://{}{}/{}{}", part("user", "", "@"),
                                          by_socket ? "" : part("host", "") + part("port", ":"), part("dbname", ""),
                                          by_socket ? part("host", "?host=") + part("port", "&port=") : ""),
                      .own_name = (*parts)["dbname"],
                      .many_writers = true};
}

}  // namespace upsert::postgres
