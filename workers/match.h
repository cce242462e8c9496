// Pairing a file's records with a table's rows, one partition at a time. It needs no database.
#pragma once

#include "workers/messages.h"
#include "workers/workbench.h"

namespace upsert {

Matched match(const Workbench& bench, const Match& request);

}  // namespace upsert
