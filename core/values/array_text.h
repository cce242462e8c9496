// Turning the text of an SQL array, such as `{1,NULL,"a b"}`, into JSON.
#pragma once

#include <string_view>

#include "core/base/bytes.h"
#include "core/values/column_type.h"

namespace upsert {

/// Appends the JSON array that holds the same values as `array`, which a database has written. Numbers, booleans and
/// JSON keep their kind, by the type of an `element`, and anything else becomes a string. Returns false for an array
/// that states its bounds, since JSON has none.
bool append_array_as_json(Bytes& out, std::string_view array, Type element);

}  // namespace upsert
