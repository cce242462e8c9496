#include "loader/reports/report.h"

#include <algorithm>
#include <map>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "core/plan/key.h"

namespace upsert {
namespace {

Effect effect_of(const Plan& plan, const Row& change, std::span<const Value> before, std::span<const Value> after) {
  switch (change.kind) {
    case RowKind::Insert: return Effect::Insert;
    case RowKind::Delete: return Effect::Delete;
    case RowKind::SoftDelete: return plan.history ? Effect::Close : Effect::Mark;
    case RowKind::Version: return Effect::NewVersion;
    default: break;
  }
  if (!plan.history) return Effect::Update;
  // A replay has a new version as its two writes, of which the update ends the old one.
  const std::size_t to = plan.history->to;
  const bool ends = before[to] != after[to] && before[to] == decode_cell(plan.columns[to].constant);
  return ends ? Effect::Close : Effect::Update;
}

/// The changes of one kind that sort first.
class FirstChanges {
 public:
  FirstChanges(std::size_t most, std::size_t columns) : most_(most), columns_(columns) {}

  void offer(std::string_view order, const Row& row, Effect effect) {
    if (most_ == 0 || (first_dropped_ && *first_dropped_ <= order)) return;
    Preview::Change change{reported_operation(row), std::string(row.before), std::string(row.cells), row.line, effect};
    cost_ += cost_of(kept_.emplace(order, std::move(change))->second);
    if (kept_.size() > most_) drop_last();
  }

  void drop_last() {
    const auto last = kept_.extract(std::prev(kept_.end()));
    cost_ -= cost_of(last.mapped());
    first_dropped_ = last.key();
  }

  /// It is 0 for a single change, which is kept whatever its size.
  std::uint64_t cost() const { return kept_.size() > 1 ? cost_ : 0; }
  bool ran_out_of_memory() const { return first_dropped_ && kept_.size() < most_; }

  void move_to(Preview& preview) {
    for (auto& [order, change] : kept_) preview.changes.push_back(std::move(change));
  }

 private:
  /// Estimates a change's memory use, including its JSON rendering, which is the largest rendering.
  std::uint64_t cost_of(const Preview::Change& change) const {
    return 1000 + 200 * columns_ + 6 * (change.before.size() + change.after.size());
  }

  std::size_t most_;
  std::size_t columns_;
  std::uint64_t cost_ = 0;
  std::optional<std::string> first_dropped_;
  std::multimap<std::string, Preview::Change> kept_;
};

class PreviewMaker {
 public:
  /// The kinds of change share `memory` bytes.
  PreviewMaker(const Plan& plan, std::size_t most, std::uint64_t memory)
      : plan_(&plan),
        memory_(memory),
        updates_(most, plan.columns.size()),
        inserts_(most, plan.columns.size()),
        deletes_(most, plan.columns.size()),
        changed_(plan.columns.size()) {}

  void add(const Row& change) {
    const bool updates = reported_operation(change) == Operation::Update;
    decode_cells(change.before, before_);
    if (updates) decode_cells(change.cells, after_);
    order_.clear();
    append_preview_order(order_, *plan_, change, before_);
    const Effect effect = effect_of(*plan_, change, before_, after_);
    ++effects_.at(static_cast<std::size_t>(effect));
    FirstChanges& kept = change.is_delete() ? deletes_ : inserts_;
    (updates ? updates_ : kept).offer(order_.view(), change, effect);
    keep_within_memory();
    for (std::size_t i = 0; updates && i < before_.size(); ++i) {
      changed_[i] += plan_->columns[i].role.compared && before_[i] != after_[i] ? 1 : 0;
    }
  }

  bool ran_out_of_memory() const {
    return updates_.ran_out_of_memory() || inserts_.ran_out_of_memory() || deletes_.ran_out_of_memory();
  }

  Preview finish() {
    Preview preview{.columns = plan_->columns, .key_size = plan_->keyless ? 0 : plan_->key_size, .effects = effects_};
    for (FirstChanges* kind : {&updates_, &inserts_, &deletes_}) kind->move_to(preview);
    for (std::size_t i = 0; i < changed_.size(); ++i) {
      if (changed_[i] > 0) preview.changed_columns.emplace_back(plan_->columns[i].name(), changed_[i]);
    }
    return preview;
  }

 private:
  void keep_within_memory() {
    while (updates_.cost() + inserts_.cost() + deletes_.cost() > memory_)
      std::ranges::max({&updates_, &inserts_, &deletes_}, {}, &FirstChanges::cost)->drop_last();
  }

  const Plan* plan_;
  std::uint64_t memory_;
  FirstChanges updates_;
  FirstChanges inserts_;
  FirstChanges deletes_;
  std::vector<std::uint64_t> changed_;
  std::array<std::uint64_t, kEffectWords.size()> effects_{};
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

std::string_view count_label(const LoadReport& load, std::string_view name) {
  using enum Effect;
  const auto has = [&](Effect effect) {
    return load.preview && load.preview->effects.at(static_cast<std::size_t>(effect)) > 0;
  };
  if (name == "selects") return "records read";
  if ((name == "updates" || name == "changed") && has(NewVersion) && !has(Update)) return "new versions";
  if (name != "deletes" || has(Delete)) return name;
  if (has(Mark)) return words_for(Mark);
  return has(Close) ? words_for(Close) : name;
}

Preview make_preview(const Spool& spool, const Plan& plan, const Changes& changes, std::size_t most,
                     std::uint64_t memory, Notices& notices) {
  PreviewMaker maker(plan, most, memory / 4);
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
