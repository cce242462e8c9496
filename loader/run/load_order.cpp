#include "loader/run/load_order.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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

/// For each load, the loads that are still waiting and whose tables its own refers to.
using Parents = std::vector<std::set<std::size_t>>;

Parents parents_of(std::span<const std::optional<Table>> tables) {
  std::multimap<std::string_view, std::size_t> loads;
  for (std::size_t load = 0; load < tables.size(); ++load) {
    if (tables[load]) loads.emplace(tables[load]->id, load);
  }
  Parents parents(tables.size());
  for (const auto& [id, child] : loads) {
    for (const std::string& parent : tables[child]->parents) {
      if (parent == id) continue;
      for (auto [each, end] = loads.equal_range(parent); each != end; ++each) parents[child].insert(each->second);
    }
  }
  return parents;
}

/// `load`, and the waiting loads that it depends on, directly or not.
std::set<std::size_t> with_ancestors(std::size_t load, const Parents& parents) {
  std::set<std::size_t> loads{load};
  for (std::vector<std::size_t> open{load}; !open.empty();) {
    const std::size_t child = open.back();
    open.pop_back();
    for (const std::size_t parent : parents[child]) {
      if (loads.insert(parent).second) open.push_back(parent);
    }
  }
  return loads;
}

// If all loads have parents, one with the fewest ancestors lies in a cycle that depends on no other load.
ScheduledLoad next_turn(std::span<const std::optional<Table>> tables, const Parents& parents,
                        const std::set<std::size_t>& waiting, const std::set<std::size_t>& failed_starts) {
  auto start = std::ranges::find_if(waiting, [&](std::size_t load) { return parents[load].empty(); });
  if (start == waiting.end()) {
    start =
        std::ranges::min_element(waiting, {}, [&](std::size_t load) { return with_ancestors(load, parents).size(); });
  }
  const std::set<std::size_t> group = with_ancestors(*start, parents);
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
  Parents parents = parents_of(tables);
  std::vector<std::vector<std::size_t>> children(tables.size());
  std::set<std::size_t> waiting;
  for (std::size_t load = 0; load < tables.size(); ++load) {
    waiting.insert(load);
    for (const std::size_t parent : parents[load]) children[parent].push_back(load);
  }
  std::vector<ScheduledLoad> schedule;
  while (!waiting.empty()) {
    ScheduledLoad& scheduled = schedule.emplace_back(next_turn(tables, parents, waiting, failed_starts));
    waiting.erase(scheduled.load);
    for (const std::size_t child : children[scheduled.load]) {
      parents[child].erase(scheduled.load);
      scheduled.has_children |= waiting.contains(child);
    }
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
