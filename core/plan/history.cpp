#include "core/plan/history.h"

#include "core/rows/sorter.h"

namespace upsert {

Value end_at(const Plan& plan, const Value& time) {
  return plan.has_own_times() ? time : decode_cell(plan.history.value().closed_at);
}

void open_version(const Plan& plan, const Value& time, std::span<Value> values) {
  const Versioning& history = plan.history.value();
  values[history.from] = time;
  values[history.to] = decode_cell(plan.columns[history.to].constant);
  if (history.current) values[*history.current] = decode_cell(plan.columns[*history.current].constant);
}

void close_version(const Plan& plan, const Value& time, std::span<Value> values) {
  const Versioning& history = plan.history.value();
  values[history.to] = end_at(plan, time);
  if (history.current) values[*history.current] = decode_cell(history.not_current);
}

const Row* VersionSplitter::next() {
  const Row* row = updates_->next();
  if (row == nullptr || row->kind != RowKind::Version) return row;

  Row insert = *row;
  insert.kind = RowKind::Insert;
  insert.address = insert.before = {};
  inserts_->add(insert);

  decode_cells(row->cells, values_);
  const Value time = values_[plan_->history->from];
  decode_cells(row->before, values_);
  close_version(*plan_, time, values_);
  closing_ = *row;
  closing_.kind = RowKind::Closing;
  closing_.cells = encode_cells(cells_, values_);
  return &closing_;
}

std::uint64_t count_current(const Spool& spool, const Plan& plan, const SpoolRuns& rows, std::string_view Row::* side) {
  const std::size_t to = plan.history.value().to;
  const Value open_end = decode_cell(plan.columns[to].constant);
  ValueComparer comparer(plan.timezone);
  std::vector<Value> values;
  std::uint64_t count = 0;
  for (SpoolReader reader(spool, rows); const Row* row = reader.next();) {
    decode_cells(row->*side, values);
    if (values.empty()) continue;
    count +=
        comparer.same(plan.columns[to].type(), values[to].is_absent() ? Value::null() : values[to], open_end) ? 1 : 0;
  }
  return count;
}

Changes split_versions(Spool& spool, const Plan& plan, Changes changes) {
  if (!plan.history) return changes;
  MergeReader sorted(spool, changes.updates);
  SpoolWriter updates(spool);
  SpoolWriter inserts(spool);
  for (VersionSplitter rows(plan, sorted, inserts); const Row* row = rows.next();) updates.add(*row);
  changes.updates = updates.finish();
  append_runs(changes.inserts, inserts.finish());
  return changes;
}

}  // namespace upsert
