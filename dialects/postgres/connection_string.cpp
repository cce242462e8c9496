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

using Options = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;

/// All of libpq's keywords, with the values that `url` gives.
std::optional<Keywords> parse_keywords(const char* url) {
  const Options options(PQconninfoParse(url, nullptr), &PQconninfoFree);
  if (!options) return std::nullopt;
  Keywords keywords;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    keywords[option->keyword] = option->val == nullptr ? "" : option->val;
  }
  return keywords;
}

/// libpq's messages quote what they refuse, so it is shown the text without its passwords. If it then has no objection,
/// the fault lies in one of those.
[[noreturn]] void refuse_malformed(const std::string& url) {
  const std::string message = "the database's URL or connection string is malformed";
  char* objection = nullptr;
  const Options options(PQconninfoParse(without_passwords(url).c_str(), &objection), &PQconninfoFree);
  const std::unique_ptr<char, decltype(&PQfreemem)> owned(objection, &PQfreemem);
  if (objection != nullptr) {
    const std::string_view words = objection;
    throw setup_error("bad-database-name"_code, fmt::format("{}: {}", message, words.substr(0, words.find('\n'))));
  }
  throw setup_error(
      "bad-database-name"_code, message,
      "in a URL, percent-encode any of @ / ? % and spaces in the password, and elsewhere put it in single "
      "quotes; or keep it in PGPASSWORD or .pgpass");
}

/// Whether any word sets one of libpq's keywords, or one that other drivers have in their place. A path such as
/// `day=2026-05-02/stocks.db` does not.
bool sets_keyword(const std::string& url) {
  Keywords keywords = parse_keywords("").value_or(Keywords{});
  keywords.insert({{"server", ""}, {"database", ""}, {"data source", ""}});
  const std::string text = ascii_lower(url);
  for (std::size_t equals = 0; (equals = text.find('=', equals)) != std::string::npos; ++equals) {
    const std::string_view before = trim(std::string_view(text).substr(0, equals));
    const std::string_view word = before.substr(before.find_last_of(" ;\t\n") + 1);
    if (keywords.contains(word) || keywords.contains(before) || word.ends_with("password")) return true;
  }
  return false;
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
  if (!is_url && (url.find("://") < url.find('=') || !sets_keyword(url))) return std::nullopt;
  auto parts = parse_keywords(url.c_str());
  if (!parts || (is_url && password_spilled(*parts))) refuse_malformed(url);
  if (password_taken_for_a_value(*parts)) {
    throw setup_error("bad-database-name"_code,
                      "in the database's connection string, the keyword before the password has no value",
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
                      .many_writers = true,
                      .has_schemas = true};
}

}  // namespace upsert::postgres
