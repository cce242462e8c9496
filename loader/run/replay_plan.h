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
  // These are only for an undo.
  std::vector<std::size_t> unchecked;  ///< The columns whose recorded value a trigger may have overwritten.
  /// For each column, the encoded cell that an inserted row must hold if its line gives none. Empty: any.
  std::vector<std::string> unrecorded;
};

/// Names from the file only ever choose among the table's own. Throws a Failure if the table lacks one.
ReplayPlan plan_replay(Transaction& transaction, Table table, const ChangesHeader& header, const Section& section,
                       Direction direction);

/// The lock that it needs on `table`, which may still lack the columns that the section makes.
Lock lock_for_replay(const Table& table, const Section& section);

}  // namespace upsert
