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
  ChangeCollector(const StepContext& context, const Plan& plan);

  void insert(const Row& record);
  /// `record` is empty for a soft delete.
  void update(const Row& record, const Row& stored, std::span<const Value> before, std::span<const Value> after);
  void remove(const Row& stored);

  Changes finish();
  const std::vector<std::uint8_t>& updated_columns() const { return updated_columns_; }

 private:
  /// In the order of addresses, which visits each page once, or else of keys. It is valid until the next call.
  Row change_of(const Row& stored);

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
