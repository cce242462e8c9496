// Judging by a column's name and values whether it is meant as part of a key.
#pragma once

#include "loader/inspect/key_search.h"
#include "loader/inspect/profile.h"

namespace upsert {

/// Ids and codes are best, then dates, whole numbers and short text. Amounts and long text are worst, and like any
/// column with empty cells they are unfit. The file has `records` sound records.
KeyMerit key_merit(const ColumnProfile& column, const ColumnClues& clues, std::uint64_t records);

}  // namespace upsert
