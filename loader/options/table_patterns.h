// Names with `*` or `?`, which stand for many tables of a database. Letter case does not count.
#pragma once

#include <string>
#include <string_view>

#include "dialects/common/settings.h"
#include "loader/options/options.h"

namespace upsert {

bool is_table_pattern(std::string_view name);

/// `schema.name`, or only the name in a database that has no schemas.
std::string qualified_name(const ListedTable& table);

/// For --from-table: whether `pattern` gives the table's schema and name, or its name if it is in the default schema.
bool selects(const std::string& pattern, const ListedTable& table);

/// For --except and --ignore: as `selects`, but a name alone stands for the tables of any schema.
bool names_table(const std::string& pattern, const ListedTable& table);

/// Whether one of the load's patterns selects `table`, and the load or the run does not leave it out.
bool is_taken_by_pattern(const LoadOptions& load, const RunOptions& run, const ListedTable& table);

/// As `is_taken_by_pattern`, for a `table` of the target. If that has no schemas, the table may have come from any.
bool could_have_copied(LoadOptions load, const RunOptions& run, const ListedTable& table);

}  // namespace upsert
