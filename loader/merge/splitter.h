// The split itself: each record goes to its partition, or its problems to the bad rows.
#pragma once

#include "core/rows/bad_rows.h"
#include "loader/merge/row_builder.h"
#include "workers/messages.h"

namespace upsert {

class Splitter {
 public:
  Splitter(const Plan& plan, const LoadOptions& options, const ColumnOracle& oracle, Spool& spool)
      : builder_(plan, options, oracle),
        partitioner_(spool, plan.fan_out),
        bad_rows_(spool),
        kind_(plan.rules.appends() ? RowKind::Insert : RowKind::Record),
        keeps_placeholders_(plan.rules.keeps_placeholders()) {}

  void add(std::uint64_t number, const Record& record, const FieldMap& fields) {
    row_.kind = kind_;
    row_.record = number;
    row_.line = record.line;
    const RowBuilder::Result result = builder_.build(record, fields, row_);
    if (result != RowBuilder::Result::Good) {
      for (Problem problem : builder_.problems()) {
        problem.line = record.line;
        bad_rows_.add(number, problem);
      }
      ++split_.rejects;
      split_.unreadable_keys += result == RowBuilder::Result::BadKey ? 1 : 0;
      if (result == RowBuilder::Result::BadKey || !keeps_placeholders_) return;
      row_.kind = RowKind::Placeholder;
    }
    partitioner_.add(row_);
  }

  /// Of the result's traits, only `presence` and `has_literals` are set. The others are for the file's reader to tell.
  Split finish() {
    split_.traits = {builder_.presence().result(), builder_.has_literals()};
    split_.trimmed = builder_.trimmed();
    split_.partitions = partitioner_.finish();
    split_.bad_rows = bad_rows_.finish();
    return split_;
  }

 private:
  RowBuilder builder_;
  Partitioner partitioner_;
  BadRowWriter bad_rows_;
  RowKind kind_;  ///< Of a good record. In an append, it is an insert from the start.
  bool keeps_placeholders_;
  Split split_;
  Row row_;
};

}  // namespace upsert
