// Fitting a saving (see workers/steps/savings.h) to a load of one table, whose rows are those of `spec`.
#pragma once

#include <optional>
#include <string>

#include "loader/options/options.h"
#include "workers/steps/savings.h"

namespace upsert {

/// The place in `spec` of the column that the load is tracked by. Nothing if it has no such column.
std::optional<std::size_t> tracked_column(const ScanSpec& spec, const LoadOptions& load);

/// The columns by which a single row of `spec` can be asked for. Empty if there are none.
std::vector<std::size_t> key_to_fetch_by(const ScanSpec& spec);

// These two return nothing if the `target` lacks one of the columns, all of whose values must then be read. They leave
// `source_url` and `fan_out` to the caller.

/// The spec must have a tracked column and a key.
std::optional<Saving> plan_tracking(const ScanSpec& spec, const LoadOptions& load, const Table& target);
std::optional<Saving> plan_digests(const ScanSpec& spec, const LoadOptions& load, const Table& target);

}  // namespace upsert
