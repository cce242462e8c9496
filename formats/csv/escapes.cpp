#include "formats/csv/escapes.h"

#include <charconv>

namespace upsert {
namespace {

/// Takes the digits of one byte off the front of `text`, if it has any after its first `skipped` characters.
bool take_byte_code(std::string_view& text, std::size_t skipped, int base, char& byte) {
  const std::string_view digits = text.substr(skipped, base == 8 ? 3 : 2);
  unsigned code = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, base);
  if (error != std::errc{}) return false;
  auto length = static_cast<std::size_t>(end - digits.data());
  if (base == 8 && length == 2 && digits.front() == '0') {  // MySQL's NUL, and then a digit of the text.
    code = 0;
    length = 1;
  }
  byte = static_cast<char>(code);
  text.remove_prefix(skipped + length);
  return true;
}

/// Takes what follows an escape character off the front of `text`, which is not empty.
char take_escaped_byte(std::string_view& text) {
  constexpr std::string_view kLetters = "bfnrtvZ";
  constexpr std::string_view kControls = "\b\f\n\r\t\v\x1A";
  char byte = text.front();
  if (byte == 'x' ? take_byte_code(text, 1, 16, byte) : take_byte_code(text, 0, 8, byte)) return byte;
  text.remove_prefix(1);
  const std::size_t letter = kLetters.find(byte);
  return letter == std::string_view::npos ? byte : kControls[letter];
}

}  // namespace

void append_unescaped(Bytes& out, std::string_view text, char escape) {
  while (!text.empty()) {
    const char byte = text.front();
    text.remove_prefix(1);
    out.push_back(byte == escape && !text.empty() ? take_escaped_byte(text) : byte);
  }
}

void append_escaped(Bytes& out, std::string_view text) {
  for (const char byte : text) {
    switch (byte) {
      case '\\': out.append("\\\\"); break;
      case '\t': out.append("\\t"); break;
      case '\n': out.append("\\n"); break;
      case '\r': out.append("\\r"); break;
      case '\0': out.append("\\000"); break;
      default: out.push_back(byte);
    }
  }
}

}  // namespace upsert
