#include "workers/steps/write.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "core/plan/key.h"
#include "core/rows/sorter.h"

namespace upsert {
namespace {

constexpr std::uint64_t kNever = UINT64_MAX;

/// Each edge leads from a parent to a child, both given by their positions among the changes.
using Edges = std::vector<std::pair<std::size_t, std::size_t>>;

/// The hash of a row's values in the columns called `names`. Nothing if one is NULL or is not in the plan.
std::optional<std::uint64_t> hash_of(const Plan& plan, ValueComparer& comparer, std::span<const Value> values,
                                     const std::vector<std::string>& names) {
  std::string key;
  for (const std::string& name : names) {
    const std::optional<std::size_t> column = plan.find_column(name);
    if (!column || !values[*column].has_content()) return std::nullopt;
    key += key_part(comparer, plan.columns[*column].column, values[*column]);
  }
  return hash_bytes(key);
}

void add_edges(const Spool& spool, const Plan& plan, const Reference& reference, const SpoolRuns& changes,
               Edges& edges) {
  ValueComparer comparer(plan.timezone);
  boost::unordered_flat_map<std::uint64_t, std::size_t> parents;
  std::vector<std::optional<std::uint64_t>> wanted;
  std::vector<Value> values;
  for (SpoolReader rows(spool, changes); const Row* row = rows.next();) {
    decode_cells(row->cells, values);
    if (const auto own = hash_of(plan, comparer, values, reference.referenced_columns)) parents[*own] = wanted.size();
    wanted.push_back(hash_of(plan, comparer, values, reference.columns));
  }
  for (std::size_t child = 0; child < wanted.size(); ++child) {
    const auto parent = wanted[child] ? parents.find(*wanted[child]) : parents.end();
    if (parent != parents.end() && parent->second != child) edges.emplace_back(parent->second, child);
  }
}

/// Each row's position in a topological order with parents first, or kNever for a row in or below a cycle.
std::vector<std::uint64_t> turns_of(std::size_t rows, Edges edges) {
  std::ranges::sort(edges);
  std::vector<std::size_t> awaited(rows);
  for (const auto& [parent, child] : edges) ++awaited[child];
  std::vector<std::size_t> ready;
  for (std::size_t row = 0; row < rows; ++row) {
    if (awaited[row] == 0) ready.push_back(row);
  }
  std::vector<std::uint64_t> turns(rows, kNever);
  for (std::size_t turn = 0; turn < ready.size(); ++turn) {
    turns[ready[turn]] = turn;
    for (const auto& [parent, child] : std::ranges::equal_range(edges, ready[turn], {}, &Edges::value_type::first)) {
      if (--awaited[child] == 0) ready.push_back(child);
    }
  }
  return turns;
}

}  // namespace

SpoolRuns order_parents_first(const StepContext& context, const Plan& plan, const SpoolRuns& changes) {
  Edges edges;
  for (const Reference& reference : plan.table.self_references)
    add_edges(context.spool, plan, reference, changes, edges);
  if (edges.empty()) return changes;
  const std::vector<std::uint64_t> turns = turns_of(count_rows(changes), std::move(edges));

  Sorter sorter(context.spool, context.budget.sorter);
  SpoolWriter cyclic(context.spool);
  Bytes key;
  SpoolReader rows(context.spool, changes);
  for (const std::uint64_t turn : turns) {
    Row row = *rows.next();
    key.clear();
    key.append_big_endian(turn);
    row.key = key.view();
    turn == kNever ? cyclic.add(row) : sorter.add(row);
  }
  SpoolWriter ordered(context.spool);
  for (MergeReader sorted(context.spool, sorter.finish()); const Row* row = sorted.next();) ordered.add(*row);
  SpoolRuns runs = ordered.finish();
  append_runs(runs, cyclic.finish());
  return runs;
}

}  // namespace upsert
