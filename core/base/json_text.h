// The spelling of JSON's strings and numbers.
#pragma once

#include <string_view>

#include "core/base/bytes.h"

namespace upsert {

/// Appends UTF-8 `text` in quotes, with only the escapes that JSON demands.
void append_json_string(Bytes& out, std::string_view text);

bool is_json_number(std::string_view text);

}  // namespace upsert
