// The order in which a job's loads run.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "core/plan/plan.h"

namespace upsert {

struct ScheduledLoad {
  std::size_t load = 0;
  bool has_children = false;  ///< A later load's table refers to this one's.
  /// If it goes before a table that it refers to, the names of the tables that refer to each other.
  std::vector<std::string> cycle;
  bool is_last_resort = false;  ///< Each load of that cycle has been tried first, in vain.
};

/// Parents before their children, and otherwise the order given. A cycle starts with a load that is not among the
/// `failed_starts`, if there is one. A table that is yet to be made is empty.
std::vector<ScheduledLoad> order_loads(std::span<const std::optional<Table>> tables,
                                       const std::set<std::size_t>& failed_starts);

/// Whether one of the tables after `index` refers to that one.
bool has_later_children(std::span<const std::optional<Table>> tables, std::size_t index);

/// Throws a Failure if two loads could reach the same row.
void check_disjoint(const Plan& earlier, const Plan& later);

}  // namespace upsert
