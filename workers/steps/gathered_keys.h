// Bringing together, in bounded memory, all that concerns a key which has more than one record or has closed versions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/rows/sorter.h"
#include "workers/steps/step_context.h"
#include "workers/steps/version_order.h"

namespace upsert {

/// As a stream, it gives the current key's records in the order in which they act: by their own time, if they have
/// one, then by their version, and then as the files have them.
class GatheredKeys final : public RowStream {
 public:
  /// The arguments must outlive the object.
  GatheredKeys(const StepContext& context, const Plan& plan);

  /// `number` stands for the row's key. The row is a record, a marker, or one from the table.
  void add(std::uint32_t number, const Row& row);

  /// Moves on to the next key, or returns false and is empty again. All the last key's records must have been read.
  bool next_key();
  /// The key's rows that are not Closed.
  const std::vector<Row>& stored() const { return stored_; }
  /// The key's version that was closed last, or null.
  const Row* closed() const { return closed_ ? &*closed_ : nullptr; }
  const Row* next() override;

 private:
  bool is_of_key(const Row* row) const;
  static Row restored(Row sorted);

  const StepContext* context_;
  const Plan* plan_;
  VersionOrder versions_;
  Sorter sorter_;
  std::vector<Value> values_;
  Bytes order_;

  SpoolRuns runs_;
  std::optional<MergeReader> sorted_;
  const Row* ahead_ = nullptr;
  bool is_ahead_taken_ = false;
  std::uint32_t number_ = 0;
  Bytes table_rows_;
  std::vector<Row> stored_;
  std::optional<Row> closed_;
  Row record_;
};

}  // namespace upsert
