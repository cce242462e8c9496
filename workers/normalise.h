// Asking the server for what only it knows of a file's values: their stored form, and how it folds a key.
#pragma once

#include "dialects/dialect.h"
#include "workers/messages.h"
#include "workers/workbench.h"

namespace upsert {

Split normalise(const Workbench& bench, Database& database, const Normalise& request);

}  // namespace upsert
