#include "workers/change_writer.h"

namespace upsert {
namespace {

/// By address, which visits each page once.
Row change_of(const Row& stored) {
  return {.hash = stored.hash,
          .copies = stored.copies,
          .key = stored.address.empty() ? stored.key : stored.address,
          .address = stored.address,
          .before = stored.cells};
}

}  // namespace

ChangeWriter::ChangeWriter(const Workbench& bench, const Plan& plan)
    : in_file_order_(plan.inserts_in_file_order()),
      sometimes_defaulted_(plan.sometimes_defaulted_columns()),
      updated_columns_(plan.columns.size()),
      deletes_(bench.spool, bench.budget.sorter),
      updates_(bench.spool, bench.budget.sorter),
      inserts_(bench.spool, bench.budget.sorter) {}

void ChangeWriter::insert(const Row& record) {
  Row change = record;
  change.before = {};
  scratch_.clear();
  if (in_file_order_) {
    scratch_.append_big_endian(record.record);
  } else if (!sometimes_defaulted_.empty()) {  // Rows that leave out the same columns can share a statement.
    decode_cells(record.cells, values_);
    for (const std::size_t column : sometimes_defaulted_) scratch_.push_back(values_[column].is_absent() ? 1 : 0);
    scratch_.append(record.key);
  }
  if (!scratch_.empty()) change.key = scratch_.view();
  inserts_.add(change);
}

void ChangeWriter::update(const Row& record, const Row& stored, std::span<const Value> before,
                          std::span<const Value> after) {
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (updated_columns_[i] == 0 && before[i] != after[i]) updated_columns_[i] = 1;
  }
  Row change = change_of(stored);
  change.record = record.record;
  change.line = record.line;
  change.cells = encode_cells(scratch_, after);
  updates_.add(change);
}

void ChangeWriter::remove(const Row& stored) { deletes_.add(change_of(stored)); }

Changes ChangeWriter::finish() {
  Changes changes;
  changes.deletes = deletes_.finish();
  changes.updates = updates_.finish();
  changes.inserts = inserts_.finish();
  return changes;
}

}  // namespace upsert
