// The rules of a table that keeps history: a change is a new version, and a delete closes one.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "workers/steps/change_collector.h"
#include "workers/steps/fold.h"
#include "workers/steps/match.h"

namespace upsert {

/// The end of one key's history. It takes the net result of the key's records at each of their times, in order. Only
/// the latest version can still change, so the earlier ones are collected as they are closed.
class Timeline {
 public:
  /// Findings go into `result`. The arguments must outlive the object.
  Timeline(const Plan& plan, ChangeCollector& changes, Matched& result);

  /// `current` is the key's current version, and `closed` the last one to have ended. Either may be null. They must
  /// stay valid until `finish`.
  void start(const Row* current, const Row* closed);

  bool is_open() const { return is_open_; }
  /// Whether the key's history already goes on past `time`.
  bool is_past(const Value& time);
  /// Starts `fold` from the latest version, for the records that take effect at `time`.
  void start_fold(Fold& fold, const Value& time);
  void apply(Fold::Net net, const Fold& fold, const Value& time);

  void finish();

  /// Notes a finding if the `closed` version is really a current one, marked otherwise than the plan says.
  void check_end(const Row& closed);

 private:
  std::weak_ordering compare(std::size_t column, const Value& left, const Value& right);
  bool is_reopened_at(const Value& time);
  void note_if_late(const Fold& fold, const Value& time);
  void begin_version(const Fold& fold, const Value& time);
  void set_latest(RowKind kind_if_stored, const Row& cause);
  void collect();

  const Plan* plan_;
  const Versioning* history_;
  ChangeCollector* changes_;
  Matched* result_;
  ValueComparer comparer_;

  // The current key.
  const Row* stored_ = nullptr;  ///< The latest version that the table has.
  const Row* closed_ = nullptr;
  std::vector<Value> latest_;  ///< Empty if the key has no version.
  bool is_open_ = false;
  /// How the latest version is to be written. It is Stored if the table has it as it is.
  RowKind kind_ = RowKind::Stored;
  Row cause_;
  std::vector<Value> next_;
  std::vector<Value> scratch_;
  Bytes kept_;
  Bytes spare_;
};

}  // namespace upsert
