// --log-table: a row for each load, written in the load's own transaction. docs/nightly.md defines its columns: users
// keep this table, so whatever has been released must go on working.
#pragma once

#include <optional>
#include <string>

#include "core/plan/plan.h"
#include "core/rows/counts.h"
#include "loader/merge/delivery.h"
#include "loader/merge/transaction.h"

namespace upsert {

class LogTable {
 public:
  /// The table may be missing. `transaction` must have begun, and must outlive this object.
  LogTable(Transaction& transaction, std::string name);

  /// Clears `is_loaded` for each file that the log holds for the plan's table and scope, or that repeats an earlier
  /// file of the delivery. Throws a Failure if a version 1 log row leaves it unclear whether a file was loaded.
  void pass_over_logged(const Plan& plan, Delivery& delivery) const;

  /// Adds the row of a load, and makes the table if it is missing.
  void add(const Plan& plan, const Delivery& delivery, const Counts& counts);

 private:
  struct Entry;

  /// Whether the table has the columns that version 2 adds to tell files apart.
  bool has_version_2_columns() const;
  std::vector<Entry> read_entries(const Plan& plan, const Delivery& delivery) const;
  bool holds(const Entry& entry, const Plan& plan, const Delivery& delivery, const DeliveredFile& file) const;
  bool scope_has_rows(const Plan& plan) const;
  void insert(const Plan& plan, std::string_view cells) const;

  Transaction* transaction_;
  std::string name_;
  std::optional<Table> table_;
};

}  // namespace upsert
