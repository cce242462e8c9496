// The order in which a job's loads run.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "core/plan/plan.h"

namespace upsert {

struct ScheduledLoad {
  std::size_t load = 0;       ///< The load's index in the job.
  bool has_children = false;  ///< A later load's table refers to this one's.
  /// The tables in the foreign-key cycle, if this load runs before a table that it refers to. Otherwise empty.
  std::vector<std::string> cycle;
  bool is_last_resort = false;  ///< Every load in the cycle has already failed when tried first.
};

/// Orders parent tables before their children, and otherwise keeps the given order. `failed_starts` holds the loads
/// that failed when tried first in their cycle, and a cycle starts with another load if it can. An entry of `tables` is
/// empty if that table is yet to be created.
std::vector<ScheduledLoad> order_loads(std::span<const std::optional<Table>> tables,
                                       const std::set<std::size_t>& failed_starts);

/// Whether any later table refers to the table at `index`.
bool has_later_children(std::span<const std::optional<Table>> tables, std::size_t index);

/// Throws a Failure if two loads could reach the same row.
void check_disjoint(const Plan& earlier, const Plan& later);

}  // namespace upsert
