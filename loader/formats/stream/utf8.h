// Validating UTF-8 in bulk, with vector instructions.
#pragma once

#include <string_view>

namespace upsert {

/// The length of the longest start of `bytes` that is valid UTF-8.
std::size_t valid_utf8_length(std::string_view bytes);

/// `bytes` without a last character of which some bytes are missing.
std::string_view without_cut_character(std::string_view bytes);

}  // namespace upsert
