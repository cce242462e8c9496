// Reading from a trigger's source which of its table's columns it writes.
//
// No catalog tells that. The reading serves an undo, which must not take a trigger's value for someone's edit. What it
// misses only makes that undo refuse.
#pragma once

#include <string_view>

#include "core/table.h"

namespace upsert {

/// Raises the `trigger_use` of each column that `source` assigns, as `new.column := ...` or in an UPDATE of the table.
void note_trigger(Table& table, std::string_view source, bool fires_on_update);

}  // namespace upsert
