#include "core/plan/selection.h"

#include <algorithm>

#include "core/rows/cells.h"

namespace upsert {
namespace {

/// A key's current version is needed wherever it is, or the key could get a second one.
void select_versions(const Plan& plan, Selection& selection) {
  const Versioning& history = plan.history.value();
  selection.inside = selection.scan.predicates;
  for (Predicate& predicate : selection.scan.predicates) predicate.bounds.clear();
  std::erase_if(selection.scan.predicates, [](const Predicate& each) { return each.equals.empty(); });
  if (!plan.rules.writes_versions()) return;

  const auto read_ends = [&](const std::string& equals, const Bounds& bounds) {
    std::vector<Predicate>& predicates = selection.closed.emplace_back(selection.scan.predicates);
    *std::ranges::find(predicates, history.to, &Predicate::column) = {history.to, equals, bounds};
  };
  const std::string& open_end = plan.columns[history.to].constant;
  Bounds ends{{Comparison::NotEqual, open_end}};
  if (!decode_cell(open_end).is_null()) {  // A NULL end shows that the table marks its current versions in another way.
    const std::string null = encode_cell(Value::null());
    read_ends(null, {});
    ends.push_back({Comparison::NotEqual, null});
  }
  // Unless records have versions or times of their own, a version that ended before the load's time cannot matter.
  if (plan.newer.empty() && !history.has_own_times) ends.push_back({Comparison::GreaterOrEqual, history.closed_at});
  read_ends("", ends);
}

}  // namespace

Selection selection_of(const Plan& plan) {
  Selection selection{.scan = plan.scan_spec(),
                      .group_size = plan.group_size,
                      .may_look_up = plan.may_look_up,
                      .seeks_spellings = plan.refuses_look_alikes() && plan.rules.inserts(),
                      .seeks_doubles = !plan.exact_keys,
                      .refuses_look_alikes = plan.refuses_look_alikes(),
                      .fan_out = plan.fan_out};
  if (plan.history) select_versions(plan, selection);
  return selection;
}

}  // namespace upsert
