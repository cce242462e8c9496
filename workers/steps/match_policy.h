// Turning the net result of each key into a change and a count, by the load's rules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/rows/bad_rows.h"
#include "core/values/comparer.h"
#include "workers/steps/change_collector.h"
#include "workers/steps/fold.h"
#include "workers/steps/match.h"
#include "workers/steps/timeline.h"

namespace upsert {

class MatchPolicy {
 public:
  /// Counts and findings go into `result`. The arguments must outlive the policy.
  MatchPolicy(const StepContext& context, const Plan& plan, const FileTraits& traits, Matched& result);

  /// Takes two records that have one key, in file order. Returns false if that makes the `later` a bad row.
  bool may_repeat(const Row& earlier, const Row& later);

  /// Takes the record of a new key. Returns true if it seems to sum up its file, which makes it a bad row.
  bool rejects_as_total(const Row& record);

  /// Collects what a key's `records` make of its `stored` row and its last `closed` version, either of which may be
  /// null. A key may have several rows, so the caller counts the verdict, and says which row `is_first`.
  Verdict fold(RowStream& records, const Row* stored, const Row* closed, bool is_first);
  /// The same for a key with one record.
  Verdict paired(const Row& record, const Row& stored, bool is_first);
  void count(Verdict verdict);

  void only_in_file(const Row& record);
  void only_in_table(const Row& stored);
  void check_closed(const Row& closed) { timeline_->check_end(closed); }

  /// Whether `stored` carries the mark of a soft delete.
  bool is_marked(const Row& stored);

  /// Whether the result's `newest_record` and `newest_delete` are wanted.
  bool tracks_newest() const { return !plan_->newer.empty() && plan_->rules.deletes_missing_rows(); }
  void note_newest(const Row& record) { fold_.versions().keep_newer(record.cells, result_->newest_record); }

  BadRowWriter& bad_rows() { return bad_rows_; }

  /// Completes the result.
  void finish();

 private:
  void start_key(const Row* stored, const Row* closed, bool is_first);
  void add(const Row& record);
  void move_to_time_of(const Row& record);
  Verdict end_key();
  Verdict conclude();
  bool admits_insert(const Row& record);
  void write(Fold::Net net);
  void reject(const Row& record, Problem problem);
  Problem unclear_version(const Row& record);
  bool is_blank(const Row& stored);
  void note_cut_marker(const Row& marker);
  void note_cut_value(const Row& record);

  const Plan* plan_;
  const FileTraits* traits_;
  Matched* result_;
  ValueComparer comparer_;
  ChangeCollector changes_;
  BadRowWriter bad_rows_;
  Fold fold_;
  std::optional<Timeline> timeline_;  ///< Only if the load writes versions.
  std::vector<Value> old_;
  std::vector<Value> new_;

  // The current key.
  const Row* stored_ = nullptr;
  bool is_first_row_ = true;
  /// The records in the fold. Those of a key that have times of their own are folded one time after another.
  std::uint64_t records_ = 0;
  std::string time_;      ///< Their time, as an encoded cell.
  bool is_past_ = false;  ///< The key's history goes on past that time.
};

}  // namespace upsert
