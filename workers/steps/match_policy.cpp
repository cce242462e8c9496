#include "workers/steps/match_policy.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/plan/history.h"
#include "core/plan/plan.h"

#include "formats/reading/sniffer.h"
#include "workers/steps/lossy_dumps.h"

namespace upsert {

void keep_greater(ValueComparer& comparer, const ColumnType& type, const Value& value, std::string& greatest) {
  if (std::is_gt(comparer.compare(type, value, decode_cell(greatest)))) greatest = encode_cell(value);
}

MatchPolicy::MatchPolicy(const StepContext& context, const Plan& plan, const FileTraits& traits, Matched& result)
    : plan_(&plan),
      traits_(&traits),
      result_(&result),
      comparer_(plan.timezone),
      changes_(context, plan, traits.presence),
      bad_rows_(context.spool) {}

std::optional<Row> MatchPolicy::repeated(const Row& earlier, const Row& later) {
  if (later.kind == RowKind::Placeholder) return std::nullopt;
  if (earlier.kind == RowKind::Placeholder) return later;
  if (plan_->duplicates == Duplicates::Error) {
    ++result_->counts.rejects;
    bad_rows_.add(later.record, {.code = "repeated-key"_code,
                                 .message = fmt::format("the key {} is already on line {}",
                                                        describe_key(*plan_, later.cells), earlier.line),
                                 .hint = {offer({"duplicates", "first"}, "{} would keep the earlier"),
                                          offer({"duplicates", "last"}, "{} the later")},
                                 .line = later.line,
                                 .cited_record = earlier.record});
    return std::nullopt;
  }

  ++result_->counts.duplicates;
  decode_cells(earlier.cells, old_);
  decode_cells(later.cells, new_);
  const bool are_records = earlier.kind == RowKind::Record && later.kind == RowKind::Record;
  bool values_differ = false;
  for (std::size_t i = plan_->key_size; are_records && i < new_.size() && !values_differ; ++i) {
    values_differ =
        !old_[i].is_absent() && !new_[i].is_absent() && !comparer_.same(plan_->columns[i].type(), old_[i], new_[i]);
  }
  if (values_differ) {
    result_->differing_repeats.add(later.record, [&] {
      return Finding{.record = later.record,
                     .line = later.line,
                     .key = describe_key(*plan_, later.cells),
                     .other = std::to_string(earlier.line),
                     .other_record = earlier.record};
    });
  }

  const std::weak_ordering order = compare_newer(new_, old_);
  if (std::is_lt(order) || (std::is_eq(order) && plan_->duplicates == Duplicates::First)) return std::nullopt;
  // Merge as if the records were applied in turn: the key keeps the first record's spelling, and a field that the later
  // record lacks keeps its earlier value.
  for (std::size_t i = 0; i < new_.size(); ++i) {
    if (i < plan_->key_size || (are_records && new_[i].is_absent())) new_[i] = old_[i];
  }
  Row merged = later;
  merged.cells = encode_cells(merged_, new_);
  return merged;
}

std::weak_ordering MatchPolicy::compare_newer(std::span<const Value> left, std::span<const Value> right) {
  if (!plan_->newer) return std::weak_ordering::equivalent;
  const std::size_t column = *plan_->newer;
  return comparer_.compare(plan_->columns[column].type(), left[column], right[column]);
}

bool MatchPolicy::differs(std::size_t column, const Value& given, const Value& stored) {
  if (plan_->is_mark_column(column)) return plan_->is_mark(comparer_, stored);
  const ColumnType& type = plan_->columns[column].type();
  if (given.is_absent() || comparer_.same(type, given, stored)) return false;
  if (!is_dump_of(plan_->columns[column], *traits_, given, stored)) return true;
  result_->empty_texts_kept += given.is_null() ? 1 : 0;
  result_->doubles_kept += stored.kind == Value::Kind::Real ? 1 : 0;
  return false;
}

Verdict MatchPolicy::paired(const Row& record, const Row& stored) {
  if (record.kind == RowKind::Placeholder) return Verdict::None;
  if (record.kind == RowKind::Marker) return marked(record, stored);
  if (!plan_->rules.updates()) return Verdict::Skipped;
  if (stored.kind == RowKind::Outside && plan_->history) return reject_outside(record);
  if (record.cells == stored.cells) return Verdict::Unchanged;
  decode_cells(record.cells, new_);
  decode_cells(stored.cells, old_);
  if (std::is_lt(compare_newer(new_, old_))) return Verdict::Skipped;
  bool changed = false;
  for (std::size_t i = 0; i < new_.size(); ++i) {
    const Role& role = plan_->columns[i].role;
    if (role.updated && differs(i, new_[i], old_[i])) {
      changed = changed || role.compared;
    } else {
      new_[i] = old_[i];
    }
  }
  if (!changed) return Verdict::Unchanged;
  note_cut_value(record);
  change(record, stored);
  return Verdict::Changed;
}

/// Collects the change from `old_` to `new_`.
void MatchPolicy::change(const Row& record, const Row& stored) {
  if (!plan_->history || std::is_eq(compare_with_version(&record, stored))) {
    changes_.update(RowKind::Update, &record, stored, old_, new_);
    return;
  }
  const char* given = record.cells.data();
  for (std::size_t i = 0; i < new_.size(); ++i) {
    const Value value = take_cell(given);
    const bool is_bookkeeping = i == plan_->history->from || i == plan_->history->current;
    if (is_bookkeeping || (i >= plan_->key_size && !plan_->copies_to_versions(plan_->columns[i].column)))
      new_[i] = value;
  }

  changes_.update(RowKind::Version, &record, stored, old_, new_);
}

std::weak_ordering MatchPolicy::compare_with_version(const Row* record, const Row& stored) {
  const std::size_t from = plan_->history.value().from;
  const PlanColumn& column = plan_->columns[from];
  const std::weak_ordering order = comparer_.compare(column.type(), decode_cell(column.constant), old_[from]);
  if (std::is_lt(order)) note_late_change(record, stored, old_[from]);
  return order;
}

void MatchPolicy::note_late_change(const Row* record, const Row& stored, const Value& time) {
  const Row cause = record != nullptr ? *record : Row{};
  result_->late_changes.add(cause.record, [&] {
    return Finding{cause.record, cause.line, describe_key(*plan_, stored.cells), to_text(time)};
  });
}

void MatchPolicy::closed_later(const Row& record, const Row& closed, Verdict verdict) {
  const bool returns = verdict == Verdict::None && record.kind == RowKind::Record && plan_->rules.inserts();
  if (!returns && verdict < Verdict::Changed) return;
  decode_cells(closed.cells, old_);
  note_late_change(&record, closed, old_[plan_->history.value().to]);
}

Verdict MatchPolicy::reject_outside(const Row& record) {
  ++result_->counts.rejects;
  bad_rows_.add(record.record, {.code = "outside-scope"_code,
                                .message = fmt::format("the current version of {} is outside the `scope`"_msg,
                                                       describe_key(*plan_, record.cells)),
                                .line = record.line});
  return Verdict::None;
}

Verdict MatchPolicy::marked(const Row& marker, const Row& stored) {
  if (stored.kind != RowKind::Stored || is_marked(stored)) return Verdict::Skipped;
  decode_cells(marker.cells, new_);
  decode_cells(stored.cells, old_);
  if (std::is_lt(compare_newer(new_, old_))) return Verdict::Skipped;
  for (const CutCell& cell : std::ranges::equal_range(traits_->cut_cells, marker.record, {}, &CutCell::record)) {
    if (cell.column >= plan_->key_size) continue;
    result_->cut_markers.add(marker.record,
                             [&] { return Finding{marker.record, marker.line, describe_key(*plan_, marker.cells)}; });
  }
  remove(&marker, stored);
  return Verdict::Deleted;
}

void MatchPolicy::note_cut_value(const Row& record) {
  for (const CutCell& cell : std::ranges::equal_range(traits_->cut_cells, record.record, {}, &CutCell::record)) {
    const ColumnType& type = plan_->columns[cell.column].type();
    const std::string stored = to_text(presentable(type, old_[cell.column]));
    const std::string given = to_text(presentable(type, new_[cell.column]));
    const bool is_start = stored.starts_with(cell.text) || (!given.empty() && stored.starts_with(given));
    if (!is_start || old_[cell.column] == new_[cell.column]) continue;
    result_->cut_values.add(record.record, [&] {
      return Finding{record.record, record.line, describe_key(*plan_, record.cells),
                     fmt::format("{} would replace {} in column {}", in_quotes(cell.text), in_quotes(stored),
                                 in_quotes(plan_->columns[cell.column].name()))};
    });
  }
}

void MatchPolicy::note_newest(const Row& row, std::string& newest) {
  decode_cells(row.cells, old_);
  keep_greater(comparer_, plan_->columns[*plan_->newer].type(), old_[*plan_->newer], newest);
}

bool MatchPolicy::is_blank(const Row& stored) {
  decode_cells(stored.cells, old_);
  for (std::size_t i = 0; i < old_.size(); ++i) {
    const PlanColumn& column = plan_->columns[i];
    const bool is_in_file = column.constant.empty() && traits_->presence[i] != Presence::Never;
    const bool is_empty = old_[i].is_null() || (old_[i].kind == Value::Kind::Text && trim(old_[i].bytes).empty());
    if (is_in_file && !is_empty) return false;
  }
  return true;
}

void MatchPolicy::count(Verdict verdict) {
  Counts& counts = result_->counts;
  if (verdict == Verdict::Skipped) ++counts.skipped;
  if (verdict == Verdict::Unchanged) ++counts.unchanged;
  if (verdict == Verdict::Changed) ++counts.changed;
  if (verdict == Verdict::Deleted) ++counts.markers;
}

void MatchPolicy::only_in_file(const Row& record) {
  if (record.kind == RowKind::Placeholder) return;
  if (std::ranges::binary_search(traits_->totals, record.record)) {
    Problem problem = totals_problem();
    problem.line = record.line;
    bad_rows_.add(record.record, problem);
    ++result_->counts.rejects;
    return;
  }
  result_->unmatched += record.kind == RowKind::Record ? 1 : 0;
  if (record.kind == RowKind::Record && plan_->rules.inserts()) {
    ++result_->counts.inserts;
    changes_.insert(record);
    const char* key = record.cells.data();
    for (std::size_t i = 0; i < plan_->key_size; ++i) result_->inserts_null_keys |= take_cell(key).is_null();
  } else {
    ++result_->counts.skipped;
  }
}

void MatchPolicy::only_in_table(const Row& stored) {
  if (!plan_->rules.deletes_missing_rows() || stored.kind != RowKind::Stored || is_marked(stored)) return;
  if (traits_->may_hide_blank_rows && is_blank(stored)) return;
  if (tracks_newest()) note_newest(stored, result_->newest_delete);
  remove(nullptr, stored);
}

void MatchPolicy::remove(const Row* marker, const Row& stored) {
  ++result_->counts.deletes;
  if (!plan_->soft_delete && !plan_->history) {
    changes_.remove(marker, stored);
    return;
  }

  const Value version = marker != nullptr && plan_->newer ? new_[*plan_->newer] : Value{};
  decode_cells(stored.cells, old_);
  new_ = old_;
  if (plan_->soft_delete) {
    for (std::size_t i = 0; i < new_.size(); ++i) {  // A soft delete also sets the bookkeeping columns.
      const PlanColumn& column = plan_->columns[i];
      if (column.role.updated && !column.constant.empty()) new_[i] = decode_cell(column.constant);
    }
    if (plan_->newer && !version.is_absent()) new_[*plan_->newer] = version;
    new_[plan_->soft_delete->column] = decode_cell(plan_->soft_delete->mark);
  } else {
    compare_with_version(marker, stored);
    close_version(*plan_, new_);
  }
  changes_.update(RowKind::SoftDelete, marker, stored, old_, new_);
}

bool MatchPolicy::is_marked(const Row& stored) {
  if (!plan_->soft_delete) return false;
  decode_cells(stored.cells, old_);
  return plan_->is_mark(comparer_, old_[plan_->soft_delete->column]);
}

void MatchPolicy::finish() {
  result_->changes += changes_.finish();
  result_->updated_columns = changes_.updated_columns();
  result_->bad_rows = bad_rows_.finish();
}

}  // namespace upsert
