#include "loader/reports/report.h"

#include <map>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "core/plan/key.h"

namespace upsert {
namespace {

/// The changes of one kind that sort first.
class FirstChanges {
 public:
  FirstChanges(Operation operation, std::size_t most, std::size_t columns, std::uint64_t memory)
      : operation_(operation), most_(most), columns_(columns), memory_(memory) {}

  void offer(std::string_view order, const Row& row) {
    if (most_ == 0 || (first_dropped_ && *first_dropped_ <= order)) return;
    cost_ += cost_of(
        kept_.emplace(order, Preview::Change{operation_, std::string(row.before), std::string(row.cells), row.line})
            ->second);
    while (kept_.size() > most_ || (kept_.size() > 1 && cost_ > memory_)) {
      const auto last = kept_.extract(std::prev(kept_.end()));
      cost_ -= cost_of(last.mapped());
      first_dropped_ = last.key();
    }
  }

  bool ran_out_of_memory() const { return first_dropped_ && kept_.size() < most_; }

  void move_to(Preview& preview) {
    for (auto& [order, change] : kept_) preview.changes.push_back(std::move(change));
  }

 private:
  /// Estimates a change's memory use, including its JSON rendering, which is the largest rendering.
  std::uint64_t cost_of(const Preview::Change& change) const {
    return 1000 + 200 * columns_ + 6 * (change.before.size() + change.after.size());
  }

  Operation operation_;
  std::size_t most_;
  std::size_t columns_;
  std::uint64_t memory_;
  std::uint64_t cost_ = 0;
  std::optional<std::string> first_dropped_;
  std::multimap<std::string, Preview::Change> kept_;
};

class PreviewMaker {
 public:
  /// Each kind of change may use up to `memory` bytes.
  PreviewMaker(const Plan& plan, std::size_t most, std::uint64_t memory)
      : plan_(&plan),
        updates_(Operation::Update, most, plan.columns.size(), memory),
        inserts_(Operation::Insert, most, plan.columns.size(), memory),
        deletes_(Operation::Delete, most, plan.columns.size(), memory),
        changed_(plan.columns.size()) {}

  void add(const Row& change) {
    decode_cells(change.before, before_);
    order_.clear();
    append_preview_order(order_, *plan_, change, before_);
    if (change.is_delete()) {
      deletes_.offer(order_.view(), change);
      return;
    }
    const bool updates = reported_operation(change) == Operation::Update;
    (updates ? updates_ : inserts_).offer(order_.view(), change);
    if (updates) decode_cells(change.cells, after_);
    for (std::size_t i = 0; i < before_.size(); ++i) {
      changed_[i] += plan_->columns[i].role.compared && before_[i] != after_[i] ? 1 : 0;
    }
  }

  bool ran_out_of_memory() const {
    return updates_.ran_out_of_memory() || inserts_.ran_out_of_memory() || deletes_.ran_out_of_memory();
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

void append_preview_order(Bytes& order, const Plan& plan, const Row& change, std::span<const Value> before) {
  if (!change.is_delete()) {
    order.append_big_endian(change.record);
    return;
  }
  for (const Value& value : before.first(plan.key_size)) append_sort_key(order, value);
}

Preview make_preview(const Spool& spool, const Plan& plan, const Changes& changes, std::size_t most,
                     std::uint64_t memory, Notices& notices) {
  PreviewMaker maker(plan, most, memory / 12);
  for (const Operation operation : kOperations) {
    throw_if_cancelled();
    for (SpoolReader rows(spool, changes[operation]); const Row* row = rows.next();) maker.add(*row);
  }
  if (maker.ran_out_of_memory()) {
    notices.push_back({"preview-shortened"_code,
                       "fewer changes are shown than were asked for, to keep within `memory`"_msg,
                       offer(any_value("changes"), "{} records them all")});
  }
  Preview preview = maker.finish();
  preview.all_changes = changes.rows();
  return preview;
}

}  // namespace upsert
