// Making the table or the columns that a flag asks for.
#pragma once

#include "dialects/dialect.h"
#include "workers/messages.h"

namespace upsert {

/// Returns the table as it then is, or as it would be if `pretend`.
Table define(Catalog& catalog, const Define& request, bool pretend);

}  // namespace upsert
