// How large tables are. The answers are remembered, because a load asks several times.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/values/table.h"
#include "dialects/postgres/connection.h"

namespace upsert::postgres {

struct TableSize {
  std::uint64_t rows = 0;  ///< An estimate.
  std::uint64_t bytes = 0;
  /// By the oid of the table, or of each of its partitions. All rows that the snapshot sees lie on these pages.
  std::map<std::uint32_t, std::int64_t> pages;
};

class TableSizes {
 public:
  explicit TableSizes(Connection& connection) : connection_(&connection) {}

  /// Includes the table's partitions and children.
  const TableSize& of(const Table& table) { return measure(table, UINT32_MAX).size; }
  /// As TableReader::has_more_rows_than.
  bool has_more_rows_than(const Table& table, std::uint64_t rows);

  /// Whether the server can read a range of the table's pages, which it can from PostgreSQL 14.
  bool has_page_ranges(const Table& table) const {
    return !table.address.empty() && !table.hides_rows && connection_->server_version() >= 14'00'00;
  }

  /// Call it before anything that may change a size.
  void forget() { known_.clear(); }

 private:
  struct Known {
    TableSize size;
    std::optional<std::uint64_t> live_rows;  ///< Counted only up to a limit.
  };

  /// If it has to ask, it also counts the live rows of a table that seems to have more than `rows`.
  const Known& measure(const Table& table, std::uint64_t rows);

  Connection* connection_;
  std::map<std::string, Known> known_;
};

}  // namespace upsert::postgres
