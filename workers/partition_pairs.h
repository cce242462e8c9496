// Handing a matcher its partitions in pieces that fit its memory.
#pragma once

#include <functional>

#include "workers/messages.h"
#include "workers/workbench.h"

namespace upsert {

/// Calls `match` for each of the request's partitions, after splitting again any whose records are too many.
void for_each_pair(const Workbench& bench, const Match& request,
                   const std::function<void(const Runs& records, const Runs& stored)>& match);

}  // namespace upsert
