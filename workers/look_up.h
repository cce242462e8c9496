// Reading only the rows that a small file needs from a large table.
#pragma once

#include <optional>

#include "core/partitioner.h"
#include "dialects/dialect.h"
#include "workers/workbench.h"

namespace upsert {

/// Whether looking up so many `keys` is faster than a scan of the table.
bool prefers_look_up(TableReader& reader, const Plan& plan, std::uint64_t keys);

/// The rows that have the keys of `records`, also when those are taken literally, and those that have the likeliest
/// look-alikes of new keys. Nothing if there are so many of those that a scan is faster.
std::optional<Partitions> look_up(const Workbench& bench, TableReader& reader, const Plan& plan, const Runs& records);

}  // namespace upsert
