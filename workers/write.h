// Carrying changes out, and tracing what the database refuses to its records.
#pragma once

#include "dialects/dialect.h"
#include "workers/messages.h"
#include "workers/workbench.h"

namespace upsert {

/// Writes every change that the database accepts. Whether that may be committed is for the coordinator to say.
Written write(const Workbench& bench, Database& database, const Write& request);

}  // namespace upsert
