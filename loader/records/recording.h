// What a changes file is to say of one load.
//
// An undo must tell the load's rows from all others, and see whether anyone has edited them. What was sent is not
// always enough for that: defaults, sequences and triggers add to it. So the rows of a load that commits are read back.
// A preview's rows will get other ids when they are applied, so there the equal rows are counted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loader/merge/merge.h"
#include "loader/planning/key_choice.h"
#include "loader/records/changes_header.h"

namespace upsert {

class Recording {
 public:
  /// Call it after the match and before the writes. The arguments must outlive the recording.
  Recording(Transaction& transaction, const Merge& merge)
      : Recording(transaction, merge, merge.plan(), merge.traits().presence) {}
  /// Records the merge's changes as those of a load by `plan`, which has the merge's columns.
  Recording(Transaction& transaction, const Merge& merge, Plan plan, Presences presence);

  /// Call it with the merge's changes, once all the run's writes are done.
  void complete(const Changes& changes);

  // The members below are valid after `complete`.
  /// The load's plan, followed by the table's other writable columns. Rows may lack cells for those added columns.
  const Plan& plan() const { return plan_; }
  const Presences& presence() const { return presence_; }
  const Changes& changes() const { return changes_; }
  /// Only the members that follow from the plan and the changes are set.
  Section section() const;

 private:
  using Columns = std::vector<std::size_t>;

  bool appends() const { return plan_.rules.appends(); }
  bool leaves_values_to_table() const;
  bool is_unsure(const PlanColumn& column) const;
  /// Whether an apply will give the column another time than the one that is recorded.
  bool is_timed_anew(const PlanColumn& column) const;
  void remember_existing_rows();
  SpoolRuns scan(const std::vector<Predicate>& more);
  SpoolRuns find_by_key(const SpoolRuns& written);
  std::optional<SpoolRuns> find_added_rows();
  SpoolRuns with_stored_values(const SpoolRuns& written, const SpoolRuns& stored);
  void complete_keyed();
  void complete_new_rows();
  void complete_append();
  void count_equal_rows();

  SpoolRuns sort_by(const SpoolRuns& rows, const Columns& columns);
  static Columns first_columns(std::size_t count);
  Columns always_named() const;

  Transaction* transaction_;
  const Merge* merge_;
  Plan plan_;
  Presences presence_;
  bool reads_back_;
  bool can_read_ = true;
  KeyChoice appended_key_;  ///< The unique key of an append's rows, if any. Its columns come first in the plan.

  // How rows that have no key are told from older ones: by an id that is greater, or else by a scan before the writes.
  std::optional<std::vector<Predicate>> above_old_ids_;
  std::optional<SpoolRuns> old_rows_;

  Changes changes_;
  bool is_counted_ = false;
  bool lacks_ids_ = false;  ///< Some inserts are recorded without their ids.
};

}  // namespace upsert
