// Many rows may share a key, and so may many records, so they are paired by sorting rather than in memory. A record may
// leave some columns unchecked. Records that check the same columns are paired in one pass, and the passes that check
// the most columns come first.
#include "workers/steps/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/plan/key.h"
#include "core/plan/plan.h"
#include "core/rows/sorter.h"
#include "workers/steps/change_collector.h"
#include "workers/steps/key_index.h"
#include "workers/steps/new_rows.h"
#include "workers/steps/partitions.h"
#include "workers/steps/replay_history.h"
#include "workers/steps/replay_orphans.h"

namespace upsert {
namespace {

/// The columns outside the key that a record checks.
using Checked = std::vector<std::size_t>;

struct KeyCounts {
  std::uint32_t rows = 0;
  std::uint64_t deletes = 0;
};
using Entry = KeyIndex<KeyCounts>::Entry;

class ReplayMatcher {
 public:
  ReplayMatcher(const StepContext& context, const Match& request)
      : context_(&context),
        plan_(&request.plan),
        comparer_(request.plan.timezone),
        orphans_(context, request),
        changes_(context, request.plan, request.traits.presence),
        skipped_(context.spool),
        conflicts_(context, request, result_),
        new_rows_(context.spool, request.plan, request.traits.presence),
        index_(context.budget.partition) {}

  void match(SpoolRuns records, const SpoolRuns& stored) {
    result_.live_rows += count_rows(stored);
    records = orphans_.filter(records, conflicts_, result_);
    if (plan_->history) records = without_broken_histories(*context_, *plan_, records, stored, conflicts_);
    if (new_rows_.is_needed()) records = without_new_rows(records);
    if (records.empty() && !new_rows_.is_needed()) return;
    const std::vector<Checked> passes = index_records(records);
    SpoolRuns rows = count_stored(stored);
    settle_by_counts(records);
    for (const Checked& checked : passes) rows = pair(checked, records, rows);
  }

  Matched finish() {
    result_.changes = changes_.finish();
    conflicts_.finish();
    new_rows_.finish(result_);
    append_runs(result_.skipped_changes, skipped_.finish());
    result_.updated_columns = changes_.updated_columns();
    return result_;
  }

 private:
  SpoolReader read(const SpoolRuns& runs) const { return {context_->spool, runs}; }
  static bool inserts(const Row& record) { return record.kind == RowKind::Insert; }

  SpoolRuns without_new_rows(const SpoolRuns& records) {
    SpoolWriter keyed(context_->spool);
    for (SpoolReader rows = read(records); const Row* record = rows.next();) {
      new_rows_.lacks_id(*record) ? new_rows_.add_record(*record) : keyed.add(*record);
    }
    return keyed.finish();
  }

  bool is_added_since_preview(const Row& stored) const {
    return plan_->generated_id && plan_->generated_id_in(stored.cells).number > plan_->generated_id->previewed;
  }

  /// Decodes what `record` expects into `wanted_`.
  const Checked& checked_by(const Row& record) {
    decode_cells(record.before, wanted_);
    checked_.clear();
    for (std::size_t i = plan_->key_size; i < wanted_.size(); ++i) {
      if (!wanted_[i].is_absent()) checked_.push_back(i);
    }
    return checked_;
  }

  /// Counts each key's deletes. Returns the sets of checked columns, in pass order.
  std::vector<Checked> index_records(const SpoolRuns& records) {
    index_.reset(records);
    std::set<Checked> distinct;
    for (SpoolReader rows = read(records); const Row* record = rows.next();) {
      index_.insert({.key = record->key}).first->deletes += record->kind == RowKind::Delete ? 1 : 0;
      if (!inserts(*record)) distinct.insert(checked_by(*record));
    }
    std::vector<Checked> passes(distinct.begin(), distinct.end());
    std::ranges::sort(passes, [](const Checked& left, const Checked& right) {
      return left.size() != right.size() ? left.size() > right.size() : left < right;
    });
    return passes;
  }

  /// Counts each key's stored rows. Returns those rows, each with its position in `record`.
  SpoolRuns count_stored(const SpoolRuns& stored) {
    SpoolWriter wanted(context_->spool);
    std::uint64_t position = 0;
    index_.find_each(read(stored), [&](Row row, Entry* entry) {
      if (entry == nullptr) {
        if (is_added_since_preview(row)) new_rows_.add_candidate(row);
        return;
      }
      ++entry->rows;
      row.record = ++position;
      wanted.add(row);
    });
    return wanted.finish();
  }

  /// The number of rows that `record`'s key should have, or nothing if the count is right or is not checked.
  std::optional<std::uint64_t> miscount(const Row& record, const Entry& entry) const {
    if (!plan_->counts_equal_rows || (!inserts(record) && record.kind != RowKind::Delete)) return std::nullopt;
    const std::uint64_t expected = record.copies + (inserts(record) ? 0 : entry.deletes);
    return expected == entry.rows ? std::nullopt : std::optional(expected);
  }

  void settle_by_counts(const SpoolRuns& records) {
    index_.find_each(read(records), [&](const Row& record, const Entry* entry) {
      result_.unmatched += entry->rows == 0 ? 1 : 0;
      if (const std::optional<std::uint64_t> expected = miscount(record, *entry)) {
        refuse(record, entry->rows == 0, [&] {
          return entry->rows == 0 && *expected == 1 && !inserts(record)
                     ? std::string(kNoRow)
                     : fmt::format("expected {}; found {}", counted(*expected, "such row"), entry->rows);
        });
      } else if (inserts(record)) {
        ++result_.counts.inserts;
        changes_.insert(record);
      }
    });
  }

  /// Carries out the records that check exactly the columns `checked`, and returns the stored rows left unpaired.
  SpoolRuns pair(const Checked& checked, const SpoolRuns& records, const SpoolRuns& stored) {
    MergeReader rows(context_->spool, sort_rows(checked, stored));
    SpoolWriter rest(context_->spool);
    Bytes passed;
    const Row* row = rows.next();
    const auto pass_row = [&] {
      passed.clear();
      append_row(passed, as_stored(*row));
      rest.add(as_stored(*row));
      row = rows.next();
    };
    for (MergeReader sorted(context_->spool, sort_records(checked, records)); const Row* record = sorted.next();) {
      while (row != nullptr && row->key < record->key) pass_row();
      if (row != nullptr && row->key.starts_with(record->key)) {
        carry_out(*record, as_stored(*row));
        row = rows.next();
        continue;
      }
      refuse(*record, false, [&] {
        if (row != nullptr && record->key.starts_with(row->before)) return describe_misfit(*record, *row);
        const bool has_key = !passed.empty() && record->key.starts_with(key_of_row(passed.data()));
        return has_key ? describe_misfit(*record, row_at(passed.data())) : std::string(kNoRow);
      });
    }
    while (row != nullptr) pass_row();
    return rest.finish();
  }

  SpoolRuns sort_records(const Checked& checked, const SpoolRuns& records) {
    Sorter sorter(context_->spool, context_->budget.sorter);
    index_.find_each(read(records), [&](Row record, const Entry* entry) {
      if (inserts(record) || miscount(record, *entry) || checked_by(record) != checked) return;
      record.key = start_order(record.key, checked, wanted_);
      sorter.add(record);
    });
    return sorter.finish();
  }

  /// Among duplicate rows, the one that a load added has the greatest id, or else comes last, so that row sorts first.
  /// Each row's own key moves to `before`.
  SpoolRuns sort_rows(const Checked& checked, const SpoolRuns& stored) {
    const auto id = std::ranges::find_if(plan_->columns, [](const PlanColumn& column) { return column.column.is_id; });
    Sorter sorter(context_->spool, context_->budget.sorter);
    for (SpoolReader rows = read(stored); const Row* next = rows.next();) {
      Row row = *next;
      decode_cells(row.cells, found_);
      start_order(row.key, checked, found_);
      if (id != plan_->columns.end())
        order_.append_big_endian(~sortable_id(found_[static_cast<std::size_t>(id - plan_->columns.begin())]));
      order_.append_big_endian(~row.record);
      row.before = std::exchange(row.key, order_.view());
      sorter.add(row);
    }
    return sorter.finish();
  }

  static std::uint64_t sortable_id(const Value& id) {
    return static_cast<std::uint64_t>(id.number) ^ std::uint64_t{1} << 63U;
  }

  static Row as_stored(Row sorted) {
    sorted.key = std::exchange(sorted.before, {});
    return sorted;
  }

  std::string_view start_order(std::string_view key, const Checked& checked, std::span<const Value> values) {
    order_.clear();
    order_.append(key);
    for (const std::size_t column : checked) append_cell(order_, canonical(column, values[column]));
    return order_.view();
  }

  /// The result is valid until the next call.
  Value canonical(std::size_t index, const Value& value) {
    const PlanColumn& column = plan_->columns[index];
    const bool stands_in = value.is_null() && !column.null_counts_as.empty();
    return comparer_.canonical(column.type(), stands_in ? decode_cell(column.null_counts_as) : value);
  }

  std::string describe_misfit(const Row& record, const Row& stored) {
    std::vector<Value> expected(plan_->columns.size());
    std::vector<Value> found(plan_->columns.size());
    decode_cells(stored.cells, found_);
    for (const std::size_t i : checked_by(record)) {
      if (encode_cell(canonical(i, wanted_[i])) == encode_cell(canonical(i, found_[i]))) continue;
      expected[i] = wanted_[i];
      found[i] = found_[i];
    }
    return fmt::format("expected {}; found {}", describe(expected), describe(found));
  }

  std::string describe(std::span<const Value> values) const {
    Bytes cells;
    return describe_row(*plan_, encode_cells(cells, values));
  }

  void carry_out(const Row& record, Row stored) {
    stored.copies = record.copies;
    if (record.kind == RowKind::Delete) {
      ++result_.counts.deletes;
      changes_.remove(&record, stored);
      return;
    }
    decode_cells(record.before, wanted_);
    decode_cells(record.cells, after_);
    decode_cells(stored.cells, found_);
    for (std::size_t i = 0; i < after_.size(); ++i) {
      if (after_[i].is_absent() || after_[i] == wanted_[i]) after_[i] = found_[i];
    }
    if (after_ == found_) {
      ++result_.counts.unchanged;
      return;
    }
    if (record.kind == RowKind::SoftDelete) {
      ++result_.counts.deletes;
      changes_.update(RowKind::SoftDelete, &record, stored, found_, after_);
    } else {
      ++result_.counts.changed;
      changes_.update(RowKind::Update, &record, stored, found_, after_);
    }
  }

  template <typename Explain>
  void refuse(const Row& record, bool is_gone, Explain explain) {
    // A row that is gone already neither has an id to lose nor refers to another.
    if (record.kind != RowKind::Delete || !is_gone) skipped_.add(record);
    conflicts_.add(record, explain);
  }

  static constexpr std::string_view kNoRow = "expected a row; found none";

  const StepContext* context_;
  const Plan* plan_;
  ValueComparer comparer_;
  OrphanFilter orphans_;
  ChangeCollector changes_;
  SpoolWriter skipped_;
  Matched result_;
  ConflictList conflicts_;
  NewRowCollector new_rows_;
  KeyIndex<KeyCounts> index_;  ///< Holds only the records' keys.

  Checked checked_;
  std::vector<Value> found_;
  std::vector<Value> wanted_;
  std::vector<Value> after_;
  Bytes order_;
};

}  // namespace

Matched match_replay(const StepContext& context, const Match& request) {
  ReplayMatcher matcher(context, request);
  for_each_pair(context, request,
                [&](const SpoolRuns& records, const SpoolRuns& stored) { matcher.match(records, stored); });
  return matcher.finish();
}

}  // namespace upsert
