#include "workers/steps/fold.h"

#include <cassert>
#include <utility>

#include "workers/steps/lossy_dumps.h"

namespace upsert {

Fold::Fold(const Plan& plan, const FileTraits& traits)
    : plan_(&plan), traits_(&traits), comparer_(plan.timezone), versions_(plan) {
  assert(plan.soft_delete.has_value() == (plan.rules.on_delete == OnDelete::Mark));
  assert(plan.history.has_value() == (plan.rules.on_delete == OnDelete::Close));
  for (const PlanColumn& column : plan.columns) constants_.push_back(decode_cell(column.constant));
}

void Fold::start(std::span<const Value> row, State state) {
  assert(row.empty() == (state == State::Missing));
  start_ = row_ = row;
  start_state_ = state_ = state;
  has_met_live_row_ = has_effect_ = has_restarted_ = borrows_record_ = false;
  cause_.record = 0;
}

bool Fold::add(const Row& record) {
  assert(record.kind == RowKind::Record || record.kind == RowKind::Marker);
  decode_cells(record.cells, given_);
  if (!row_.empty() && !plan_->newer.empty()) {
    const std::partial_ordering order = versions_.compare(given_, row_);
    if (!std::is_gteq(order)) return std::is_lt(order);
  }
  if (record.kind == RowKind::Marker) {
    if (remove()) accept(record);
  } else {
    const bool has_values = state_ == State::Live || (state_ == State::Deleted && plan_->soft_delete);
    if (has_values ? patch() : restart()) accept(record);
  }
  return true;
}

void Fold::add_absence() {
  given_ = constants_;
  if (remove()) accept({});
}

void Fold::accept(const Row& cause) {
  std::swap(given_, changed_);
  row_ = changed_;
  cause_ = cause;
  has_effect_ = borrows_record_ = true;
}

void Fold::keep() {
  if (!std::exchange(borrows_record_, false)) return;
  const std::size_t size = encode_cells(spare_, changed_).size();
  append_row(spare_, cause_);
  std::swap(kept_, spare_);
  decode_cells(kept_.view().substr(0, size), changed_);
  cause_ = row_at(kept_.view().data() + size);
}

/// A row that is yet to be inserted lacks the values that it leaves to the table.
Value Fold::or_default(std::size_t column, const Value& value) const {
  return value.is_absent() ? decode_cell(plan_->columns[column].restarts_from) : value;
}

bool Fold::differs(std::size_t column) {
  const PlanColumn& planned = plan_->columns[column];
  const Value& given = given_[column];
  const Value held = or_default(column, row_[column]);
  if (plan_->is_mark_column(column)) return state_ != State::Live;
  if (given.is_absent() || comparer_.same(planned.type(), given, held)) return false;
  if (!is_dump_of(planned, *traits_, given, held)) return true;
  empty_texts_kept_ += given.is_null() ? 1 : 0;
  doubles_kept_ += held.kind == Value::Kind::Real ? 1 : 0;
  return false;
}

bool Fold::patch() {
  // A soft delete writes the whole row, so a mode that updates nothing must keep a record's fields out of it.
  const bool takes_fields = plan_->rules.updates() || start_.empty() || !plan_->soft_delete;
  bool has_effect = false;
  for (std::size_t i = 0; i < given_.size(); ++i) {
    const Role& role = plan_->columns[i].role;
    if (role.updated && (takes_fields || plan_->is_mark_column(i)) && differs(i)) {
      has_effect = has_effect || role.compared;
    } else {
      given_[i] = row_[i];
    }
  }
  state_ = State::Live;
  has_met_live_row_ = true;
  return has_effect;
}

// If the table's row is to be used again, it must come to hold what an insert would give the columns that the files
// fill. Its other columns are not the load's to reset.
bool Fold::restart() {
  const bool reuses_row = start_state_ == State::Live || start_state_ == State::Deleted;
  for (std::size_t i = 0; reuses_row && i < given_.size(); ++i) {
    const PlanColumn& column = plan_->columns[i];
    if (traits_->is_given[i] != 0) given_[i] = or_default(i, given_[i]);
    const bool is_fixed = i < plan_->key_size || (!column.role.updated && !column.constant.empty());
    if (is_fixed || given_[i].is_absent()) given_[i] = start_[i];
  }
  state_ = State::Live;
  has_restarted_ = true;
  return true;
}

bool Fold::remove() {
  const OnDelete rule = plan_->rules.on_delete;
  const bool was_live = state_ == State::Live;
  if (state_ == State::Missing && !plan_->keeps_early_markers) return false;
  if (!was_live && !row_.empty() && !std::is_gt(versions_.compare(given_, row_))) return false;

  const bool marks = rule == OnDelete::Mark && state_ != State::Deleted;
  for (std::size_t i = 0; i < row_.size(); ++i) {
    const bool is_bookkeeping = marks && plan_->columns[i].role.updated && !constants_[i].is_absent();
    const bool is_version = plan_->is_version_column(i) && !given_[i].is_absent();
    if (!is_bookkeeping && !is_version) given_[i] = row_[i];
  }
  if (marks) given_[plan_->soft_delete->column] = decode_cell(plan_->soft_delete->mark);
  if (was_live || state_ == State::Missing) state_ = rule == OnDelete::Remove ? State::Missing : State::Deleted;
  return true;
}

/// Also gives back their stored spelling to the values that have not changed.
bool Fold::differs_from_start() {
  bool counts = false;
  for (std::size_t i = plan_->key_size; i < changed_.size(); ++i) {
    const PlanColumn& column = plan_->columns[i];
    if (plan_->is_mark_column(i) ||
        comparer_.same(column.type(), or_default(i, changed_[i]), or_default(i, start_[i]))) {
      changed_[i] = start_[i];
    } else {
      counts = counts || column.role.compared || (has_restarted_ && !column.role.updated) ||
               (state_ != State::Live && plan_->is_version_column(i));
    }
  }
  return counts;
}

Fold::Net Fold::finish() {
  if (!has_effect_) return has_met_live_row_ ? Net::Unchanged : Net::Skipped;
  const OnDelete rule = plan_->rules.on_delete;
  if (state_ == State::Live) {
    if (start_state_ == State::Live) return differs_from_start() ? Net::Update : Net::Unchanged;
    return start_state_ == State::Deleted ? Net::Update : Net::Insert;
  }
  if (start_state_ == State::Missing)
    return rule == OnDelete::Mark || plan_->keeps_early_markers ? Net::Insert : Net::Skipped;
  for (std::size_t i = 0; rule == OnDelete::Close && i < changed_.size(); ++i) {  // A version stays as it was.
    if (!plan_->is_version_column(i)) changed_[i] = start_[i];
  }
  if (start_state_ == State::Live) return Net::Delete;
  return differs_from_start() ? Net::Amend : Net::Skipped;
}

}  // namespace upsert
