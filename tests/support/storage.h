// For tests of values that have no database at hand.
#pragma once

#include "core/values/column_type.h"

namespace upsert {

/// Only integers, doubles, text and blobs, in any column, as in SQLite.
inline constexpr Storable kFourKinds{
    .any_kind = true, .times = false, .booleans = false, .uuids = false, .decimals = false, .nan = false, .nul = true};

}  // namespace upsert
