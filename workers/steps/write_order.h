// Putting a table's changes in an order in which each follows those that it depends on.
#pragma once

#include <cstdint>
#include <vector>

#include "core/rows/changes.h"
#include "workers/steps/dependencies.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// Changes that all depend on each other, so that none can be written first.
struct Cycle {
  std::uint64_t rows = 0;
  std::vector<std::size_t> swapped;  ///< The plan's columns in which the rows take each other's unique values.
};

/// Changes to be written one after another, in the order in which a MergeReader gives them.
struct Pass {
  Operation operation = Operation::Update;  ///< That of all the rows, unless they are in cycles.
  SpoolRuns rows;
  std::vector<Cycle> cycles;  ///< If there are any, they hold all the rows, in this order.
};

/// The operation that writes `change`.
Operation operation_of(const Row& change);

/// The plain order: deletes, then updates, then inserts.
std::vector<Pass> passes_of(const Changes& changes);

/// Departs from the plain order only where `dependencies` demand it. The rows stay in the spool, but their links are
/// held in memory.
std::vector<Pass> order_writes(const StepContext& context, Dependencies& dependencies, const Changes& changes);

}  // namespace upsert
