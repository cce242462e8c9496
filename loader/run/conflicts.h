// What a load does about the conflicts between an edited file and its table: see workers/steps/edits.h.
#pragma once

#include "loader/merge/file_feed.h"

namespace upsert {

/// Throws a Guard failure that lists the merge's conflicts, if it has any. With `skips`, adds notices instead.
void review_conflicts(Transaction& transaction, const Merge& merge, const FileFeed& file, const FileFeed& base,
                      bool skips);

}  // namespace upsert
