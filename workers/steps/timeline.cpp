#include "workers/steps/timeline.h"

#include <cassert>
#include <utility>

#include "core/plan/history.h"
#include "core/values/time_spelling.h"

namespace upsert {
namespace {

/// Tables mark a current version with a time such as 9999-12-31 or 2099-12-31, which no real version ends at.
bool stands_for_never(const std::string& time) {
  return time == "infinity" || (is_iso_date(time.substr(0, kIsoDateLength)) && time >= "2099");
}

}  // namespace

Timeline::Timeline(const Plan& plan, ChangeCollector& changes, Matched& result)
    : plan_(&plan), history_(&plan.history.value()), changes_(&changes), result_(&result), comparer_(plan.timezone) {}

void Timeline::start(const Row* current, const Row* closed) {
  is_open_ = current != nullptr;
  stored_ = is_open_ ? current : closed;
  closed_ = closed;
  kind_ = RowKind::Stored;
  decode_cells(stored_ != nullptr ? stored_->cells : std::string_view(), latest_);
}

std::weak_ordering Timeline::compare(std::size_t column, const Value& left, const Value& right) {
  return comparer_.compare(plan_->columns[column].type(), left, right);
}

bool Timeline::is_past(const Value& time) {
  if (latest_.empty()) return false;
  if (is_open_) return std::is_lt(compare(history_->from, time, latest_[history_->from]));
  return std::is_lt(compare(history_->to, end_at(*plan_, time), latest_[history_->to]));
}

// A second version that starts at the same time would break a unique index on the key and the start.
bool Timeline::is_reopened_at(const Value& time) {
  return std::is_eq(compare(history_->from, time, latest_[history_->from])) &&
         std::is_eq(compare(history_->to, end_at(*plan_, time), latest_[history_->to]));
}

void Timeline::start_fold(Fold& fold, const Value& time) {
  if (is_open_ || latest_.empty()) {
    fold.start(latest_, is_open_ ? Fold::State::Live : Fold::State::Missing);
  } else {
    fold.start(latest_, is_reopened_at(time) ? Fold::State::Deleted : Fold::State::Ended);
  }
}

void Timeline::note_if_late(const Fold& fold, const Value& time) {
  if (latest_.empty()) return;
  Value later = is_open_ && is_past(time) ? latest_[history_->from] : Value{};
  if (later.is_absent() && closed_ != nullptr && kind_ == RowKind::Stored) {
    decode_cells(closed_->cells, scratch_);
    if (std::is_lt(compare(history_->to, end_at(*plan_, time), scratch_[history_->to]))) later = scratch_[history_->to];
  }
  if (later.is_absent()) return;
  const Row& cause = fold.cause();
  result_->late_changes.add(cause.record, [&] {
    return Finding{cause.record, cause.line, describe_key(*plan_, stored_->cells), to_text(later)};
  });
}

void Timeline::apply(Fold::Net net, const Fold& fold, const Value& time) {
  if (net != Fold::Net::Amend && stored_ != nullptr) note_if_late(fold, time);
  const bool starts_then = !latest_.empty() && std::is_eq(compare(history_->from, time, latest_[history_->from]));
  if (net == Fold::Net::Insert || (net == Fold::Net::Update && !starts_then)) {
    begin_version(fold, time);
    return;
  }
  next_.assign(fold.row().begin(), fold.row().end());
  next_[history_->from] = latest_[history_->from];
  if (net == Fold::Net::Delete) {
    close_version(*plan_, time, next_);
    is_open_ = false;
  } else if (net == Fold::Net::Update && !std::exchange(is_open_, true)) {
    open_version(*plan_, latest_[history_->from], next_);
    ++result_->reopened;
  }
  set_latest(net == Fold::Net::Delete ? RowKind::SoftDelete : RowKind::Update, fold.cause());
}

void Timeline::begin_version(const Fold& fold, const Value& time) {
  next_.assign(fold.row().begin(), fold.row().end());
  decode_cells(fold.cause().cells, scratch_);
  for (std::size_t i = plan_->key_size; is_open_ && i < next_.size(); ++i) {
    if (!plan_->copies_to_versions(plan_->columns[i].column)) next_[i] = scratch_[i];
  }
  open_version(*plan_, time, next_);
  if (!fold.is_live()) close_version(*plan_, time, next_);

  const bool follows_stored = is_open_ && kind_ == RowKind::Stored;
  if (!follows_stored) {
    if (is_open_) close_version(*plan_, time, latest_);
    collect();
  }
  kind_ = follows_stored ? RowKind::Version : RowKind::Insert;
  is_open_ = fold.is_live();
  set_latest(kind_, fold.cause());
}

/// Makes `next_` the latest version.
void Timeline::set_latest(RowKind kind_if_stored, const Row& cause) {
  if (kind_ != RowKind::Insert && kind_ != RowKind::Version) kind_ = kind_if_stored;
  const std::size_t size = encode_cells(spare_, next_).size();
  append_row(spare_, {.hash = cause.hash, .record = cause.record, .line = cause.line, .key = cause.key});
  std::swap(kept_, spare_);
  decode_cells(kept_.view().substr(0, size), latest_);
  cause_ = row_at(kept_.view().data() + size);
}

void Timeline::collect() {
  if (kind_ == RowKind::Insert) {
    changes_->insert(cause_, latest_);
  } else if (kind_ != RowKind::Stored) {
    assert(stored_ != nullptr);
    decode_cells(stored_->cells, scratch_);
    changes_->update(kind_, &cause_, *stored_, scratch_, latest_);
  }
}

void Timeline::finish() { collect(); }

void Timeline::check_end(const Row& closed) {
  decode_cells(closed.cells, scratch_);
  const Value& end = scratch_[history_->to];
  if (!end.is_null()) {
    if (std::is_lteq(compare(history_->to, end, decode_cell(history_->closed_at)))) return;
    if (!stands_for_never(to_text(comparer_.canonical(plan_->columns[history_->to].type(), end)))) return;
  }
  result_->other_ends.add(0, [&] { return Finding{0, 0, describe_key(*plan_, closed.cells), to_text(end)}; });
}

}  // namespace upsert
