// What becomes of a load's bad rows: they fail the run, or within a limit they are set aside in a file.
#pragma once

#include "loader/merge/file_feed.h"
#include "sources/hive.h"

namespace upsert {

/// Throws ManyProblems, listing the merge's first few bad rows. There must be at least one. `objection` says why the
/// rows cannot be set aside.
[[noreturn]] void throw_bad_rows(Transaction& transaction, const Merge& merge, const Feed& feed,
                                 const Hint& objection = {});

/// Why the merge's bad rows cannot be set aside within `limit`, or nothing if they can.
std::optional<std::string> why_not_set_aside(const Spool& spool, const Limit& limit, const Merge& merge);

/// Writes one JSON object for each bad record, in file order, with the record as its file and its folders have it.
void write_rejects(Transaction& transaction, const SpoolRuns& bad_rows, const FileFeed& feed,
                   const FolderTest& gives_column, const File& file);

}  // namespace upsert
