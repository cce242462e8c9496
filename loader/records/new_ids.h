// Learning which ids a table has given to the inserts that brought none: see workers/steps/new_rows.h.
#pragma once

#include <cstdint>
#include <optional>

#include "loader/merge/transaction.h"

namespace upsert {

struct Inserts {
  SpoolRuns with_ids;
  SpoolRuns without_ids;
};

/// Both parts keep the order of writing.
Inserts divide_by_ids(Spool& spool, const Plan& plan, const SpoolRuns& inserts);

/// Returns the inserts that had no ids, as the table holds them. `added` are its rows with greater ids than it had
/// before. Returns nothing if their number is wrong, as when a trigger has added rows of its own.
std::optional<SpoolRuns> with_given_ids(Pool& pool, const Plan& plan, const Inserts& inserts, const SpoolRuns& added);

}  // namespace upsert
