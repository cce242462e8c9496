#include "workers/steps/replay_orphans.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/text.h"

namespace upsert {

OrphanFilter::OrphanFilter(const StepContext& context, const Match& request)
    : context_(&context), plan_(&request.plan), ruled_out_(request.traits.skipped_changes) {
  const LostIds& lost_ids = request.lost_ids;
  for (std::size_t column = 0; column < lost_ids.size(); ++column) {
    if (!lost_ids[column].empty()) lost_.emplace_back(column, IdSet(context.spool, lost_ids[column]));
  }
}

std::string OrphanFilter::objection_to(const Row& change) const {
  const auto known = std::ranges::lower_bound(ruled_out_, change.record, {}, &SkippedChange::record);
  if (known != ruled_out_.end() && known->record == change.record) return known->reason;
  std::vector<Value> before;
  std::vector<Value> after;
  decode_cells(change.before, before);
  decode_cells(change.cells, after);
  for (const auto& [column, ids] : lost_) {
    if (!ids.contains(after[column]) || (!before.empty() && before[column] == after[column])) continue;
    const PlanColumn& looked_up = plan_->columns[column];
    return fmt::format("its {} {} is a row of table {} that was skipped", looked_up.name(), to_text(after[column]),
                       in_quotes(looked_up.id_source.value().table.name));
  }
  return {};
}

SpoolRuns OrphanFilter::filter(const SpoolRuns& records, ConflictList& conflicts, Matched& result) const {
  if (lost_.empty() && ruled_out_.empty()) return records;
  std::map<std::string, std::string, std::less<>> by_key;
  for (SpoolReader rows(context_->spool, plan_->history ? records : SpoolRuns()); const Row* change = rows.next();) {
    if (std::string objection = objection_to(*change); !objection.empty()) by_key.emplace(change->key, objection);
  }

  SpoolWriter sound(context_->spool);
  SpoolWriter skipped(context_->spool);
  for (SpoolReader rows(context_->spool, records); const Row* change = rows.next();) {
    const auto shared = by_key.find(change->key);
    const std::string objection = shared != by_key.end() ? shared->second : objection_to(*change);
    (objection.empty() ? sound : skipped).add(*change);
    if (!objection.empty()) conflicts.add(*change, [&] { return std::string(objection); });
  }
  append_runs(result.skipped_changes, skipped.finish());
  return sound.finish();
}

}  // namespace upsert
