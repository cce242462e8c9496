// Keys that look alike: those that a spreadsheet, or a person typing, turns into each other.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"

namespace upsert {

/// Appends one cell that is equal for texts that differ only in letter case, outer spaces, a final period, leading
/// zeros, Unicode form, a `.0`, a spreadsheet's `'` or `="..."`, or a UUID's dashes. Unless `folds_letters`, which is
/// the slow part, letter case and Unicode form still tell texts apart.
void append_likeness(Bytes& out, std::string_view text, bool folds_letters);

/// The likeliest of the texts that look like `text`, without `text` itself. If the column `ignores_case`, none differs
/// only in that.
std::vector<std::string> likely_spellings(std::string_view text, bool ignores_case);

/// How two texts that look alike differ, such as "leading zeros".
std::string_view describe_difference(std::string_view one, std::string_view other);

}  // namespace upsert
