#include "formats/stream/encoding.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>

namespace upsert {
namespace {

/// 0 for ASCII, 1 for a byte inside a character, and else the length of the character that `byte` starts.
std::size_t leading_ones(char byte) {
  return static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(byte)));
}

}  // namespace

std::size_t valid_utf8_length(std::string_view bytes) {
  if (simdjson::validate_utf8(bytes)) return bytes.size();
  for (std::size_t length = 0;;) {
    const std::string_view character = bytes.substr(length, std::max(leading_ones(bytes[length]), std::size_t{1}));
    if (leading_ones(character.front()) != 0 && !simdjson::validate_utf8(character)) return length;
    length += character.size();
  }
}

std::string_view without_cut_character(std::string_view bytes) {
  for (std::size_t tail = 1; tail <= std::min(bytes.size(), std::size_t{3}); ++tail) {
    const std::size_t length = leading_ones(bytes[bytes.size() - tail]);
    if (length > tail) return bytes.substr(0, bytes.size() - tail);
    if (length != 1) break;
  }
  return bytes;
}

}  // namespace upsert
