// What `skip-conflicts` must skip beyond the rows that have changed: changes that clash with rows outside the file, and
// deletes of rows that a skipped row still refers to. Only an attempt shows them, so the replay then starts over.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "loader/merge/merge.h"

namespace upsert {

/// Those of one section. They last for all attempts.
class ReplaySkips {
 public:
  std::vector<SkippedChange> changes() const;

  /// Whether each of the merge's bad rows is a clash with other rows, which skipping it would settle.
  static bool are_clashes(const Spool& spool, const Merge& merge);

  // These two return whether they have added any.
  bool add_bad_rows(const Spool& spool, const Merge& merge);
  /// Adds the deletes of the section's `merge` whose rows a skipped row of `child` refers to.
  bool add_deletes_of_parents(Spool& spool, const Merge& merge, const Merge& child);

 private:
  std::map<std::uint64_t, std::string> reasons_;  ///< By record.
};

}  // namespace upsert
