#include "workers/steps/gathered_keys.h"

#include <cassert>
#include <utility>

namespace upsert {
namespace {

bool is_from_file(const Row& row) { return row.kind == RowKind::Record || row.kind == RowKind::Marker; }

}  // namespace

GatheredKeys::GatheredKeys(const StepContext& context, const Plan& plan)
    : context_(&context), plan_(&plan), versions_(plan), sorter_(context.spool, context.budget.sorter) {}

// Closed versions come first, then the other stored rows, and then the records. The row's own key moves to `before`.
void GatheredKeys::add(std::uint32_t number, const Row& row) {
  assert(!sorted_ && row.kind != RowKind::Placeholder);
  order_.clear();
  order_.append_big_endian(number);
  const auto append_rank = [&](std::size_t column) { versions_.append_rank(order_, column, values_[column]); };
  if (is_from_file(row)) {
    order_.push_back(2);
    if (plan_->has_own_times() || !plan_->newer.empty()) decode_cells(row.cells, values_);
    if (plan_->has_own_times()) append_rank(plan_->history->from);
    for (const std::size_t column : plan_->newer) append_rank(column);
    order_.append_big_endian(row.record);
  } else if (row.kind == RowKind::Closed) {
    order_.push_back(0);
    decode_cells(row.cells, values_);
    append_rank(plan_->history->to);
    append_rank(plan_->history->from);
  } else {
    order_.push_back(1);
  }
  Row sorted = row;
  sorted.before = std::exchange(sorted.key, order_.view());
  sorter_.add(sorted);
}

Row GatheredKeys::restored(Row sorted) {
  sorted.key = std::exchange(sorted.before, {});
  return sorted;
}

bool GatheredKeys::is_of_key(const Row* row) const {
  return row != nullptr && load_big_endian<std::uint32_t>(row->key.data()) == number_;
}

bool GatheredKeys::next_key() {
  assert(!is_ahead_taken_);
  if (!sorted_) {
    runs_ = sorter_.finish();
    ahead_ = sorted_.emplace(context_->spool, runs_).next();
  }
  if (ahead_ == nullptr) {
    sorted_.reset();
    context_->spool.discard(std::exchange(runs_, {}));
    return false;
  }
  number_ = load_big_endian<std::uint32_t>(ahead_->key.data());
  table_rows_.clear();
  for (; is_of_key(ahead_) && !is_from_file(*ahead_); ahead_ = sorted_->next()) {
    if (ahead_->kind == RowKind::Closed) table_rows_.clear();
    append_row(table_rows_, restored(*ahead_));
  }
  stored_.clear();
  closed_.reset();
  for (const char* in = table_rows_.data(); in != table_rows_.data() + table_rows_.size();) {
    Row row;
    in = read_row(in, row);
    row.kind == RowKind::Closed ? void(closed_ = row) : stored_.push_back(row);
  }
  return true;
}

const Row* GatheredKeys::next() {
  if (std::exchange(is_ahead_taken_, false)) ahead_ = sorted_->next();
  if (!is_of_key(ahead_)) return nullptr;
  is_ahead_taken_ = true;
  record_ = restored(*ahead_);
  return &record_;
}

}  // namespace upsert
