// How a statement finds stored rows again.
#pragma once

#include <span>
#include <string>

#include "core/rows/row.h"
#include "core/rows/specs.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

/// Encodes a rowid as an address whose bytes sort in rowid order.
void append_address(Bytes& out, std::int64_t rowid);

std::string_view collation_of(Equality equality);

/// The condition that each of `columns` equals a parameter, with NULL equal to NULL.
std::string columns_equal_parameters(std::span<const Column> columns, std::string_view qualifier = "t.");

/// Builds and binds the WHERE condition that finds the stored row of an update or a delete.
class Locator {
 public:
  /// `qualifier` goes before the names of columns.
  Locator(const WriteSpec& spec, std::string_view qualifier);

  const std::string& condition() const { return condition_; }
  void bind(Statement& statement, const Row& change) const;

 private:
  bool by_rowid_;
  std::vector<std::size_t> columns_;
  std::string condition_;
};

}  // namespace upsert::sqlite
