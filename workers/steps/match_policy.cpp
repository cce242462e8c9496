#include "workers/steps/match_policy.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/time_spelling.h"
#include "formats/reading/sniffer.h"

namespace upsert {

MatchPolicy::MatchPolicy(const StepContext& context, const Plan& plan, const FileTraits& traits, Matched& result)
    : plan_(&plan),
      traits_(&traits),
      result_(&result),
      comparer_(plan.timezone),
      changes_(context, plan, traits.presence),
      bad_rows_(context.spool),
      fold_(plan, traits) {
  if (!plan.rules.writes_versions()) return;
  timeline_.emplace(plan, changes_, result);
  time_ = plan.columns[plan.history.value().from].constant;
}

void MatchPolicy::reject(const Row& record, Problem problem) {
  problem.line = record.line;
  bad_rows_.add(record.record, problem);
  ++result_->counts.rejects;
}

bool MatchPolicy::may_repeat(const Row& earlier, const Row& later) {
  if (plan_->duplicates == Duplicates::Error) {
    reject(later,
           {.code = "repeated-key"_code,
            .message = fmt::format("the key {} is already on line {}", describe_key(*plan_, later.cells), earlier.line),
            .hint = {offer({"duplicates", "first"}, "{} would keep the earlier"),
                     offer({"duplicates", "last"}, "{} the later")},
            .cited_record = earlier.record});
    return false;
  }
  if (plan_->rules.has_markers() || plan_->has_own_times())
    return true;  // A feed has a record for each change of a key.
  decode_cells(earlier.cells, old_);
  decode_cells(later.cells, new_);
  for (std::size_t i = plan_->key_size; i < new_.size(); ++i) {
    const PlanColumn& column = plan_->columns[i];
    const bool is_ignored = column.role.updated && !column.role.compared;
    if (is_ignored || old_[i].is_absent() || new_[i].is_absent() || comparer_.same(column.type(), old_[i], new_[i]))
      continue;
    result_->differing_repeats.add(later.record, [&] {
      return Finding{.record = later.record,
                     .line = later.line,
                     .key = describe_key(*plan_, later.cells),
                     .other = std::to_string(earlier.line),
                     .other_record = earlier.record};
    });
    break;
  }
  return true;
}

bool MatchPolicy::rejects_as_total(const Row& record) {
  const bool is_total = std::ranges::binary_search(traits_->totals, record.record);
  if (is_total) reject(record, totals_problem());
  return is_total;
}

Verdict MatchPolicy::fold(RowStream& records, const Row* stored, const Row* closed, bool is_first) {
  start_key(stored, closed, is_first);
  while (const Row* record = records.next()) {
    add(*record);
    fold_.keep();
  }
  return end_key();
}

Verdict MatchPolicy::paired(const Row& record, const Row& stored, bool is_first) {
  if (record.kind == RowKind::Placeholder) return Verdict::None;
  // Most records of a nightly file only repeat their rows.
  if (record.cells == stored.cells && record.kind == RowKind::Record && plan_->rules.updates())
    return Verdict::Unchanged;
  start_key(&stored, nullptr, is_first);
  add(record);
  return end_key();
}

void MatchPolicy::only_in_file(const Row& record) {
  if (record.kind == RowKind::Marker) {
    start_key(nullptr, nullptr, true);
    add(record);
    count(end_key());
  } else if (record.kind == RowKind::Record && admits_insert(record)) {  // The fold would only copy it.
    changes_.insert(record);
  }
}

void MatchPolicy::only_in_table(const Row& stored) {
  if (!plan_->rules.deletes_missing_rows() || stored.kind != RowKind::Stored || is_marked(stored)) return;
  if (traits_->may_hide_blank_rows && is_blank(stored)) return;
  if (tracks_newest()) fold_.versions().keep_newer(stored.cells, result_->newest_delete);
  start_key(&stored, nullptr, true);
  fold_.add_absence();
  write(fold_.finish());
  end_key();
}

void MatchPolicy::start_key(const Row* stored, const Row* closed, bool is_first) {
  stored_ = stored;
  is_past_ = false;
  is_first_row_ = is_first;
  if (timeline_) {
    if (plan_->has_own_times()) time_ = plan_->columns[plan_->history->from].constant;
    timeline_->start(stored, closed);
    timeline_->start_fold(fold_, decode_cell(time_));
  } else if (stored == nullptr) {
    fold_.start({}, Fold::State::Missing);
  } else {
    decode_cells(stored->cells, old_);
    const bool has_mark = plan_->soft_delete && plan_->is_mark(comparer_, old_[plan_->soft_delete->column]);
    fold_.start(old_, has_mark ? Fold::State::Deleted : Fold::State::Live);
  }
}

void MatchPolicy::move_to_time_of(const Row& record) {
  decode_cells(record.cells, new_);
  const std::size_t from = plan_->history->from;
  if (records_ > 0 && comparer_.same(plan_->columns[from].type(), new_[from], decode_cell(time_))) return;
  const std::string time = encode_cell(new_[from]);
  count(conclude());
  time_ = time;
  is_past_ = timeline_->is_past(decode_cell(time_));
  timeline_->start_fold(fold_, decode_cell(time_));
}

void MatchPolicy::add(const Row& record) {
  const bool is_outside = stored_ != nullptr && stored_->kind == RowKind::Outside;
  if (is_outside && record.kind == RowKind::Record && plan_->rules.updates()) {
    reject(record, {.code = "outside-scope"_code,
                    .message = fmt::format("the current version of {} is outside the `scope`"_msg,
                                           describe_key(*plan_, record.cells))});
    return;
  }
  if (plan_->has_own_times()) move_to_time_of(record);
  const bool acts = !is_outside && !is_past_ && (records_ == 0 || plan_->duplicates != Duplicates::First);
  if (!acts || fold_.add(record)) {
    ++records_;
  } else {
    reject(record, unclear_version(record));
  }
}

Problem MatchPolicy::unclear_version(const Row& record) {
  const std::size_t column = fold_.versions().unclear_column();
  const std::string& name = plan_->columns[column].name();
  decode_cells(record.cells, new_);
  return {.code = "unclear-version"_code,
          .message = fmt::format("{} and {} are text, whose bytes may not tell which is newer",
                                 in_quotes(new_[column].bytes), in_quotes(fold_.row()[column].bytes)),
          .hint = {parse_clock_time(new_[column].bytes)
                       ? offer({"type", name + "=timestamp"}, "if they are times, give {}")
                       : offer({"type", name + "=decimal"}, "if they are numbers, give {}"),
                   offer({"type", name + "=text"}, "if their bytes do tell, {}")},
          .column = name};
}

Verdict MatchPolicy::end_key() {
  const Verdict verdict = conclude();
  if (timeline_) timeline_->finish();
  return verdict;
}

/// Applies the mode to the net result of the records in the fold.
Verdict MatchPolicy::conclude() {
  using enum Fold::Net;
  if (records_ == 0) return Verdict::None;
  const std::uint64_t repeats = std::exchange(records_, 0) - 1;
  if (is_first_row_) result_->counts.duplicates += repeats;
  const Fold::Net net = fold_.finish();
  // To reopen a version is to bring back a key that the table lacks.
  const bool may_update = timeline_ && !timeline_->is_open() ? plan_->rules.inserts() : plan_->rules.updates();
  if (net == Skipped || ((net == Unchanged || net == Update) && !may_update)) return Verdict::Skipped;
  if (net == Unchanged) return Verdict::Unchanged;
  if (net == Insert && !admits_insert(fold_.cause())) return Verdict::None;
  if (net == Update) note_cut_value(fold_.cause());
  if (net == Delete) note_cut_marker(fold_.cause());
  write(net);
  if (net == Insert) return Verdict::None;
  return net == Delete ? Verdict::Deleted : Verdict::Changed;
}

/// Counts the record of a new key, and returns whether its row is to be inserted.
bool MatchPolicy::admits_insert(const Row& record) {
  if (rejects_as_total(record)) return false;
  ++result_->unmatched;
  if (!plan_->rules.inserts()) {
    ++result_->counts.skipped;
    return false;
  }
  ++result_->counts.inserts;
  const char* key = record.cells.data();
  for (std::size_t i = 0; i < plan_->key_size; ++i) result_->inserts_null_keys |= take_cell(key).is_null();
  return true;
}

void MatchPolicy::write(Fold::Net net) {
  const bool deletes = net == Fold::Net::Delete;
  result_->counts.deletes += deletes ? 1 : 0;
  if (timeline_) {
    timeline_->apply(net, fold_, decode_cell(time_));
  } else if (net == Fold::Net::Insert) {
    changes_.insert(fold_.cause(), fold_.row());
  } else if (deletes && plan_->rules.on_delete == OnDelete::Remove) {
    changes_.remove(&fold_.cause(), *stored_);
  } else {
    changes_.update(deletes ? RowKind::SoftDelete : RowKind::Update, &fold_.cause(), *stored_, old_, fold_.row());
  }
}

void MatchPolicy::note_cut_marker(const Row& marker) {
  for (const CutCell& cell : std::ranges::equal_range(traits_->cut_cells, marker.record, {}, &CutCell::record)) {
    if (cell.column >= plan_->key_size) continue;
    result_->cut_markers.add(marker.record,
                             [&] { return Finding{marker.record, marker.line, describe_key(*plan_, marker.cells)}; });
  }
}

void MatchPolicy::note_cut_value(const Row& record) {
  for (const CutCell& cell : std::ranges::equal_range(traits_->cut_cells, record.record, {}, &CutCell::record)) {
    const ColumnType& type = plan_->columns[cell.column].type();
    const std::string stored = to_text(presentable(type, fold_.first_row()[cell.column]));
    const std::string given = to_text(presentable(type, fold_.row()[cell.column]));
    const bool is_start = stored.starts_with(cell.text) || (!given.empty() && stored.starts_with(given));
    if (!is_start || fold_.first_row()[cell.column] == fold_.row()[cell.column]) continue;
    result_->cut_values.add(record.record, [&] {
      return Finding{record.record, record.line, describe_key(*plan_, record.cells),
                     fmt::format("{} would replace {} in column {}", in_quotes(cell.text), in_quotes(stored),
                                 in_quotes(plan_->columns[cell.column].name()))};
    });
  }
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

bool MatchPolicy::is_marked(const Row& stored) {
  if (!plan_->soft_delete) return false;
  decode_cells(stored.cells, old_);
  return plan_->is_mark(comparer_, old_[plan_->soft_delete->column]);
}

void MatchPolicy::finish() {
  result_->changes += changes_.finish();
  result_->updated_columns = changes_.updated_columns();
  result_->empty_texts_kept += fold_.empty_texts_kept();
  result_->doubles_kept += fold_.doubles_kept();
  result_->bad_rows = bad_rows_.finish();
}

}  // namespace upsert
