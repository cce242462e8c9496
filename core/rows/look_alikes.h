// Look-alikes: different keys that a spreadsheet, or a person typing, easily turns into each other, such as `007` and
// `7`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"

namespace upsert {

/// Appends the likeness of `text`: one cell that is equal for texts that differ only in letter case, outer spaces, a
/// final period, leading zeros, Unicode form, a `.0`, a spreadsheet's `'` or `="..."`, or a UUID's dashes. Letter case
/// and Unicode form are ignored only if `folds_letters` is set, because folding is the slow part.
void append_likeness(Bytes& out, std::string_view text, bool folds_letters);

/// The most likely look-alikes of `text`, excluding `text` itself. If the column `ignores_case`, spellings that differ
/// only in letter case are left out.
std::vector<std::string> likely_spellings(std::string_view text, bool ignores_case);

/// How two texts that look alike differ, such as "leading zeros".
std::string_view describe_difference(std::string_view one, std::string_view other);

}  // namespace upsert
