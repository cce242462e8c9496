#include "loader/run/replay_feed.h"

#include <algorithm>

#include "core/plan/file_traits.h"
#include "core/plan/key.h"

namespace upsert {

const RecordedChange& ReplayFeed::next_change(const Plan& plan) {
  RecordedChange& change = reader_->next();
  recorded_deletes_ |= change.operation == Operation::Delete;
  if (change.before == change.after) reader_->refuse("the line changes nothing");
  const std::span<const Value> known = change.before.empty() ? change.after : change.before;
  const bool may_lack_key = plan.generated_id && change.before.empty() && known[plan.generated_id->column].is_absent();
  if (!may_lack_key && std::ranges::any_of(known.first(plan.key_size), &Value::is_absent)) {
    reader_->refuse("the line lacks part of its key");
  }
  for (std::size_t i = plan.key_size; i < change.after.size(); ++i) settle_cell(plan, i, change);
  if (direction_ == Direction::Undo) std::swap(change.before, change.after);
  return change;
}

/// Puts in the change's `after` what an apply writes, or what an undo expects to find.
void ReplayFeed::settle_cell(const Plan& plan, std::size_t column, RecordedChange& change) {
  const RecordedColumn& recorded = columns_[column];
  Value& after = change.after[column];
  const bool inserts = change.before.empty();
  const bool is_timed = is_previewed_time(recorded, after, inserts);
  const bool is_written = inserts || is_timed || after != change.before[column];
  const bool is_unknown = is_timed || (inserts ? recorded.doubts_inserts : recorded.doubts_updates) ||
                          (inserts && after.is_absent() && recorded.unrecorded.empty());
  if (is_unknown && is_written && !recorded.is_overlooked) unknown_columns_.insert(column);
  if (!inserts && !after.is_absent()) is_in_updates_[column] = true;

  if (direction_ == Direction::Apply) {
    if (is_timed) after = decode_cell(plan.columns[column].constant);
  } else if (is_unknown || recorded.is_overlooked) {
    after = {};
    if (!is_written) change.before[column] = {};
  } else if (inserts && after.is_absent()) {
    after = decode_cell(recorded.unrecorded);
  }
}

bool ReplayFeed::is_previewed_time(const RecordedColumn& column, const Value& value, bool inserts) {
  if (!column.previewed_time || !value.has_content() || !(inserts || column.previewed_time->is_updated)) return false;
  text_.clear();
  append_text(text_, value);
  return text_.view() == column.previewed_time->value;
}

// An insert's line also names the columns that are known to be NULL, so only its defaults tell what the load gave.
Presences ReplayFeed::presence_in_load(const Plan& plan, Presences in_inserts) const {
  for (std::size_t i = 0; i < plan.columns.size(); ++i) {
    const PlanColumn& column = plan.columns[i];
    const bool is_given = is_in_updates_[i] || (column.column.has_default && in_inserts[i] != Presence::Never);
    in_inserts[i] = is_given ? Presence::Sometimes : Presence::Never;
    if (i < plan.key_size || std::ranges::count(section_->always, column.name()) > 0) in_inserts[i] = Presence::Always;
  }
  return in_inserts;
}

// A delete that leaves a row behind is a soft one. Undoing it is a plain update.
RowKind ReplayFeed::kind_of(const RecordedChange& change) const {
  if (change.before.empty()) return RowKind::Insert;
  if (change.after.empty()) return RowKind::Delete;
  return change.operation == Operation::Delete && direction_ == Direction::Apply ? RowKind::SoftDelete
                                                                                 : RowKind::Update;
}

Split ReplayFeed::split(const Plan& plan, Pool& pool, const OnProgress& on_progress) {
  const bool assigns_keys = !plan.needs_server();
  KeyEncoder keys(plan);
  Partitioner partitioner(pool.spool(), plan.fan_out);
  PresenceTally inserted(plan);
  Bytes before;
  Bytes after;
  reader_->use_plan(plan);
  lines_before_ = reader_->line();

  for (std::uint64_t number = 1; number <= section_->changes; ++number) {
    const RecordedChange& change = next_change(plan);
    Row row{.kind = kind_of(change), .record = number, .copies = change.copies};
    if (direction_ == Direction::Apply) row.line = change.line;
    row.before = encode_cells(before, change.before);
    row.cells = change.after.empty() ? row.before : encode_cells(after, change.after);
    if (assigns_keys) keys.assign(change.before.empty() ? change.after : change.before, row);
    if (change.before.empty()) inserted.add(change.after);
    partitioner.add(row);
    if (number % kRecordsPerReport == 0) {
      on_progress(number, static_cast<double>(number) / static_cast<double>(section_->changes));
    }
  }
  Presences presence = inserted.result();
  if (plan.generated_id) presence[plan.generated_id->column] = Presence::Sometimes;  // In an undo, deletes lack it.
  return {.partitions = partitioner.finish(), .traits = {.presence = presence, .skipped_changes = skipped_}};
}

Problem ReplayFeed::locate(std::optional<std::uint64_t> record, Problem problem) const {
  problem.line = record ? lines_before_ + *record : 0;
  problem.file = file_;
  return problem;
}

}  // namespace upsert
