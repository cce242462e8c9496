// Reading a merge's stored rows into partitions while the file is split: by the holder alone, by several workers in
// ranges, or by digests.
#pragma once

#include <vector>

#include "loader/merge/transaction.h"

namespace upsert {

class TableScan {
 public:
  /// `transaction` and `plan` must outlive the scan.
  TableScan(Transaction& transaction, const Plan& plan) : transaction_(&transaction), plan_(&plan) {}

  /// Sets the workers going, unless an earlier call has.
  void start(std::uint64_t expected_records);

  /// Starts the scan if need be, and waits for it. `records` are the file's rows, with their keys. If they `lack_keys`,
  /// none is looked up.
  Selected finish(const Partitions& records, bool lack_keys);

 private:
  ScanAdvice advise(std::uint64_t expected_records);
  /// Gives the first of the ranges to other workers, and returns what is left for the holder.
  AddressRange share_ranges(const ScanAdvice& advice);
  Selected stand_in(const Partitions& records);

  Transaction* transaction_;
  const Plan* plan_;
  bool has_started_ = false;
  bool by_digests_ = false;
  std::vector<std::size_t> helpers_;  ///< The workers that have joined the holder's snapshot, in their ranges' order.
};

}  // namespace upsert
