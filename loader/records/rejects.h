// What becomes of a load's bad rows: they fail the run, or within a limit they are set aside in a file.
#pragma once

#include "loader/merge/file_feed.h"

namespace upsert {

/// Throws ManyProblems with the first of the merge's bad rows, of which there is at least one. `objection` is why none
/// is set aside.
[[noreturn]] void throw_bad_rows(const Spool& spool, const Merge& merge, const Feed& feed,
                                 const std::string& objection = {});

/// Nothing if the merge's bad rows so far may be set aside. Otherwise why not, which is empty if that was not asked
/// for.
std::optional<std::string> object_to_bad_rows(const Spool& spool, const LoadOptions& options, const Merge& merge,
                                              const Counts& counts);

/// Writes one JSON object for each bad record, in file order, with the record as its file has it.
void write_rejects(const Spool& spool, const SpoolRuns& bad_rows, const FileFeed& feed, const OptionSpelling& spelling,
                   const File& file);

}  // namespace upsert
