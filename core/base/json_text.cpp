#include "core/base/json_text.h"

#include <algorithm>

#include "core/base/text.h"

namespace upsert {
namespace {

bool needs_json_escape(char byte) { return static_cast<unsigned char>(byte) < ' ' || byte == '"' || byte == '\\'; }

void append_json_escape(Bytes& out, char byte) {
  constexpr std::string_view kBytes = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  out.push_back('\\');
  if (const std::size_t place = kBytes.find(byte); place != std::string_view::npos) {
    out.push_back(kLetters[place]);
  } else {
    out.append("u00");
    append_hex(out, {&byte, 1});
  }
}

}  // namespace

void append_json_string(Bytes& out, std::string_view text) {
  out.push_back('"');
  for (const char* next = text.begin();; ++next) {
    const char* plain = next;
    next = std::find_if(next, text.end(), [](char byte) { return needs_json_escape(byte); });
    out.append({plain, next});
    if (next == text.end()) break;
    append_json_escape(out, *next);
  }
  out.push_back('"');
}

bool is_json_number(std::string_view text) {
  const auto take = [&](char one, char other) {
    const bool found = text.starts_with(one) || text.starts_with(other);
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto take_digits = [&] {
    const std::size_t before = text.size();
    while (!text.empty() && is_digit(text.front())) text.remove_prefix(1);
    return text.size() < before;
  };
  take('-', '-');
  if (!take('0', '0') && !take_digits()) return false;
  if (take('.', '.') && !take_digits()) return false;
  if (take('e', 'E')) {
    take('+', '-');
    if (!take_digits()) return false;
  }
  return text.empty();
}

}  // namespace upsert
