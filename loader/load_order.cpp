#include "loader/load_order.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/key.h"
#include "core/problem.h"
#include "core/row.h"
#include "core/text.h"

namespace upsert {
namespace {

bool refers_to(const std::optional<Table>& child, const std::optional<Table>& parent) {
  return child && parent && child->id != parent->id &&
         std::ranges::find(child->parents, parent->id) != child->parents.end();
}

std::string slice_of(const Plan& plan, const PlanColumn& scoped) {
  Meaning meaning(plan.timezone);
  return key_part(meaning, scoped.column, decode_cell(scoped.constant));
}

}  // namespace

std::vector<Turn> order_loads(std::span<const std::optional<Table>> tables) {
  std::vector<std::size_t> waiting(tables.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::vector<Turn> turns;
  while (!waiting.empty()) {
    auto next = std::ranges::find_if(waiting, [&](std::size_t child) {
      return std::ranges::none_of(waiting,
                                  [&](std::size_t parent) { return refers_to(tables[child], tables[parent]); });
    });
    if (next == waiting.end()) next = waiting.begin();
    const std::size_t load = *next;
    waiting.erase(next);
    turns.push_back({load, std::ranges::any_of(
                               waiting, [&](std::size_t child) { return refers_to(tables[child], tables[load]); })});
  }
  return turns;
}

bool has_later_children(std::span<const std::optional<Table>> tables, std::size_t index) {
  return std::ranges::any_of(tables.subspan(index),
                             [&](const std::optional<Table>& table) { return refers_to(table, tables[index]); });
}

void check_disjoint(const Plan& earlier, const Plan& later) {
  if (earlier.table.id != later.table.id) return;
  for (const PlanColumn& one : earlier.columns) {
    for (const PlanColumn& other : later.columns) {
      if (one.scoped && other.scoped && one.name() == other.name() &&
          slice_of(earlier, one) != slice_of(later, other)) {
        return;
      }
    }
  }
  throw Failure(Exit::Setup, fmt::format("the job loads table {} twice", in_quotes(later.table.name)),
                "give each load a scope with its own value of one column, or give one load all the files");
}

}  // namespace upsert
