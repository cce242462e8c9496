// The backslash escapes of PostgreSQL's and MySQL's text dumps.
#pragma once

#include <string_view>

#include "core/base/bytes.h"

namespace upsert {

/// The cell that stands for NULL in a dump.
inline constexpr std::string_view kDumpNull = "\\N";

/// Appends `text` with its escapes decoded. After `escape`, the letters `b f n r t v Z` are control characters, octal
/// digits or `x` and hex digits are a byte, and any other character is itself. An `escape` that ends `text` is kept.
/// The result is never longer than `text`, but may not be UTF-8.
void append_unescaped(Bytes& out, std::string_view text, char escape);

/// Appends `text` as one cell of a dump with tabs between its cells.
void append_escaped(Bytes& out, std::string_view text);

}  // namespace upsert
