#include "core/plan/selection.h"

#include <algorithm>

namespace upsert {
namespace {

/// A key's current version is needed wherever it is, or the key could get a second one. So are the closed versions that
/// end after the load's own time. Normally there are none.
void select_versions(const Plan& plan, Selection& selection) {
  const Versioning& history = plan.history.value();
  selection.inside = selection.scan.predicates;
  for (Predicate& predicate : selection.scan.predicates) predicate.bounds.clear();
  std::erase_if(selection.scan.predicates, [](const Predicate& each) { return each.equals.empty(); });
  if (!plan.writes_versions()) return;

  selection.closed = selection.scan.predicates;
  Predicate& end = *std::ranges::find(selection.closed, history.to, &Predicate::column);
  end = {history.to, "", {{Comparison::Greater, history.closed_at}, {Comparison::NotEqual, end.equals}}};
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
