// Bytes that sort as an index would sort the values behind them, so that writes and look-ups stay near each other.
#pragma once

#include <string_view>

#include "core/bytes.h"
#include "core/value.h"

namespace upsert {

/// Different values give different bytes, and none begins with another's, so the columns of a key may follow each
/// other.
void append_order(Bytes& out, const Value& value);

/// The same for each cell of `key`: see core/key.h.
void append_key_order(Bytes& out, std::string_view key);

}  // namespace upsert
