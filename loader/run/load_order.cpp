#include "loader/run/load_order.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/plan/bounds.h"
#include "core/plan/key.h"
#include "core/rows/row.h"

namespace upsert {
namespace {

bool refers_to(const std::optional<Table>& child, const std::optional<Table>& parent) {
  return child && parent && child->id != parent->id &&
         std::ranges::find(child->parents, parent->id) != child->parents.end();
}

/// The `waiting` loads that `load` depends on, directly or not.
std::set<std::size_t> ancestors_of(std::size_t load, std::span<const std::optional<Table>> tables,
                                   std::span<const std::size_t> waiting) {
  std::set<std::size_t> ancestors;
  for (std::vector<std::size_t> open{load}; !open.empty();) {
    const std::size_t child = open.back();
    open.pop_back();
    for (const std::size_t parent : waiting) {
      if (refers_to(tables[child], tables[parent]) && ancestors.insert(parent).second) open.push_back(parent);
    }
  }
  return ancestors;
}

// A load with the fewest ancestors has none, or else lies in a cycle that depends on no other load.
ScheduledLoad next_turn(std::span<const std::optional<Table>> tables, std::span<const std::size_t> waiting,
                        const std::set<std::size_t>& failed_starts) {
  const auto with_ancestors = [&](std::size_t load) {
    std::set<std::size_t> loads = ancestors_of(load, tables, waiting);
    loads.insert(load);
    return loads;
  };
  const std::set<std::size_t> group =
      with_ancestors(std::ranges::min(waiting, {}, [&](std::size_t load) { return with_ancestors(load).size(); }));
  const auto untried = std::ranges::find_if(group, [&](std::size_t load) { return !failed_starts.contains(load); });
  ScheduledLoad scheduled{.load = untried != group.end() ? *untried : *group.begin(),
                          .is_last_resort = untried == group.end()};
  for (const std::size_t load : group) {
    if (group.size() > 1) scheduled.cycle.push_back(tables[load]->name);
  }
  return scheduled;
}

Bounds scope_of(const PlanColumn& column) {
  return column.scoped ? Bounds{{Comparison::Equal, column.constant}} : column.bounds;
}

}  // namespace

std::vector<ScheduledLoad> order_loads(std::span<const std::optional<Table>> tables,
                                       const std::set<std::size_t>& failed_starts) {
  std::vector<std::size_t> waiting(tables.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::vector<ScheduledLoad> schedule;
  while (!waiting.empty()) {
    ScheduledLoad& scheduled = schedule.emplace_back(next_turn(tables, waiting, failed_starts));
    std::erase(waiting, scheduled.load);
    scheduled.has_children = std::ranges::any_of(
        waiting, [&](std::size_t child) { return refers_to(tables[child], tables[scheduled.load]); });
  }
  return schedule;
}

bool has_later_children(std::span<const std::optional<Table>> tables, std::size_t index) {
  return std::ranges::any_of(tables.subspan(index),
                             [&](const std::optional<Table>& table) { return refers_to(table, tables[index]); });
}

void check_disjoint(const Plan& earlier, const Plan& later) {
  if (earlier.table.id != later.table.id) return;
  for (const PlanColumn& one : earlier.columns) {
    for (const PlanColumn& other : later.columns) {
      if (one.name() == other.name() &&
          BoundsTest(earlier.timezone).exclude_each_other(one.column, scope_of(one), scope_of(other))) {
        return;
      }
    }
  }
  throw setup_error("bad-job-file"_code, fmt::format("the job loads table {} twice", in_quotes(later.table.name)),
                    "give each load a scope with its own values of one column, or give one load all the files");
}

}  // namespace upsert
