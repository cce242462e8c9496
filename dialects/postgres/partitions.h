// Steering a write to the partition that holds its row. Given only a ctid, the server would try it on every partition.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/rows/specs.h"
#include "dialects/common/dialect.h"
#include "dialects/postgres/batches.h"
#include "dialects/postgres/connection.h"

namespace upsert::postgres {

/// The table, and all its partitions or inheritance children. Nothing unless this role may read each by itself.
std::optional<TablesByOid> readable_partitions(Connection& connection, const Table& table);

/// As Database::partition_test. `connection` must outlive the result.
std::unique_ptr<PartitionTest> make_partition_test(Connection& connection, const ScanSpec& spec,
                                                   std::uint64_t batch_rows);

/// A table's partitions, or its inheritance children.
class PartitionGuide {
 public:
  /// `spec` must outlive the guide.
  PartitionGuide(Connection& connection, const ScanSpec& spec);

  /// Has a `layout` that finds rows by address name their partitions, if that has the same effect as a write to the
  /// parent. Otherwise it is to compare the columns that choose a partition, so that the server can skip the others.
  /// `layout` must not outlive the guide.
  void steer(BatchLayout& layout) const;

 private:
  bool may_write_directly(const BatchLayout& layout) const;

  const ScanSpec* spec_;
  TablesByOid partitions_;
  bool may_update_ = true;
  bool may_delete_ = true;
  std::vector<std::size_t> deciding_;  ///< The spec's columns on which a row's partition depends.
  std::vector<std::size_t> in_keys_;   ///< Those of them that are in a partition key, and not only in an expression.
};

}  // namespace upsert::postgres
