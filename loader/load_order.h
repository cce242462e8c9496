// The order in which a job's loads run.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/plan.h"

namespace upsert {

struct Turn {
  std::size_t load = 0;
  bool has_children = false;  ///< A later load's table refers to this one's.
};

/// Parents before their children, and otherwise, as in a cycle, the order given. A table that is yet to be made is
/// empty.
std::vector<Turn> order_loads(std::span<const std::optional<Table>> tables);

/// Whether one of the tables after `index` refers to that one.
bool has_later_children(std::span<const std::optional<Table>> tables, std::size_t index);

/// Throws a Failure if two loads could reach the same row.
void check_disjoint(const Plan& earlier, const Plan& later);

}  // namespace upsert
