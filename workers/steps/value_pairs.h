// Pairing records that have no key with stored rows, by their values.
#pragma once

#include <functional>

#include "core/plan/plan.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// `stored` is the record's row, or null. `has_rival` says that a row which is left over could have served instead.
using ValuePairVisitor = std::function<void(const Row& record, const Row* stored, bool has_rival)>;

/// Pairs as many `records` as can be, one for one, with `stored` rows that hold all their values, and shows each record
/// to `visit`. An absent cell fits any value, and so does one that a flag fills or that is not compared. Of equal
/// records, the first get the rows.
void pair_by_values(const StepContext& context, const Plan& plan, const SpoolRuns& records, const SpoolRuns& stored,
                    const ValuePairVisitor& visit);

}  // namespace upsert
