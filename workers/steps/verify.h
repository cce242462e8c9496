// The verify step: proving, before the commit, that the table holds what was written. Each check throws a Failure that
// starts with "read-back mismatch" if it does not.
#pragma once

#include <cstdint>

#include "workers/steps/match.h"

namespace upsert {

/// The cheapest evidence that is good enough for a table.
enum class Proof : std::uint8_t {
  /// Writes do just what they say, so the database's counts of them are enough.
  ConfirmedCounts,
  /// There is no key to find the rows again by. Either the table's size or the database's counts must agree.
  TableSize,
  /// A trigger may store a row and report none, or report one and store another. So the load is matched once more.
  MatchAgain,
};

/// `others_may_interfere` says that the run's writes to other tables may reach into this one.
Proof choose_proof(const Plan& plan, bool others_may_interfere);

/// With several writers, a mismatch is a RetryableError. The further writers' snapshots are later than the select's, so
/// the application may have moved a row in between.
void verify_counts(const Table& table, const Writes& writes, bool has_several_writers);

/// For a table whose counts agree. Only a view's counts can be false, so for other tables this checks nothing.
void verify_size(const Table& table, std::uint64_t expected_rows, std::uint64_t found_rows);

/// The match `again`, made after the `writes`, must find nothing left to do but what the database `refused`. Returns
/// how many rows took their update and yet differ from the file, as they do if a trigger rewrites a value.
std::uint64_t verify_second_match(const Plan& plan, const Matched& first, const Matched& again, const Writes& writes,
                                  const RefusedRecords& refused);

}  // namespace upsert
