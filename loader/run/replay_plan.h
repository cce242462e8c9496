// The plan by which one section of a changes file is carried out.
#pragma once

#include <string>
#include <vector>

#include "core/plan/plan.h"
#include "loader/merge/transaction.h"
#include "loader/records/changes_header.h"

namespace upsert {

struct ReplayPlan {
  Plan plan;
  // The members below are set only for an undo.
  std::vector<std::size_t> unchecked;  ///< The columns whose recorded value a trigger may have overwritten.
  /// For each column, the encoded cell that an inserted row must hold if its line gives none. Empty allows any value.
  std::vector<std::string> unrecorded;
};

/// Column names from the file only select among the table's own columns. Throws a Failure if the table lacks one.
ReplayPlan plan_replay(Transaction& transaction, Table table, const ChangesHeader& header, const Section& section,
                       Direction direction);

/// The lock that the replay needs on `table`, which may still lack the columns that the section creates.
Lock lock_for_replay(const Table& table, const Section& section);

}  // namespace upsert
