// Deciding what to do with a matched or unmatched record or stored row, from the load's rules and its columns' roles.
#pragma once

#include <vector>

#include "core/rows/bad_rows.h"
#include "core/values/comparer.h"
#include "workers/steps/change_collector.h"
#include "workers/steps/match.h"

namespace upsert {

/// Replaces the encoded cell `greatest` with `value`, if `value` is greater.
void keep_greater(ValueComparer& comparer, const ColumnType& type, const Value& value, std::string& greatest);

class MatchPolicy {
 public:
  /// Counts and findings go into `result`. The arguments must outlive the policy.
  MatchPolicy(const StepContext& context, const Plan& plan, const FileTraits& traits, Matched& result);

  /// Handles two records with the same key. Returns the row that now represents the key, valid until the next call, or
  /// nothing if `earlier` still does.
  std::optional<Row> repeated(const Row& earlier, const Row& later);

  /// Collects an update if one is needed. A record may pair with several rows, so the caller calls `count` separately.
  Verdict paired(const Row& record, const Row& stored);
  void count(Verdict verdict);

  void only_in_file(const Row& record);
  void only_in_table(const Row& stored);
  /// Handles a record whose key has a version that was `closed` after the load's time. `verdict` is that of the key's
  /// current version, if it has one.
  void closed_later(const Row& record, const Row& closed, Verdict verdict);

  /// Whether `stored` carries the mark of a soft delete.
  bool is_marked(const Row& stored);

  /// Whether the result's `newest_record` and `newest_delete` are wanted.
  bool tracks_newest() const { return plan_->newer && plan_->rules.deletes_missing_rows(); }
  /// Raises the encoded cell `newest` to `row`'s value in the `newer` column.
  void note_newest(const Row& row, std::string& newest);

  BadRowWriter& bad_rows() { return bad_rows_; }

  /// Completes the result.
  void finish();

 private:
  Verdict marked(const Row& marker, const Row& stored);
  Verdict reject_outside(const Row& record);
  void change(const Row& record, const Row& stored);
  void remove(const Row* marker, const Row& stored);
  /// Compares the load's time with the start of the version in `old_`, and notes a finding if the version is later.
  std::weak_ordering compare_with_version(const Row* record, const Row& stored);
  void note_late_change(const Row* record, const Row& stored, const Value& time);
  bool is_blank(const Row& stored);
  void note_cut_value(const Row& record);
  std::weak_ordering compare_newer(std::span<const Value> left, std::span<const Value> right);
  bool differs(std::size_t column, const Value& given, const Value& stored);

  const Plan* plan_;
  const FileTraits* traits_;
  Matched* result_;
  ValueComparer comparer_;
  ChangeCollector changes_;
  BadRowWriter bad_rows_;
  std::vector<Value> old_;
  std::vector<Value> new_;
  Bytes merged_;
};

}  // namespace upsert
