// The names of partition folders, as Hive spells them and Spark, Arrow and DuckDB read them.
#pragma once

#include "core/bytes.h"
#include "core/table.h"
#include "core/value.h"

namespace upsert {

/// Appends `COLUMN=VALUE`, which holds no slash and no NUL. NULL and each text have a name of their own.
void append_partition_name(Bytes& out, const Column& column, const Value& value);

}  // namespace upsert
