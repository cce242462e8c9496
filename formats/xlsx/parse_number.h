// Numbers in XML text.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace upsert {

/// The number that the whole of `text` spells, if it spells one that fits.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return number;
}

}  // namespace upsert
