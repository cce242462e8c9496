// Puts a database's refusal of a row in plain words.
#pragma once

#include <optional>
#include <vector>

#include "core/base/problem.h"
#include "core/plan/plan.h"
#include "core/rows/row.h"
#include "dialects/common/dialect.h"

namespace upsert {

/// The problem of a `change` that `writer` could not write. It has a column if just one is at fault. Messages end up in
/// logs and mails, so it shows only the key and the cells at fault: the others may be private.
Problem problem_of_refusal(const Plan& plan, const Row& change, const Refusal& refusal, TableWriter& writer);

/// Rows that could not take each other's unique values.
struct Swap {
  std::vector<std::size_t> columns;  ///< Indexes into the plan's columns.
  std::optional<Refusal> refusal;    ///< Empty if the table allows no swap at all.
};

/// Likewise, for a `change` that is part of `swap`.
Problem problem_of_swap(const Plan& plan, const Row& change, const Swap& swap);

}  // namespace upsert
