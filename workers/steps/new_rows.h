// New rows whose ids are left to the table. They have no key to be found by, so each partition's match only sets them
// aside, together with the stored rows that may be theirs. All of those are then paired by their values.
#pragma once

#include <functional>
#include <string>

#include "workers/steps/match.h"

namespace upsert {

class NewRowCollector {
 public:
  /// `spool` and `plan` must outlive the collector.
  NewRowCollector(Spool& spool, const Plan& plan, const Presences& presence)
      : plan_(&plan), is_needed_(plan.leaves_ids_to_table(presence)), records_(spool), candidates_(spool) {}

  /// Whether any record may lack its id.
  bool is_needed() const { return is_needed_; }
  bool lacks_id(const Row& record) const { return is_needed_ && plan_->lacks_id(record.cells); }

  void add_record(const Row& record) { records_.add(record); }
  /// `stored` has been added since the base or the preview was made, and no record names it.
  void add_candidate(const Row& stored) {
    if (is_needed_) candidates_.add(stored);
  }

  void finish(Matched& result) {
    result.without_ids = records_.finish();
    result.candidates = candidates_.finish();
  }

 private:
  const Plan* plan_;
  bool is_needed_;
  SpoolWriter records_;
  SpoolWriter candidates_;
};

/// Each call gives another id, as an encoded cell.
using IdSupply = std::function<std::string()>;

/// Matches the records that `matched` has set aside. In a load, one that finds a row is unchanged, and in an apply it
/// is a conflict. The others are inserted after all rows that bring their ids, and get `ids` unless that is empty. An
/// undo deletes the row, unless there is none or another would do as well.
Matched match_new_rows(const StepContext& context, const Match& request, const Matched& matched, const IdSupply& ids);

}  // namespace upsert
