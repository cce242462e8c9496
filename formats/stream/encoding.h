// Text in any encoding, turned into UTF-8.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include "formats/stream/byte_source.h"

namespace upsert {

struct DecodedText {
  /// UTF-8 without a byte-order mark, still to be validated: bytes that the encoding lacks come out as invalid UTF-8,
  /// so that whoever counts the lines can say where they are.
  std::unique_ptr<ByteSource> bytes;
  std::string encoding;  ///< The name of the encoding read, for messages.
};

/// Reads `bytes` as their byte-order mark says, else as `encoding`, else as UTF-8. An unknown name is ErrorKind::Setup,
/// and so is an encoding that has ASCII's letters but another character for its backslash.
DecodedText decode_text(std::unique_ptr<ByteSource> bytes, const std::optional<std::string>& encoding);

/// The length of the longest start of `bytes` that is valid UTF-8.
std::size_t valid_utf8_length(std::string_view bytes);

/// `bytes` without a last character of which some bytes are missing.
std::string_view without_cut_character(std::string_view bytes);

}  // namespace upsert
