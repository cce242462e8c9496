#include "workers/steps/change_collector.h"

#include "core/plan/history.h"
#include "core/plan/key.h"

namespace upsert {

ChangeCollector::ChangeCollector(const StepContext& context, const Plan& plan, const Presences& presence)
    : plan_(&plan),
      in_file_order_(plan.inserts_in_file_order(presence)),
      sometimes_defaulted_(sometimes_defaulted_columns(plan.scan_spec(), presence)),
      updated_columns_(plan.columns.size()),
      deletes_(context.spool, context.budget.sorter),
      updates_(context.spool, context.budget.sorter),
      inserts_(context.spool, context.budget.sorter) {}

void ChangeCollector::insert(const Row& record) {
  order_.clear();
  if (in_file_order_) {
    order_.append_big_endian(record.record);
  } else {
    // Rows that leave out the same columns can share a statement.
    if (!sometimes_defaulted_.empty()) decode_cells(record.cells, values_);
    for (const std::size_t column : sometimes_defaulted_) order_.push_back(values_[column].is_absent() ? 1 : 0);
    append_key_order(order_, record.key);
  }
  Row change = record;
  change.key = order_.view();
  change.kind = RowKind::Insert;
  inserts_.add(change);
}

void ChangeCollector::insert(Row record, std::span<const Value> values) {
  record.cells = encode_cells(cells_, values);
  insert(record);
}

Row ChangeCollector::change_of(RowKind kind, const Row* record, const Row& stored) {
  order_.clear();
  if (stored.address.empty()) append_key_order(order_, stored.key);
  return {.kind = kind,
          .hash = stored.hash,
          .record = record != nullptr ? record->record : 0,
          .line = record != nullptr ? record->line : 0,
          .copies = stored.copies,
          .key = stored.address.empty() ? order_.view() : stored.address,
          .address = stored.address,
          .before = stored.cells};
}

void ChangeCollector::update(RowKind kind, const Row* record, const Row& stored, std::span<const Value> before,
                             std::span<const Value> after) {
  std::span<const Value> updated = after;
  if (kind == RowKind::Version) {
    values_.assign(before.begin(), before.end());
    close_version(*plan_, after[plan_->history->from], values_);
    updated = values_;
  }
  for (std::size_t i = 0; i < updated.size(); ++i) {
    if (updated_columns_[i] == 0 && before[i] != updated[i]) updated_columns_[i] = 1;
  }
  Row change = change_of(kind, record, stored);
  change.cells = encode_cells(cells_, after);
  updates_.add(change);
}

void ChangeCollector::remove(const Row* record, const Row& stored) {
  deletes_.add(change_of(RowKind::Delete, record, stored));
}

Changes ChangeCollector::finish() {
  Changes changes;
  changes.deletes = deletes_.finish();
  changes.updates = updates_.finish();
  changes.inserts = inserts_.finish();
  return changes;
}

}  // namespace upsert
