// What a load's rules and its columns' roles make of a record and a stored row, once the match has paired them or not.
#pragma once

#include <vector>

#include "core/rows/bad_rows.h"
#include "core/values/comparer.h"
#include "workers/steps/change_collector.h"
#include "workers/steps/match.h"

namespace upsert {

/// Makes `value` the encoded cell in `greatest`, if it is greater than that.
void keep_greater(ValueComparer& comparer, const ColumnType& type, const Value& value, std::string& greatest);

class MatchPolicy {
 public:
  /// Counts and findings go into `result`. The arguments must outlive the policy.
  MatchPolicy(const StepContext& context, const Plan& plan, const FileTraits& traits, Matched& result);

  /// Two records have one key. Returns the row that now stands for it, valid until the next call, or nothing if that is
  /// still `earlier`.
  std::optional<Row> repeated(const Row& earlier, const Row& later);

  /// A record may pair with several rows, so counting it is a step of its own.
  Verdict paired(const Row& record, const Row& stored);
  void count(Verdict verdict);

  void only_in_file(const Row& record);
  void only_in_table(const Row& stored);

  /// Whether `stored` carries the mark of a soft delete.
  bool is_marked(const Row& stored);

  /// Whether the result's `newest_record` and `newest_delete` are wanted.
  bool tracks_newest() const { return plan_->newer && plan_->rules.deletes_missing_rows(); }
  void note_newest(const Row& row, std::string& newest);

  BadRowWriter& bad_rows() { return bad_rows_; }

  /// Completes the result.
  void finish();

 private:
  bool is_mark(const Value& value);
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
