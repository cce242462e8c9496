// Puts a database's refusal of a row in plain words.
#pragma once

#include "core/base/problem.h"
#include "core/plan/plan.h"
#include "core/rows/row.h"
#include "dialects/common/dialect.h"

namespace upsert {

/// The problem of a `change` that `writer` could not write. It has a column if just one is at fault. Messages end up in
/// logs and mails, so it shows only the key and the cells at fault: the others may be private.
Problem problem_of_refusal(const Plan& plan, const Row& change, const Refusal& refusal, TableWriter& writer);

}  // namespace upsert
