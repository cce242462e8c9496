#include "dialects/registry.h"

#include <algorithm>
#include <array>

#include "core/text.h"

namespace upsert {
namespace {

// SQLite comes last, because nearly anything could be a path.
constexpr std::array kDialects{&postgres::kDialect, &sqlite::kDialect};

std::pair<const Dialect*, DatabaseInfo> find_dialect(const std::string& url) {
  for (const Dialect* dialect : kDialects) {
    if (auto info = dialect->describe(url)) return {dialect, std::move(*info)};
  }
  throw Failure(Exit::Setup, "the database's URL is of no known kind",
                "give --db a SQLite path, sqlite:///PATH, a postgresql:// URL, or 'host=... dbname=...'");
}

constexpr std::string_view kMask = "***";

void mask_url_passwords(std::string& text) {
  for (std::size_t start = text.find("://"); start != std::string::npos; start = text.find("://", start + 1)) {
    // The last @ ends it, because a password that was not percent-encoded may hold anything.
    const std::size_t at = text.rfind('@', text.find("://", start + 1));
    const std::size_t colon = text.find(':', start + 1);
    if (at != std::string::npos && colon < at) text.replace(colon + 1, at - colon - 1, kMask);
  }
}

void mask_keyword_passwords(std::string& text) {
  constexpr std::string_view kKeyword = "password";
  constexpr std::string_view kBlanks = " \t\r\n";
  for (std::size_t found = 0; (found = ascii_lower(text).find(kKeyword, found)) != std::string::npos; ++found) {
    const std::size_t equals = text.find_first_not_of(kBlanks, found + kKeyword.size());
    if (equals == std::string::npos || text[equals] != '=') continue;
    const std::size_t start = std::min(text.find_first_not_of(kBlanks, equals + 1), text.size());
    const bool quoted = start < text.size() && text[start] == '\'';
    std::size_t end = quoted ? start + 1 : start;
    while (end < text.size() && text[end] != (quoted ? '\'' : ' ')) end += text[end] == '\\' ? 2 : 1;
    text.replace(start, end - start + (quoted ? 1 : 0), kMask);
  }
}

}  // namespace

DatabaseInfo describe_database(const std::string& url) { return find_dialect(url).second; }

std::unique_ptr<Database> connect(const ConnectionSettings& settings) {
  return find_dialect(settings.url).first->connect(settings);
}

std::string without_passwords(std::string text) {
  mask_url_passwords(text);
  mask_keyword_passwords(text);
  return text;
}

std::vector<std::string> database_libraries() {
  std::vector<std::string> libraries(kDialects.size());
  std::ranges::transform(kDialects, libraries.begin(), [](const Dialect* dialect) { return dialect->library(); });
  return libraries;
}

}  // namespace upsert
