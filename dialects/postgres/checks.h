// Evaluating a table's CHECK constraints on rows that are not written. One query finds all the rows of a batch that
// fail, whereas a write stops at the first.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "dialects/common/dialect.h"
#include "dialects/postgres/connection.h"

namespace upsert::postgres {

/// The columns of `table` that the constraint of this name covers, which may also be a domain's.
std::vector<std::string> columns_of_constraint(Connection& connection, const Table& table, const std::string& name);

/// Holds only the constraints whose verdict follows from a change's own cells.
class CheckConstraints {
 public:
  /// `connection` and `spec` must outlive the object.
  CheckConstraints(Connection& connection, const ScanSpec& spec);

  /// As TableWriter::foresee_refusals.
  void evaluate(std::span<const Row> rows, const std::function<void(std::size_t, const Refusal&)>& refuse) const;

 private:
  struct Check {
    std::string condition;
    std::string message;
    std::string name;
    std::vector<std::size_t> columns;  ///< Indexes into the spec's columns.
  };

  Connection* connection_;
  const ScanSpec* spec_;
  std::vector<Check> checks_;
  std::vector<std::size_t> columns_;  ///< Those of all the checks.
};

}  // namespace upsert::postgres
