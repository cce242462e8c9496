// The changes and the conditions between them are the nodes of a graph. Its strongly connected components are sorted
// topologically, and one with several changes is a cycle.
#include "workers/steps/write_order.h"

#include <algorithm>
#include <array>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/range/iterator_range.hpp>
#include <cassert>
#include <functional>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

#include "core/rows/sorter.h"

namespace upsert {
namespace {

using Node = std::uint32_t;
using Edges = std::vector<std::pair<Node, Node>>;
using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                 boost::no_property, Node>;

Graph graph_of(const Edges& edges, std::size_t nodes) {
  return {boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(), static_cast<Node>(nodes)};
}

/// A pass takes its rows from one lane. Inserts come last, since they may need any value that the others free.
enum class Lane : std::uint8_t { Deletes, Updates, Cycles, Inserts };
constexpr std::array kOperationOfLane{Operation::Delete, Operation::Update, Operation::Update, Operation::Insert};

class Ordering {
 public:
  Ordering(const StepContext& context, Dependencies& dependencies, const Changes& changes)
      : context_(&context), dependencies_(&dependencies), changes_(&changes) {}

  std::vector<Pass> run() {
    Edges edges = find_edges();
    if (edges.empty()) return passes_of(*changes_);
    find_components(edges);
    take_turns(between_components(std::move(edges)));
    fill_passes();
    return std::move(passes_);
  }

 private:
  struct Component {
    Node first_change = 0;
    std::uint32_t changes = 0;
    std::uint32_t awaited = 0;  ///< The edges into it from components that have not had their turn.
    std::uint32_t turn = 0;
  };

  /// Numbers the changes in their plain order.
  void for_each_change(const std::function<void(const Row&, Node)>& visit) const {
    Node number = 0;
    for (const Operation operation : kOperations) {
      for (MergeReader rows(context_->spool, (*changes_)[operation]); const Row* row = rows.next();) {
        visit(*row, number++);
      }
    }
  }

  /// A condition is a node only if one change meets it and one needs it. Those nodes follow the changes.
  Edges find_edges() {
    std::vector<Link> links;
    for_each_change([&](const Row& change, Node number) { dependencies_->add_links(change, number, links); });
    const auto condition_of = [](const Link& link) { return std::pair(link.condition, link.rule); };
    std::ranges::sort(links, {}, condition_of);
    Edges edges;
    for (auto first = links.begin(), last = first; first != links.end(); first = last) {
      last = std::find_if(first, links.end(),
                          [&](const Link& link) { return condition_of(link) != condition_of(*first); });
      if (std::all_of(first, last, [&](const Link& link) { return link.needs == first->needs; })) continue;
      const auto condition = static_cast<Node>(changes_->rows() + conditions_.size());
      conditions_.push_back(*first);
      for (const Link& link : std::span(first, last)) {
        edges.push_back(link.needs ? std::pair(condition, link.change) : std::pair(link.change, condition));
      }
    }
    return edges;
  }

  void find_components(const Edges& edges) {
    const auto changes = static_cast<Node>(changes_->rows());
    component_of_.resize(changes + conditions_.size());
    const Graph graph = graph_of(edges, component_of_.size());
    components_.resize(boost::strong_components(
        graph, boost::make_iterator_property_map(component_of_.begin(), boost::get(boost::vertex_index, graph))));
    for (Node change = 0; change < changes; ++change) {
      Component& component = components_[component_of_[change]];
      if (component.changes++ == 0) component.first_change = change;
    }
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      const Node component = component_of_[changes + i];
      if (components_[component].changes < 2) continue;
      std::vector<std::size_t>& swapped = swapped_[component];
      for (const std::size_t column : dependencies_->unique_columns(conditions_[i])) {
        if (std::ranges::count(swapped, column) == 0) swapped.push_back(column);
      }
    }
  }

  Graph between_components(Edges edges) {
    for (auto& [from, to] : edges) std::tie(from, to) = std::pair(component_of_[from], component_of_[to]);
    std::erase_if(edges, [](const auto& edge) { return edge.first == edge.second; });
    for (const auto& [from, to] : edges) ++components_[to].awaited;
    return graph_of(edges, components_.size());
  }

  Lane lane_of(const Component& component) const {
    if (component.changes > 1) return Lane::Cycles;
    if (component.first_change < deletes_) return Lane::Deletes;
    return component.first_change < deletes_ + updates_ ? Lane::Updates : Lane::Inserts;
  }

  /// Stays in a lane for as long as any of its changes is ready, so that there are few passes.
  void take_turns(const Graph& graph) {
    std::array<std::priority_queue<Node, std::vector<Node>, std::greater<>>, kOperationOfLane.size()> lanes;
    std::vector<Node> done;
    const auto make_ready = [&](Node number) {
      const Component& component = components_[number];
      component.changes == 0 ? done.push_back(number)
                             : lanes.at(static_cast<std::size_t>(lane_of(component))).push(component.first_change);
    };
    for (Node number = 0; number < components_.size(); ++number) {
      if (components_[number].awaited == 0) make_ready(number);
    }
    std::size_t lane = 0;
    for (std::uint32_t turn = 0;; ++turn) {
      while (!done.empty()) {
        const Node number = done.back();
        done.pop_back();
        for (const Node next : boost::make_iterator_range(boost::adjacent_vertices(number, graph))) {
          if (--components_[next].awaited == 0) make_ready(next);
        }
      }
      if (turn == 0 || lanes.at(lane).empty()) {
        lane = static_cast<std::size_t>(std::ranges::find_if(lanes, [](const auto& each) { return !each.empty(); }) -
                                        lanes.begin());
        if (lane == lanes.size()) return;
        passes_.push_back({.operation = kOperationOfLane.at(lane)});
        pass_sizes_.push_back(0);
      }
      done.push_back(component_of_[lanes.at(lane).top()]);
      lanes.at(lane).pop();
      Component& component = components_[done.back()];
      component.turn = turn;
      pass_sizes_.back() += component.changes;
      if (component.changes > 1) passes_.back().cycles.push_back({component.changes, std::move(swapped_[done.back()])});
    }
  }

  /// Each row keeps its own key, by which the written changes are sorted again.
  void fill_passes() {
    Sorter sorter(context_->spool, context_->budget.sorter);
    Bytes key;
    for_each_change([&](Row change, Node number) {
      const Component& component = components_[component_of_[number]];
      assert(component.awaited == 0);
      key.clear();
      key.append_big_endian(component.turn);
      key.append(change.key);
      change.key = key.view();
      sorter.add(change);
    });
    MergeReader sorted(context_->spool, sorter.finish());
    SpoolWriter rows(context_->spool);
    for (std::size_t i = 0; i < passes_.size(); ++i) {
      for (std::uint64_t left = pass_sizes_[i]; left > 0; --left) {
        Row change = *sorted.next();
        change.key.remove_prefix(sizeof Component::turn);
        rows.add(change);
      }
      passes_[i].rows = rows.finish();
    }
  }

  const StepContext* context_;
  Dependencies* dependencies_;
  const Changes* changes_;
  std::uint64_t deletes_ = count_rows(changes_->deletes);
  std::uint64_t updates_ = count_rows(changes_->updates);
  std::vector<Link> conditions_;  ///< One link of each.
  std::vector<Node> component_of_;
  std::vector<Component> components_;
  std::map<Node, std::vector<std::size_t>> swapped_;  ///< For each component that is a cycle.
  std::vector<Pass> passes_;
  std::vector<std::uint64_t> pass_sizes_;
};

}  // namespace

Operation operation_of(const Row& change) {
  if (change.kind == RowKind::Delete) return Operation::Delete;
  return change.kind == RowKind::Insert ? Operation::Insert : Operation::Update;
}

std::vector<Pass> passes_of(const Changes& changes) {
  std::vector<Pass> passes;
  for (const Operation operation : kOperations) {
    if (!changes[operation].empty()) passes.push_back({operation, changes[operation]});
  }
  return passes;
}

std::vector<Pass> order_writes(const StepContext& context, Dependencies& dependencies, const Changes& changes) {
  return dependencies.empty() ? passes_of(changes) : Ordering(context, dependencies, changes).run();
}

}  // namespace upsert
