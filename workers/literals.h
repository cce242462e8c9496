// Deciding which of a partition's literals (core/literals.h) are stored values.
#pragma once

#include "core/bad_rows.h"
#include "workers/messages.h"
#include "workers/workbench.h"

namespace upsert {

/// Returns `records` without their literals. A cell whose literal is stored in its row has become that stored value.
/// A record that has a problem left goes to `bad_rows`, and is counted in `result`.
Runs resolve_literals(const Workbench& bench, const Plan& plan, const Runs& records, const Runs& stored,
                      BadRowWriter& bad_rows, Matched& result);

}  // namespace upsert
