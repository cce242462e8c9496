// Spooling the rows that a dialect reads: all of them, or only those that a small file needs from a large table.
#pragma once

#include <optional>
#include <span>
#include "core/plan/key.h"
#include "core/rows/partitioner.h"
#include "dialects/common/dialect.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// Gives each row its key, and puts it in its partition.
class StoredRows {
 public:
  StoredRows(const StepContext& context, const Plan& plan)
      : plan_(&plan), keys_(plan), partitioner_(context.spool, plan.fan_out), meter_(context) {}

  /// Takes a RowVisitor's arguments. The result is valid until the next call, and no longer than `address`.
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

/// Whether looking up this number of `keys` is faster than scanning the table.
bool prefers_look_up(TableReader& reader, const Plan& plan, std::uint64_t keys);

/// Reads the stored rows that have the keys of `records`, either as converted or as the file wrote them, and the rows
/// with the likeliest look-alikes of new keys. Returns nothing if there are so many spellings that a scan is faster.
std::optional<Partitions> look_up(const StepContext& context, TableReader& reader, const Plan& plan,
                                  const SpoolRuns& records);

}  // namespace upsert
