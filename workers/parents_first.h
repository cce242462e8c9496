// Ordering the rows of a table that refers to itself, so that writing them one by one refuses only the true orphans.
#pragma once

#include "core/plan.h"
#include "workers/workbench.h"

namespace upsert {

/// Returns `changes`, which are inserts or updates, in up to two runs. In the first, each row follows its parents. The
/// second holds the rows that are in a cycle or below one, and so can only pass together.
Runs order_parents_first(const Workbench& bench, const Plan& plan, const Runs& changes);

}  // namespace upsert
