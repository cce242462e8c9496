// Collecting the changes that a match decides on, each kind in the order in which it is best written.
#pragma once

#include <span>
#include <vector>

#include "core/plan/plan.h"
#include "core/rows/changes.h"
#include "core/rows/sorter.h"
#include "workers/steps/step_context.h"

namespace upsert {

class ChangeCollector {
 public:
  ChangeCollector(const StepContext& context, const Plan& plan, const Presences& presence);

  void insert(const Row& record);
  /// Inserts `values` in place of the record's own cells.
  void insert(Row record, std::span<const Value> values);

  /// `kind` is an Update, a Version or a SoftDelete. `record` is null for a row that is deleted because no record names
  /// it.
  void update(RowKind kind, const Row* record, const Row& stored, std::span<const Value> before,
              std::span<const Value> after);
  void remove(const Row* record, const Row& stored);

  Changes finish();
  const std::vector<std::uint8_t>& updated_columns() const { return updated_columns_; }

 private:
  /// A change to `stored` that sorts by address, so that the write visits each page once. In a table without addresses,
  /// changes sort by key. The result is valid until the next call.
  Row change_of(RowKind kind, const Row* record, const Row& stored);

  const Plan* plan_;
  bool in_file_order_;
  std::vector<std::size_t> sometimes_defaulted_;
  std::vector<std::uint8_t> updated_columns_;
  Sorter deletes_;
  Sorter updates_;
  Sorter inserts_;
  std::vector<Value> values_;
  Bytes order_;
  Bytes cells_;
};

}  // namespace upsert
