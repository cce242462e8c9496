// Choosing the changes that a report shows.
#pragma once

#include "loader/merge/transaction.h"
#include "loader/reports/report.h"

namespace upsert {

/// Keeps the first `most` changes of each kind, or fewer, with a notice, if they would not fit in the run's memory.
Preview make_preview(Transaction& transaction, const Plan& plan, const Changes& changes, std::size_t most);

}  // namespace upsert
