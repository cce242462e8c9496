// How a statement finds stored rows again.
#pragma once

#include <span>
#include <string>

#include "core/plan.h"
#include "core/row.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

/// A rowid as an address, which sorts as the table does.
void append_address(Bytes& out, std::int64_t rowid);

/// The condition that the plan's first `count` columns of `t` equal as many parameters, NULL being equal to NULL.
std::string columns_equal_parameters(const Plan& plan, std::size_t count);

/// Finds the row behind a change, in the table called `t`.
class Locator {
 public:
  explicit Locator(const Plan& plan);

  const std::string& condition() const { return condition_; }
  void bind(Statement& statement, const Row& change) const;

 private:
  bool by_rowid_;
  std::size_t columns_;
  std::string condition_;
};

}  // namespace upsert::sqlite
