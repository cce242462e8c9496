// The verify step: proving, before the commit, that the table holds what was written. A failed check throws a Failure
// whose message starts with "read-back mismatch".
#pragma once

#include <cstdint>

#include "workers/steps/match.h"

namespace upsert {

/// The cheapest evidence that is good enough for a table.
enum class Proof : std::uint8_t {
  /// Nothing alters the writes, so the row counts that the database reports are enough.
  ConfirmedCounts,
  /// There is no key to find the rows again by. Either the table's size or the database's counts must agree.
  TableSize,
  /// A trigger may store a row and report none, or report one and store another. So the load is matched once more.
  MatchAgain,
};

/// `others_may_interfere` says that the run's writes to other tables may reach into this one.
Proof choose_proof(const Plan& plan, bool others_may_interfere);

/// Checks that the database confirmed every row sent. With several writers, a mismatch is a RetryableError: the extra
/// writers take their snapshots after the select, so the application may have moved a row in between.
void verify_counts(const Table& table, const Writes& writes, bool has_several_writers);

/// Checks the table's size once its row counts have agreed. Only a view can report false counts, so for other tables
/// this checks nothing.
void verify_size(const Table& table, std::uint64_t expected_rows, std::uint64_t found_rows);

/// Checks that `again`, a match made after the `writes`, finds nothing left to do except what the database `refused`.
/// Returns how many rows were updated but still differ from the file, as happens when a trigger rewrites a value.
std::uint64_t verify_second_match(const Plan& plan, const Matched& first, const Matched& again, const Writes& writes,
                                  const RefusedRecords& refused);

}  // namespace upsert
