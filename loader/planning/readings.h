// Where a column's values are read as something other than its declared type says.
#pragma once

#include <span>
#include <string_view>

#include "core/table.h"
#include "core/value.h"

namespace upsert {

/// Makes `column` read its values as `type`, as --type asks. Throws a Failure if the column could not store them.
void read_as(Column& column, Type type);

/// Whether a sample of stored values could change how a key `column` is read or found.
bool needs_sample(const Column& column);

/// Makes a text key whose `sample` of stored values are all ISO dates a date column.
void settle_by_sample(Column& column, std::span<const Value> sample);

/// Whether a key `column`'s values are stored as they would be written, so that an index can find them.
/// Throws a Failure if a SQLite date column holds numbers, which no date could ever match.
bool is_spelt_as_written(const Column& column, std::span<const Value> sample);

}  // namespace upsert
