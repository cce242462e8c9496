#include "workers/steps/edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>

#include "workers/steps/lossy_dumps.h"

namespace upsert {

EditFinder::EditFinder(const StepContext& context, const Match& request, MatchPolicy& policy, Matched& result)
    : context_(&context),
      plan_(&request.plan),
      file_traits_(&request.traits),
      base_traits_(&request.base_traits),
      policy_(&policy),
      result_(&result),
      comparer_(request.plan.timezone),
      conflicts_(context, request, result),
      new_rows_(context.spool, request.plan, request.traits.presence),
      base_(context.budget.partition / 2),
      file_(context.budget.partition / 2),
      stored_(context.spool) {
  assert(!plan_->keyless && !plan_->rules.has_markers() && plan_->newer.empty() && !plan_->has_own_times());
}

Piece EditFinder::reduce(Piece piece) {
  if (base_traits_->has_literals) {  // What the table or the file holds shows how a cell was meant.
    for (const SpoolRuns* known : {&piece.stored, &piece.records})
      piece.base = adopt_literals(*context_, *plan_, *base_traits_, piece.base, *known);
  }
  if (file_traits_->has_literals) {  // A cell that spells the base's value is no edit, whatever the table holds now.
    SpoolRuns known = piece.base;
    append_runs(known, piece.stored);
    piece.records =
        resolve_literals(*context_, *plan_, *file_traits_, piece.records, known, policy_->bad_rows(), *result_);
  }
  index_base(piece.base);
  index_records(piece.records);
  has_new_keys_ = false;
  for (Entry& entry : file_.entries()) {
    entry.state = classify(file_.row(entry));
    has_new_keys_ |= entry.state == State::New;
  }
  file_.find_each(SpoolReader(context_->spool, piece.stored),
                  [&](const Row& stored, Entry* entry) { review(stored, entry); });
  return {records_to_match(), stored_.finish()};
}

void EditFinder::finish() {
  conflicts_.finish();
  new_rows_.finish(*result_);
}

void EditFinder::index_base(const SpoolRuns& base) {
  base_.reset(base);
  base_.insert_each(RecordReader(context_->spool, base), [&](const Row& row, KeyIndex<>::Entry& entry, bool is_new) {
    if (!is_new && plan_->duplicates == Duplicates::Last) base_.replace(entry, row);
    note_id(row);
  });
}

/// Of a key's records, only one is compared with the base.
void EditFinder::index_records(const SpoolRuns& records) {
  file_.reset(records);
  file_.insert_each(RecordReader(context_->spool, records), [&](const Row& record, Entry& entry, bool is_new) {
    if (new_rows_.lacks_id(record)) {
      take_new_row(record);
    } else if (is_new) {
      note_id(record);
    } else if (const Row earlier = file_.row(entry); earlier.kind == RowKind::Placeholder) {
      file_.replace(entry, record);
    } else if (record.kind == RowKind::Record && policy_->may_repeat(earlier, record)) {
      ++result_->counts.duplicates;
      if (plan_->duplicates == Duplicates::Last) file_.replace(entry, record);
    }
  });
}

void EditFinder::take_new_row(const Row& record) {
  if (record.kind == RowKind::Placeholder || policy_->rejects_as_total(record)) return;
  if (plan_->rules.inserts()) {
    new_rows_.add_record(record);
  } else {
    policy_->count(Verdict::Skipped);
  }
}

/// Counts the record if it is settled.
EditFinder::State EditFinder::classify(const Row& record) {
  if (record.kind == RowKind::Placeholder || new_rows_.lacks_id(record)) return State::Settled;
  const auto settle = [&](Verdict verdict) {
    policy_->count(verdict);
    return State::Settled;
  };
  const std::optional<Row> base = base_of(record);
  if (!base) return plan_->rules.inserts() ? State::New : settle(Verdict::Skipped);
  if (!plan_->rules.updates()) return settle(Verdict::Skipped);
  if (record.cells == base->cells) return settle(Verdict::Unchanged);
  decode_edit(record, *base);
  find_clashes([&](std::size_t column) { return differs_from_base(column); });
  result_->resaved_cells += std::erase_if(clashes_, [&](std::size_t column) { return !is_edited(column); });
  return clashes_.empty() ? settle(Verdict::Unchanged) : State::Edited;
}

/// `entry` is the record that has the key of `stored`, or null.
void EditFinder::review(const Row& stored, Entry* entry) {
  if (stored.kind != RowKind::Stored) {
    stored_.add(stored);
    return;
  }
  const bool is_live = !policy_->is_marked(stored);
  if (entry == nullptr) {
    review_missing(stored, is_live);
  } else if (entry->state == State::Settled) {
    result_->live_rows += is_live ? 1 : 0;
  } else {
    stored_.add(stored);
    entry->has_live_row |= is_live;
    if (is_live && entry->state == State::Edited) check_edit(*entry, stored);
    if (is_live && entry->state == State::New && plan_->rules.updates()) check_new_key(*entry, stored);
  }
}

/// Takes a row that the file lacks.
void EditFinder::review_missing(const Row& stored, bool is_live) {
  if (const std::optional<Row> base = base_of(stored)) {
    if (!is_live || !plan_->rules.deletes_missing_rows() || may_delete(*base, stored)) {
      stored_.add(stored);
    } else {
      ++result_->live_rows;
    }
    return;
  }
  if (is_live) new_rows_.add_candidate(stored);
  if (!has_new_keys_) return;
  Row outside = stored;  // It is not the file's to delete, but a new key may look like it.
  outside.kind = RowKind::Outside;
  stored_.add(outside);
}

void EditFinder::check_edit(Entry& entry, const Row& stored) {
  decode_edit(file_.row(entry), base_of(stored).value());
  decode_cells(stored.cells, held_);
  const auto has_third_value = [&](std::size_t i) {
    return is_edited(i) && !agrees(i, *base_traits_, was_[i], held_[i]) &&
           !agrees(i, *file_traits_, given_[i], held_[i]);
  };
  if (!find_clashes(has_third_value)) return;
  refuse(entry, [&] {
    return fmt::format("the base has {}, the file {}, and the table now {}", describe_clashes(was_),
                       describe_clashes(given_), describe_clashes(held_));
  });
}

void EditFinder::check_new_key(Entry& entry, const Row& stored) {
  decode_cells(file_.row(entry).cells, given_);
  decode_cells(stored.cells, held_);
  if (!find_clashes([&](std::size_t i) { return !agrees(i, *file_traits_, given_[i], held_[i]); })) return;
  refuse(entry, [&] {
    return fmt::format("the file adds this row with {}, and the table now has it with {}", describe_clashes(given_),
                       describe_clashes(held_));
  });
}

/// If not, notes the conflict.
bool EditFinder::may_delete(const Row& base, const Row& stored) {
  decode_cells(base.cells, was_);
  decode_cells(stored.cells, held_);
  if (!find_clashes([&](std::size_t i) { return !agrees(i, *base_traits_, was_[i], held_[i]); })) return true;
  conflicts_.add_delete(base, [&] {
    return fmt::format("the file deletes this row, which had {} and now has {}", describe_clashes(was_),
                       describe_clashes(held_));
  });
  return false;
}

SpoolRuns EditFinder::records_to_match() {
  SpoolWriter records(context_->spool);
  for (Entry& entry : file_.entries()) {
    if (entry.state == State::Settled) continue;
    if (entry.state == State::Edited && !entry.has_live_row) {
      refuse(entry, [] { return "the file edits this row, and the table no longer has it"; });
    }
    Row record = file_.row(entry);
    if (entry.state == State::Conflict) record.kind = RowKind::Placeholder;
    if (entry.state == State::Edited) {
      decode_edit(record, base_of(record).value());
      for (std::size_t i = plan_->key_size; i < given_.size(); ++i) {
        if (!is_edited(i)) given_[i] = decode_cell(plan_->columns[i].constant);
      }
      record.cells = encode_cells(cells_, given_);
    }
    records.add(record);
  }
  return records.finish();
}

void EditFinder::refuse(Entry& entry, const ConflictList::Explain& explain) {
  entry.state = State::Conflict;
  conflicts_.add(file_.row(entry), explain);
}

std::optional<Row> EditFinder::base_of(const Row& row) {
  const KeyIndex<>::Entry* entry = base_.find(row.key);
  if (entry == nullptr) return std::nullopt;
  const Row base = base_.row(*entry);
  return base.kind == RowKind::Record ? std::optional(base) : std::nullopt;
}

void EditFinder::note_id(const Row& row) {
  if (!new_rows_.is_needed()) return;
  const Value id = plan_->generated_id_in(row.cells);
  if (id.kind == Value::Kind::Integer) result_->greatest_id = std::max(result_->greatest_id, id.number);
}

/// A column that only the file has was empty before the edits.
void EditFinder::decode_edit(const Row& record, const Row& base) {
  decode_cells(record.cells, given_);
  decode_cells(base.cells, was_);
  std::ranges::replace(was_, Value{}, Value::null());
}

bool EditFinder::differs_from_base(std::size_t column) {
  return !agrees(column, *file_traits_, given_[column], was_[column]);
}

/// A workbook or JSON says which of its cells are text, so only a delimited base is at a spreadsheet's mercy.
bool EditFinder::is_edited(std::size_t column) {
  return differs_from_base(column) && !(base_traits_->may_round_reals && is_resaving_of(given_[column], was_[column]));
}

/// Whether `written`, in such a `file`, may stand for `held`. A spreadsheet saves only 15 digits of any number.
bool EditFinder::agrees(std::size_t column, const FileTraits& file, const Value& written, const Value& held) {
  const PlanColumn& planned = plan_->columns[column];
  const bool may_round = file.may_round_reals || file.may_drop_carriage_returns;
  return written.is_absent() || comparer_.same(planned.type(), written, held) ||
         is_dump_of(planned, file, written, held) || (may_round && is_rounding_of(written, held));
}

template <typename Test>
bool EditFinder::find_clashes(Test test) {
  clashes_.clear();
  for (std::size_t i = plan_->key_size; i < plan_->columns.size(); ++i) {
    if (plan_->columns[i].role.compared && test(i)) clashes_.push_back(i);
  }
  return !clashes_.empty();
}

std::string EditFinder::describe_clashes(std::span<const Value> row) const {
  std::vector<Value> shown(row.size());
  for (const std::size_t column : clashes_) shown[column] = row[column];
  Bytes cells;
  return describe_row(*plan_, encode_cells(cells, shown));
}

}  // namespace upsert
