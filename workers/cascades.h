// Following a run's deletes through the foreign keys that pass them on, without writing anything.
#pragma once

#include "dialects/dialect.h"
#include "workers/messages.h"

namespace upsert {

std::vector<CascadeEffect> find_cascades(Spool& spool, Database& database, const FindCascades& request);

}  // namespace upsert
