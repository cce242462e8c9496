#include "loader/run/replay_feed.h"

#include <algorithm>

#include "core/plan/key.h"
#include "loader/merge/presence_tally.h"
#include "workers/steps/replay.h"

namespace upsert {

const RecordedChange& ReplayFeed::next_change(const Plan& plan) {
  RecordedChange& change = reader_->next();
  recorded_deletes_ |= change.operation == Operation::Delete;
  if (change.before == change.after) reader_->refuse("the line changes nothing");
  if (direction_ == Direction::Undo) std::swap(change.before, change.after);
  const std::span<const Value> known = change.before.empty() ? change.after : change.before;
  if (std::ranges::any_of(known.first(plan.key_size), &Value::is_absent)) {
    reader_->refuse("the line lacks part of its key");
  }
  if (change.before.empty()) return change;
  for (std::size_t i = 0; i < unrecorded_.size() && change.after.empty(); ++i) {
    if (change.before[i].is_absent()) change.before[i] = decode_cell(unrecorded_[i]);
  }
  for (const std::size_t column : unchecked_) change.before[column] = {};
  return change;
}

Split ReplayFeed::split(Plan& plan, Spool& spool, const OnProgress& on_progress) {
  const bool assigns_keys = !plan.needs_server();
  KeyEncoder keys(plan);
  Partitioner partitioner(spool, plan.fan_out);
  PresenceTally inserted(plan.columns.size());
  Bytes before;
  Bytes after;
  reader_->use_plan(plan);
  const bool counts_rows =
      section_->identity != Identity::None || (section_->is_counted && direction_ == Direction::Undo);

  for (std::uint64_t number = 1; number <= section_->changes; ++number) {
    const RecordedChange& change = next_change(plan);
    Row row{.record = number, .line = reader_->line(), .copies = counts_rows ? change.copies : kAnyCopies};
    if (change.operation == Operation::Delete && direction_ == Direction::Apply) row.address = kReplayedSoftDelete;
    if (change.after.empty()) row.address = kReplayedDelete;
    row.before = encode_cells(before, change.before);
    row.cells = change.after.empty() ? row.before : encode_cells(after, change.after);
    if (assigns_keys) keys.assign(change.before.empty() ? change.after : change.before, row);
    if (change.before.empty()) inserted.add(change.after);
    partitioner.add(row);
    if (number % kRecordsPerReport == 0) {
      on_progress(number, static_cast<double>(number) / static_cast<double>(section_->changes));
    }
  }
  inserted.report_to(plan);
  return {partitioner.finish()};
}

Problem ReplayFeed::locate(std::uint64_t /*record*/, Problem problem) const {
  problem.file = file_;
  return problem;
}

}  // namespace upsert
