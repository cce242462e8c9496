#include "core/base/text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace upsert {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

const utf8proc_uint8_t* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Reads the first character of `text` and returns its length, which is negative for bytes that are not UTF-8.
utf8proc_ssize_t decode(std::string_view text, utf8proc_int32_t& character) {
  return utf8proc_iterate(unsigned_bytes(text), std::ssize(text), &character);
}

bool steers_terminal(utf8proc_int32_t character) {
  const bool overrides_direction =
      (character >= 0x202A && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
  return overrides_direction || utf8proc_category(character) == UTF8PROC_CATEGORY_CC;
}

std::string escape(utf8proc_int32_t character) {
  switch (character) {
    case '\n': return "\\n";
    case '\r': return "\\r";
    case '\t': return "\\t";
    default: return character < 0x80 ? fmt::format("\\x{:02x}", character) : fmt::format("\\u{:04x}", character);
  }
}

/// `text` composed, without its invisible characters, and after utf8proc's further `steps`. Bytes that are not UTF-8
/// stay as they are.
std::string normalised(std::string_view text, int steps) {
  steps |= UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_IGNORE;
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(unsigned_bytes(text), std::ssize(text), &mapped, static_cast<utf8proc_option_t>(steps));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, &std::free);
  return length < 0 ? std::string(text) : std::string(mapped, mapped + length);
}

/// Equal for texts that a reader could hardly tell apart.
std::string looks_of(std::string_view text) {
  std::string looks = normalised(text, UTF8PROC_LUMP);
  std::erase(looks, ' ');
  return looks;
}

}  // namespace

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = ascii_lower(c);
  return lower;
}

bool equal_ignoring_ascii_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, [](char a, char b) { return ascii_lower(a) == ascii_lower(b); });
}

bool is_utf8(std::string_view bytes) {
  for (utf8proc_int32_t character = 0; !bytes.empty();) {
    const utf8proc_ssize_t length = decode(bytes, character);
    if (length < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(length));
  }
  return true;
}

std::size_t count_characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

std::string fold_unicode(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return ascii_lower(text);
  return normalised(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
}

std::string loose_name(std::string_view name) {
  const std::string folded = fold_unicode(name);
  std::string loose;
  for (const char c : trim(folded)) {
    const bool divides = c == ' ' || c == '-' || c == '_' || c == '\n' || c == '\r' || c == '\t';
    if (!divides || !loose.ends_with('_')) loose.push_back(divides ? '_' : c);
  }
  return loose;
}

std::string with_words_divided(std::string_view name) {
  std::string divided;
  for (const char c : name) {
    const bool follows_word =
        !divided.empty() && (divided.back() != ascii_upper(divided.back()) || is_digit(divided.back()));
    if (follows_word && c != ascii_lower(c)) divided.push_back('_');
    divided.push_back(c);
  }
  return divided;
}

std::string in_case(std::string_view text, LetterCase wanted) {
  std::string cased;
  for (bool starts_word = true; !text.empty();) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t length = decode(text, character);
    if (length < 0) return cased.append(text);
    text.remove_prefix(static_cast<std::size_t>(length));
    const bool is_capital = wanted == LetterCase::Upper || (wanted == LetterCase::Capitalised && starts_word);
    starts_word = character == ' ' || character == '-';
    std::array<utf8proc_uint8_t, 4> bytes{};
    const utf8proc_int32_t changed = is_capital ? utf8proc_toupper(character) : utf8proc_tolower(character);
    cased.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(changed, bytes.data()));
  }
  return cased;
}

void append_hex(Bytes& out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  char* next = out.extend(bytes.size() * 2);
  for (const char byte : bytes) {
    *next++ = kDigits[static_cast<unsigned char>(byte) >> 4U];
    *next++ = kDigits[static_cast<unsigned char>(byte) & 0xFU];
  }
}

bool append_unhexed(Bytes& out, std::string_view hex) {
  if (hex.size() % 2 != 0) return false;
  // Digits and letters come at random, so a table is much faster than branches.
  static constexpr std::array<std::uint8_t, 256> kValues = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(0xFF);
    for (std::uint8_t value = 0; value < 16; ++value) {
      values.at("0123456789abcdef"[value]) = values.at("0123456789ABCDEF"[value]) = value;
    }
    return values;
  }();
  char* next = out.extend(hex.size() / 2);
  unsigned all = 0;
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    const unsigned high = kValues[static_cast<unsigned char>(hex[i])];
    const unsigned low = kValues[static_cast<unsigned char>(hex[i + 1])];
    *next++ = static_cast<char>(high << 4U | low);
    all |= high | low;
  }
  return all < 16;
}

void append_uuid(Bytes& out, std::string_view bytes) {
  for (std::size_t start = 0; const std::size_t size : {4U, 2U, 2U, 2U, 6U}) {
    if (start > 0) out.push_back('-');
    append_hex(out, bytes.substr(std::exchange(start, start + size), size));
  }
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t length = decode(text, character);
    const std::string_view bytes = text.substr(0, length < 0 ? 1 : static_cast<std::size_t>(length));
    if (length < 0) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    } else if (steers_terminal(character)) {
      shown += escape(character);
    } else {
      shown += bytes;
    }
    text.remove_prefix(bytes.size());
  }
  return shown;
}

std::string told_from(std::string_view text, std::string_view other) {
  if (count_characters(text) == text.size() || !is_utf8(text) || looks_of(text) != looks_of(other))
    return std::string(text);
  auto start = static_cast<std::size_t>(std::ranges::mismatch(text, other).in1 - text.begin());
  while (start > 0 && start < text.size() && continues_character(text[start])) --start;
  std::string shown(text.substr(0, start));
  text.remove_prefix(start);
  other.remove_prefix(start);
  for (utf8proc_int32_t character = 0; !other.ends_with(text);) {
    text.remove_prefix(static_cast<std::size_t>(decode(text, character)));
    shown += character < 0x80 ? std::string(1, static_cast<char>(character)) : escape(character);
  }
  return shown.append(text);
}

std::string abbreviated(std::string_view text) {
  std::size_t end = 80;
  if (text.size() <= end) return std::string(text);
  while (end > 0 && continues_character(text[end])) --end;
  return fmt::format("{}...", text.substr(0, end));
}

std::string in_quotes(std::string_view text) { return fmt::format("\"{}\"", abbreviated(text)); }

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_digit(c) || ascii_lower(c) != ascii_upper(c) ||
           std::string_view("%,-._").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + '\'';
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace upsert
