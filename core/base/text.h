// Helpers for UTF-8 text, including how messages show it and hide passwords. None depends on the locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/bytes.h"

namespace upsert {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
inline char ascii_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c; }
std::string ascii_lower(std::string_view text);
bool equal_ignoring_ascii_case(std::string_view left, std::string_view right);

/// `text` without its outer spaces, tabs and no-break spaces.
[[gnu::always_inline]] inline std::string_view trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  const auto is_visible_ascii = [](char c) { return static_cast<signed char>(c) > ' '; };
  while (!text.empty() && !(is_visible_ascii(text.front()) && is_visible_ascii(text.back()))) {
    if (text.front() == ' ' || text.front() == '\t') {
      text.remove_prefix(1);
    } else if (text.back() == ' ' || text.back() == '\t') {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return text;
}

inline std::string_view without_trailing_spaces(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

bool is_utf8(std::string_view bytes);
std::size_t count_characters(std::string_view text);

/// `text` in Unicode's form NFKC with its case folded. Bytes that are not UTF-8 come back as they are.
std::string fold_unicode(std::string_view text);

/// Normalises `name`, so that names which differ only in case, outer spaces or word separators become equal.
std::string loose_name(std::string_view name);
/// `first_Name` for `firstName`.
std::string with_words_divided(std::string_view name);

enum class LetterCase : std::uint8_t { Lower, Upper, Capitalised };
/// `text` with its letters, of any script, in the `wanted` case. `Capitalised` starts each word with a capital.
std::string in_case(std::string_view text, LetterCase wanted);

void append_hex(Bytes& out, std::string_view bytes);
/// Decodes `hex` and appends the bytes. Returns false if `hex` is not pairs of hexadecimal digits.
bool append_unhexed(Bytes& out, std::string_view hex);
/// Appends the usual text of a UUID's 16 `bytes`.
void append_uuid(Bytes& out, std::string_view bytes);

/// `text` made safe for a terminal: control characters, direction overrides and stray bytes become escapes.
std::string printable(std::string_view text);
/// `text` to be shown beside `other`. If the two would look alike, as when one has a no-break space or a combining
/// accent, the characters beyond ASCII in which it differs become escapes.
std::string told_from(std::string_view text, std::string_view other);

/// `text`, cut short with `...` if it is too long for a message.
std::string abbreviated(std::string_view text);
/// `text` abbreviated and in double quotes, which is how a message shows a name or a value.
std::string in_quotes(std::string_view text);

/// `text` as one word for a shell: in single quotes, unless it is plain.
std::string shell_word(std::string_view text);

/// "1 row" or "2 rows".
std::string counted(std::uint64_t count, std::string_view noun);

/// `text` with whatever looks like the password of a URL or a connection string replaced by `***`.
std::string without_passwords(std::string text);
/// The same, and also for an HTTP URL's query and user, which may be tokens. It is not for text that shows a file's
/// values.
std::string without_secrets(std::string text);

}  // namespace upsert
