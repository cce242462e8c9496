// Trying rows against a table's unique indexes and foreign keys without writing them. A look-up takes a small part of
// the time that tracing a refused write does.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "dialects/common/dialect.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

/// Holds only the constraints whose verdict follows from a change's own cells. SQLite gives constraints no names, so
/// they go by the messages of their refusals.
class ForeseeableConstraints {
 public:
  /// `connection` must outlive the object.
  ForeseeableConstraints(Connection& connection, const WriteSpec& spec);

  /// As TableWriter::foresee_refusals.
  void evaluate(std::span<const Row> rows, const std::set<std::string>& names,
                const std::function<void(std::size_t, const Refusal&)>& refuse);

 private:
  struct Check {
    Refusal refusal;
    std::vector<std::size_t> columns;  ///< Indexes into the spec's columns.
    /// Takes their values. It finds a row if the parent is missing, or else the rowid of the row that has those values.
    Statement search;
  };

  void add_index(Connection& connection, const ScanSpec& spec, const Index& index);
  void add_key(Connection& connection, const ScanSpec& spec, const ForeignKey& key);
  /// Whether `check` refuses the current row. `updated` are the addresses of the batch's rows.
  bool breaks(Check& check, const std::set<std::string_view>& updated);

  std::vector<Check> checks_;
  bool knows_addresses_;
  std::vector<Value> before_;
  std::vector<Value> after_;
};

}  // namespace upsert::sqlite
