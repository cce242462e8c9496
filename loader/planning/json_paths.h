// The paths into JSON records that a load's options give.
#pragma once

#include <string>
#include <vector>

#include "loader/options/options.h"

namespace upsert {

/// The load's layout, with all that a reader must know of nested objects. `columns` are the table's, if it exists.
Layout layout_with_paths(const LoadOptions& options, const std::vector<std::string>& columns);

/// Whether an option loads or tests something inside the object that `field` holds, which is then not an unknown
/// column.
bool is_entered(const LoadOptions& options, const std::string& field);

}  // namespace upsert
