// Spooling the rows that a dialect reads.
#pragma once

#include <span>

#include "core/key.h"
#include "core/partitioner.h"
#include "workers/workbench.h"

namespace upsert {

/// Gives each row its key, and puts it in its partition.
class StoredRows {
 public:
  StoredRows(const Workbench& bench, const Plan& plan)
      : plan_(&plan), keys_(plan), partitioner_(bench.spool, plan.fan_out), meter_(bench) {}

  /// It takes what a RowVisitor is given. The result lives as long as `address`, and until the next call.
  const Row& make(std::span<const Value> values, std::string_view address) {
    row_.address = address;
    row_.cells = encode_cells(cells_, values.first(plan_->columns.size()));
    keys_.assign(values, row_);
    return row_;
  }

  void add(const Row& row) {
    partitioner_.add(row);
    meter_.tick();
  }

  Partitions finish() { return partitioner_.finish(); }

 private:
  const Plan* plan_;
  KeyEncoder keys_;
  Partitioner partitioner_;
  ProgressMeter meter_;
  Bytes cells_;
  Row row_;
};

}  // namespace upsert
