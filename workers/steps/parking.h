// Swapping unique values by way of NULL: the rows first give up their values, and then take their new ones.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/plan/plan.h"
#include "dialects/common/dialect.h"
#include "workers/steps/write_order.h"

namespace upsert {

class Parking {
 public:
  /// `plan` must outlive the object, which must not outlive the transaction.
  Parking(Database& database, const Plan& plan, const Presences& presence);

  /// Those of the swapped columns that can be NULL for a moment, with nothing else in the database taking notice.
  std::vector<std::size_t> columns_for(std::span<const Cycle> cycles);

  /// Sets `columns` to NULL in the stored rows of `updates`. The same Database::attempt must then write the updates,
  /// through `writer`.
  void park(std::span<const std::size_t> columns, RowStream& updates);

  /// Finds rows by their keys, since parking may move them.
  TableWriter& writer() { return *writer_; }

 private:
  bool may_park(std::size_t column);

  const Plan* plan_;
  std::unique_ptr<TableWriter> writer_;  ///< Null if the key does not tell rows apart.
  std::map<std::size_t, bool> verdicts_;
};

}  // namespace upsert
