#include "workers/steps/replay_history.h"

#include <fmt/format.h>

#include "workers/steps/key_index.h"

namespace upsert {
namespace {

class HistoryCheck {
 public:
  HistoryCheck(const StepContext& context, const Plan& plan)
      : plan_(&plan), history_(plan.history.value()), comparer_(plan.timezone), index_(context.budget.partition) {
    index_.reset({});
  }

  void add_change(const Row& change) {
    const auto [entry, is_new] = index_.insert({.key = change.key});
    if (is_new) keys_.emplace_back();
    Key& key = key_of(*entry);
    if (change.kind != RowKind::Insert) {
      key.expected.emplace_back(change.before);
      key.current -= note_version(change.before, key.latest_changed);
    }
    if (change.kind != RowKind::Delete) key.current += note_version(change.cells, key.latest_changed);
  }

  void add_stored(const Row& stored) {
    const KeyIndex<>::Entry* entry = index_.find(stored.key);
    if (entry == nullptr) return;
    Key& key = key_of(*entry);
    key.current += note_version(stored.cells, key.latest_stored);
    const auto met = std::ranges::find_if(key.expected, [&](const std::string& cells) { return meets(cells); });
    if (met != key.expected.end()) key.expected.erase(met);
  }

  /// Why the changes of `change`'s key cannot be carried out. Empty if they can.
  std::string objection_to(const Row& change) {
    const Key& key = key_of(*index_.find(change.key));
    const Value latest = decode_cell(key.latest_stored);
    if (std::is_gt(comparer_.compare(plan_->columns[history_.from].type(), latest, decode_cell(key.latest_changed)))) {
      return fmt::format("its history goes on to {}", to_text(latest));
    }
    if (!key.expected.empty())
      return fmt::format("expected the version ({}); found none", describe_row(*plan_, key.expected.front()));
    return key.current > 1 ? "it would have two current versions" : "";
  }

 private:
  struct Key {
    std::vector<std::string> expected;  ///< The rows that the changes expect, and that have not been found.
    int current = 0;                    ///< How many versions will be current.
    std::string latest_changed;
    std::string latest_stored;
  };

  Key& key_of(const KeyIndex<>::Entry& entry) {
    return keys_[static_cast<std::size_t>(&entry - index_.entries().data())];
  }

  /// Decodes a version into `values_`, and raises `latest` to its times. Returns 1 if the version is current.
  int note_version(std::string_view cells, std::string& latest) {
    decode_cells(cells, values_);
    const PlanColumn& end = plan_->columns[history_.to];
    const bool is_current = comparer_.same(end.type(), values_[history_.to], decode_cell(end.constant));
    for (const std::size_t column : {history_.from, is_current ? history_.from : history_.to}) {
      const Value& time = values_[column];
      if (std::is_gt(comparer_.compare(plan_->columns[column].type(), time, decode_cell(latest))))
        latest = encode_cell(time);
    }
    return is_current ? 1 : 0;
  }

  /// Whether the version in `values_` has all the values among the `expected` cells.
  bool meets(std::string_view expected) {
    const char* next = expected.data();
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const PlanColumn& column = plan_->columns[i];
      const Value wanted = take_cell(next);
      const Value found = values_[i].is_null() && !column.null_counts_as.empty() ? wanted : values_[i];
      if (i >= plan_->key_size && !wanted.is_absent() && !comparer_.same(column.type(), wanted, found)) return false;
    }
    return true;
  }

  const Plan* plan_;
  Versioning history_;
  ValueComparer comparer_;
  KeyIndex<> index_;
  std::vector<Key> keys_;  ///< Parallel to the entries of `index_`.
  std::vector<Value> values_;
};

}  // namespace

SpoolRuns without_broken_histories(const StepContext& context, const Plan& plan, const SpoolRuns& records,
                                   const SpoolRuns& stored, ConflictList& conflicts) {
  HistoryCheck check(context, plan);
  for (SpoolReader rows(context.spool, records); const Row* change = rows.next();) check.add_change(*change);
  for (SpoolReader rows(context.spool, stored); const Row* row = rows.next();) check.add_stored(*row);

  SpoolWriter sound(context.spool);
  for (SpoolReader rows(context.spool, records); const Row* change = rows.next();) {
    const std::string objection = check.objection_to(*change);
    if (objection.empty()) {
      sound.add(*change);
    } else {
      conflicts.add(*change, [&] { return std::string(objection); });
    }
  }
  return sound.finish();
}

}  // namespace upsert
