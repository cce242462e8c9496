#include <algorithm>

#include "core/base/text.h"

namespace upsert {
namespace {

constexpr std::string_view kMask = "***";

void mask_url_passwords(std::string& text) {
  for (std::size_t start = text.find("://"); start != std::string::npos; start = text.find("://", start + 1)) {
    // The last @ ends the password, because one that was not percent-encoded may hold any character.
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

std::string without_passwords(std::string text) {
  mask_url_passwords(text);
  mask_keyword_passwords(text);
  return text;
}

}  // namespace upsert
