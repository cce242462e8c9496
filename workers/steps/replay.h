// Matching recorded changes with a table's rows, for apply and undo.
//
// Each record says what it expects of a row in `before`, and what the row is to be in `cells`; an absent cell is
// neither checked nor written. An insert expects nothing but that its key is free. A record that finds something else
// is a conflict, and counts as skipped. Rows of one key may be equal, so they are also counted: a key must have as many
// as an insert's or a delete's `copies` says, besides those that are to be deleted.
#pragma once

#include <string_view>

#include "workers/steps/match.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// As a record's `address`, these say that it is a delete. A soft one is written as an update.
inline constexpr std::string_view kReplayedDelete = "delete";
inline constexpr std::string_view kReplayedSoftDelete = "soft";

/// As a record's `copies`: any number of equal rows may be there, as in a log.
inline constexpr std::uint64_t kAnyCopies = UINT32_MAX;

Matched match_replay(const StepContext& context, const Match& request);

}  // namespace upsert
