// --once, outside a sync: which of an inbox's files are new. docs/sources.md has the rules as a table.
#pragma once

#include <span>

#include "loader/options/options.h"
#include "loader/records/log_table.h"
#include "sources/part.h"

namespace upsert {

/// Sets `is_loaded` and `is_learnt` for each file of `delivery`, which starts with one for each of `parts`. Any others
/// were not fetched, because the log held their versions. Throws a Failure of kind Guard if the user must decide about
/// a file.
void sort_inbox(const LogTable& log, const LoadIdentity& identity, const LoadOptions& options,
                std::span<const Part> parts, Delivery& delivery, Notices& notices);

}  // namespace upsert
