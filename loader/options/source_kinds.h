// The options that apply to only some kinds of source. None of them may be given, or offered, in vain.
#pragma once

#include <span>
#include <string_view>

#include "core/base/problem.h"
#include "loader/options/options.h"
#include "sources/part.h"

namespace upsert {

/// Whether `option` can make a difference to `part`, which is one of the `load`'s. This may open the part. Every option
/// applies to one that cannot be opened, or whose format is not known.
bool applies_to(std::string_view option, const Part& part, const LoadOptions& load);

/// Finds the options of `load` that apply to none of its `parts`. One that chooses what is read is a Failure, since
/// other rows would be loaded than were asked for. One that only tells how a source is written gets a notice.
void check_options_apply(const LoadOptions& load, std::span<const Part> parts, Notices& notices);

}  // namespace upsert
