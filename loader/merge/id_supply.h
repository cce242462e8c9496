// Choosing the ids of a load's new rows, where they cannot be left to the table: see workers/steps/new_rows.h.
#pragma once

#include "loader/merge/transaction.h"
#include "workers/steps/new_rows.h"

namespace upsert {

/// The result is empty if the table is to give the ids. `keyed` is the match of the records that have ids, and
/// `greatest_stored` is the table's greatest if they are numbers. `transaction` must outlive the supply.
IdSupply choose_id_supply(Transaction& transaction, const Plan& plan, const Matched& keyed,
                          std::int64_t greatest_stored);

}  // namespace upsert
