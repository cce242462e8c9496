#include <algorithm>
#include <utility>

#include "core/base/text.h"

namespace upsert {
namespace {

constexpr std::string_view kMask = "***";

void mask_url_passwords(std::string& text) {
  // The URL may lack its second slash by mistake.
  for (std::size_t start = text.find(":/"); start != std::string::npos; start = text.find(":/", start + 1)) {
    // The last @ ends the password, because one that was not percent-encoded may hold any character.
    const std::size_t at = text.rfind('@', text.find("://", start + 1));
    const std::size_t colon = text.find(':', start + 1);
    if (at != std::string::npos && colon < at) text.replace(colon + 1, at - colon - 1, kMask);
  }
}

/// Where the next ` keyword=` starts, or in a URL's query the next `&keyword=`. A password that should have been quoted
/// may hold anything else.
std::size_t find_next_setting(std::string_view text, std::size_t start, char divider) {
  for (std::size_t end = start; (end = text.find(divider, end)) != std::string_view::npos; ++end) {
    const std::size_t equals = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", end + 1);
    if (equals > end + 1 && equals < text.size() && text[equals] == '=' && text[end - 1] != '\\') return end;
  }
  return text.size();
}

void mask_keyword_passwords(std::string& text, std::string_view keyword) {
  constexpr std::string_view kBlanks = " \t\r\n";
  for (std::size_t found = 0; (found = ascii_lower(text).find(keyword, found)) != std::string::npos; ++found) {
    const std::size_t equals = text.find_first_not_of(kBlanks, found + keyword.size());
    if (equals == std::string::npos || text[equals] != '=') continue;
    const std::size_t start = std::min(text.find_first_not_of(kBlanks, equals + 1), text.size());
    std::size_t end = start;
    if (text[start] == '\'') {
      for (++end; end < text.size() && text[end] != '\'';) end += text[end] == '\\' ? 2 : 1;
    }
    const bool is_in_query =
        text.rfind('?', found) != std::string::npos && text.rfind("://", found) != std::string::npos;
    text.replace(start, find_next_setting(text, end, is_in_query ? '&' : ' ') - start, kMask);
  }
}

/// A query may hold any character, so it runs to the message's last quote or colon, after which comes only the reason.
void mask_http_secrets(std::string& text) {
  const std::string lower = ascii_lower(text);
  const std::size_t start = std::min(lower.find("http:/"), lower.find("https:/"));
  if (start == std::string::npos) return;
  if (const std::size_t mark = text.find_first_of("?\"", start); mark != std::string::npos && text[mark] == '?') {
    const std::size_t end = start > 0 && text[start - 1] == '"' ? text.rfind('"') : text.rfind(": ");
    text.replace(mark + 1, end > mark ? end - mark - 1 : std::string::npos, kMask);
  }
  const std::size_t login = text.find_first_not_of('/', text.find('/', start));
  const std::size_t at = text.find_first_of("@/ ", login);
  if (at != std::string::npos && text[at] == '@') text.replace(login, at - login, kMask);
}

}  // namespace

std::string without_secrets(std::string text) {
  text = without_passwords(std::move(text));
  mask_http_secrets(text);
  return text;
}

std::string without_passwords(std::string text) {
  mask_url_passwords(text);
  for (const std::string_view keyword : {"password", "pwd"}) mask_keyword_passwords(text, keyword);
  return text;
}

}  // namespace upsert
