// The plan by which one section of a changes file is carried out.
#pragma once

#include <string>
#include <vector>

#include "core/plan/plan.h"
#include "loader/merge/transaction.h"
#include "loader/records/changes_header.h"

namespace upsert {

/// How far a changes file's lines tell what a column really got. An undo must know that, to see a later edit.
struct RecordedColumn {
  /// The encoded cell that an inserted row holds if its line gives none. An absent cell allows any value, and an empty
  /// string means that the value cannot be known.
  std::string unrecorded;
  // A trigger may have replaced the value that an insert's or an update's line gives.
  bool doubts_inserts = false;
  bool doubts_updates = false;
  bool is_overlooked = false;                 ///< An undo does not check the column.
  std::optional<SectionTime> previewed_time;  ///< In an apply, the plan's `constant` takes its place.
};

struct ReplayPlan {
  Plan plan;
  std::vector<RecordedColumn> columns;  ///< Parallel to the plan's.
};

/// Column names from the file only select among the table's own columns. Throws a Failure if the table lacks one.
ReplayPlan plan_replay(Transaction& transaction, Table table, const ChangesHeader& header, const Section& section,
                       const Replay& replay);

/// The plan of a load that would make the changes of `section`, by which its replay is recorded. It has the columns of
/// `replay`, in their order.
Plan plan_as_load(Plan replay, const Section& section);

/// The lock that the replay needs on `table`, which may still lack the columns that the section creates.
Lock lock_for_replay(const Table& table, const Section& section);

}  // namespace upsert
