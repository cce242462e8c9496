// --latest and --max-age: judging a load's files by their names and times, before any is read.
#pragma once

#include <span>

#include "loader/options/options.h"
#include "sources/part.h"

namespace upsert {

/// The last of `entries` in natural order, of which there must be one. Throws a Failure of kind Guard if another is so
/// much newer that the names are probably not in the order of time.
const Entry& choose_latest(std::span<const Entry> entries);

/// Throws a Failure of kind NotReady unless one of `entries` was modified within `max_age`.
void check_age(std::span<const Entry> entries, const Duration& max_age);

}  // namespace upsert
