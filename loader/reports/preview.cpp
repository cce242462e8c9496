#include "loader/reports/preview.h"

#include <map>

#include "core/interrupt.h"
#include "core/key_order.h"

namespace upsert {
namespace {

/// The changes of one kind that sort first.
class FirstChanges {
 public:
  FirstChanges(Operation operation, std::size_t most) : operation_(operation), most_(most) {}

  void offer(std::string_view order, const Row& row) {
    if (most_ == 0 || (kept_.size() == most_ && kept_.rbegin()->first <= order)) return;
    kept_.emplace(order, Preview::Change{operation_, std::string(row.before), std::string(row.cells)});
    if (kept_.size() > most_) kept_.erase(std::prev(kept_.end()));
  }

  void move_to(Preview& preview) {
    for (auto& [order, change] : kept_) preview.changes.push_back(std::move(change));
  }

 private:
  Operation operation_;
  std::size_t most_;
  std::multimap<std::string, Preview::Change> kept_;
};

class PreviewMaker {
 public:
  PreviewMaker(const Plan& plan, std::size_t most)
      : plan_(&plan),
        updates_(Operation::Update, most),
        inserts_(Operation::Insert, most),
        deletes_(Operation::Delete, most),
        changed_(plan.columns.size()) {}

  void add(const Row& change) {
    decode_cells(change.before, before_);
    order_.clear();
    if (change.record == 0) {  // With no place in the file, deletes go by their key.
      for (std::size_t i = 0; i < plan_->key_size; ++i) append_order(order_, before_[i]);
      deletes_.offer(order_.view(), change);
      return;
    }
    order_.append_big_endian(change.record);
    (before_.empty() ? inserts_ : updates_).offer(order_.view(), change);
    if (!before_.empty()) decode_cells(change.cells, after_);
    for (std::size_t i = 0; i < before_.size(); ++i) {
      changed_[i] += plan_->columns[i].role.compared && before_[i] != after_[i] ? 1 : 0;
    }
  }

  Preview finish() {
    Preview preview{.columns = plan_->columns, .key_size = plan_->keyless ? 0 : plan_->key_size};
    for (FirstChanges* kind : {&updates_, &inserts_, &deletes_}) kind->move_to(preview);
    for (std::size_t i = 0; i < changed_.size(); ++i) {
      if (changed_[i] > 0) preview.changed_columns.emplace_back(plan_->columns[i].name(), changed_[i]);
    }
    return preview;
  }

 private:
  const Plan* plan_;
  FirstChanges updates_;
  FirstChanges inserts_;
  FirstChanges deletes_;
  std::vector<std::uint64_t> changed_;
  std::vector<Value> before_;
  std::vector<Value> after_;
  Bytes order_;
};

}  // namespace

Preview make_preview(const Spool& spool, const Plan& plan, const Changes& changes, std::size_t most) {
  PreviewMaker maker(plan, most);
  for (const Operation operation : kOperations) {
    throw_if_interrupted();
    for (RunReader rows(spool, changes[operation]); const Row* row = rows.next();) maker.add(*row);
  }
  return maker.finish();
}

}  // namespace upsert
