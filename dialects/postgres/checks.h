// Evaluating a table's CHECK constraints, unique indexes and foreign keys on rows that are not written. One query finds
// all the rows of a batch that fail, whereas a write stops at the first.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "dialects/common/dialect.h"
#include "dialects/postgres/connection.h"

namespace upsert::postgres {

/// The columns of `table` that the constraint or the index of this name covers. The constraint may also be a domain's.
std::vector<std::string> columns_of_constraint(Connection& connection, const Table& table, const std::string& name);

/// A refusal names the index of a partition, which is part of an index of `table`. Any other name comes back as it is.
std::string own_name_of_constraint(Connection& connection, const Table& table, const std::string& name);

/// Holds only the constraints whose verdict follows from a change's own cells and from rows that this role may read.
class ForeseeableConstraints {
 public:
  /// `connection` and `spec` must outlive the object.
  ForeseeableConstraints(Connection& connection, const WriteSpec& spec);

  /// As TableWriter::foresee_refusals.
  void evaluate(std::span<const Row> rows, const std::set<std::string>& names,
                const std::function<void(std::size_t, const Refusal&)>& refuse) const;

 private:
  struct Check {
    Refusal::Cause cause;
    /// For a CHECK, its condition. For the others, a query for the stored rows `s` that have the values of row `t`.
    std::string sql;
    std::string message;
    std::string name;
    std::vector<std::size_t> columns;  ///< Indexes into the spec's columns.
  };

  void read(const char* query, Refusal::Cause cause);
  /// The condition that the batch's row `t` breaks `check`.
  std::string breach_of(const Check& check, bool are_updates) const;

  Connection* connection_;
  const ScanSpec* spec_;
  bool can_compare_keys_;
  std::vector<Check> checks_;
};

}  // namespace upsert::postgres
