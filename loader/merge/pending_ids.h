// A diff writes nothing, so its look-ups must be told of the rows that the job's earlier loads would have added.
#pragma once

#include "loader/merge/merge.h"

namespace upsert {

/// Returns rows of a natural key and an id, one for each row that `parent` would add to the table of `source`. An id
/// that the table would generate is made up, unless the changes are being recorded. A notice tells of that, and of any
/// change that the look-up will not see.
SpoolRuns find_pending_ids(Transaction& transaction, const IdSource& source, const Merge& parent);

}  // namespace upsert
