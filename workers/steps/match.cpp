#include "workers/steps/match.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/plan/key.h"
#include "core/plan/plan.h"
#include "core/rows/look_alikes.h"
#include "workers/steps/key_index.h"
#include "workers/steps/lossy_dumps.h"
#include "workers/steps/match_policy.h"
#include "workers/steps/partitions.h"
#include "workers/steps/replay.h"

namespace upsert {
namespace {

/// What the match has learnt of one key of the file.
struct KeyNotes {
  std::uint64_t unpaired_records = 0;  ///< Only in a load with no key.
  std::uint32_t paired = 0;            ///< The stored rows that have the key.
  Verdict verdict = Verdict::None;
  bool is_repeated = false;
  bool is_reported_late = false;
};
using Entry = KeyIndex<KeyNotes>::Entry;

class Matcher {
 public:
  Matcher(const StepContext& context, const Plan& plan, const FileTraits& traits)
      : context_(&context),
        plan_(&plan),
        traits_(&traits),
        policy_(context, plan, traits, result_),
        keys_(plan),
        dumped_keys_(plan.keyless ? DumpedKeys::of_whole_rows(plan.scan_spec(), traits)
                                  : DumpedKeys::with_rounded_doubles(plan.scan_spec())),
        index_(context.budget.partition) {}

  void match(SpoolRuns records, const SpoolRuns& stored) {
    if (traits_->has_literals) {
      records = resolve_literals(*context_, *plan_, records, stored, policy_.bad_rows(), result_);
    }
    if (records.empty() && !plan_->rules.deletes_missing_rows() && !plan_->soft_delete) {
      result_.live_rows += plan_->history ? count_current(stored) : count_rows(stored);
      return;
    }
    index_.reset(records);
    if (plan_->keyless) {
      match_whole_rows(records, stored);
    } else {
      match_keys(records, stored);
    }
  }

  Matched finish() {
    policy_.finish();
    return result_;
  }

 private:
  SpoolReader read(const SpoolRuns& runs) const { return {context_->spool, runs}; }
  RecordReader in_file_order(const SpoolRuns& records) const { return {context_->spool, records}; }

  std::uint64_t count_current(const SpoolRuns& stored) const {
    std::uint64_t count = 0;
    for (SpoolReader rows = read(stored); const Row* row = rows.next();) count += row->kind == RowKind::Stored ? 1 : 0;
    return count;
  }

  /// Whether a record that finds no row would be inserted.
  static bool is_new_key(const Row& record) { return record.kind == RowKind::Record; }

  void match_keys(const SpoolRuns& records, const SpoolRuns& stored) {
    index_.insert_each(in_file_order(records), [&](const Row& record, Entry& entry, bool is_new) {
      if (is_new) return;
      entry.is_repeated = true;
      if (const auto winner = policy_.repeated(index_.row(entry), record)) index_.replace(entry, *winner);
    });
    has_missing_rows_ = false;
    index_.find_each(read(stored), [&](const Row& row, Entry* entry) { conclude_row(row, entry); });
    conclude_keys();
    if (!has_missing_rows_ || plan_->exact_keys) return;
    if (dumped_keys_.may_differ()) find_rounded_keys(stored);
    if (keys_.has_look_alikes() && plan_->rules.inserts()) find_look_alikes(stored);
  }

  /// An entry that `is_free`, and whose key is that of `stored` as a dump may write it; or null.
  Entry* find_dumped(const Row& stored, bool (*is_free)(const Entry&)) {
    for (const std::string& key : dumped_keys_.forms_of(stored)) {
      if (Entry* entry = index_.find(key); entry != nullptr && is_free(*entry)) return entry;
    }
    return nullptr;
  }

  /// Finds the keys that may stand for a stored double which the file does not name. Such a key is new, or else is
  /// repeated, since a dump writes the same digits for the double and for its rounding.
  void find_rounded_keys(const SpoolRuns& stored) {
    const auto is_doubtful = [](const Entry& each) { return each.paired == 0 || each.is_repeated; };
    if (std::ranges::none_of(index_.entries(), is_doubtful)) return;
    index_.find_each(read(stored), [&](const Row& row, const Entry* named) {
      Entry* entry = named == nullptr ? find_dumped(row, is_doubtful) : nullptr;
      if (entry == nullptr) return;
      entry->paired = 1;
      entry->is_repeated = false;
      const Row record = index_.row(*entry);
      result_.rounded_keys.add(record.record, [&] {
        return Finding{record.record, record.line, describe_key(*plan_, record.cells), describe_key(*plan_, row.cells)};
      });
    });
  }

  /// `entry` is the record that has the key of `stored`, or null.
  void conclude_row(const Row& stored, Entry* entry) {
    if (stored.kind == RowKind::Closed) {  // These come last, so the verdict is known.
      has_missing_rows_ |= entry == nullptr;
      if (entry != nullptr && !std::exchange(entry->is_reported_late, true))
        policy_.closed_later(index_.row(*entry), stored, entry->verdict);
      return;
    }
    result_.live_rows += stored.kind == RowKind::Stored && !policy_.is_marked(stored) ? 1 : 0;
    if (entry == nullptr) {
      has_missing_rows_ = true;
      policy_.only_in_table(stored);
      return;
    }
    const Row record = index_.row(*entry);
    if (++entry->paired == 2 && record.kind != RowKind::Placeholder) note_multiple_match(record);
    const std::uint64_t late_changes = result_.late_changes.count;
    entry->verdict = std::max(entry->verdict, policy_.paired(record, stored));
    entry->is_reported_late |= result_.late_changes.count > late_changes;
  }

  void conclude_keys() {
    for (const Entry& entry : index_.entries()) {
      if (policy_.tracks_newest()) policy_.note_newest(index_.row(entry), result_.newest_record);
      if (entry.paired == 0) {
        policy_.only_in_file(index_.row(entry));
      } else {
        policy_.count(entry.verdict);
      }
    }
  }

  void note_multiple_match(const Row& record) {
    result_.multiple_matches.add(
        record.record, [&] { return Finding{record.record, record.line, describe_key(*plan_, record.cells)}; });
  }

  /// Pairs each new key with a stored key that looks like it and that the file does not name.
  void find_look_alikes(const SpoolRuns& stored) {
    std::vector<std::pair<std::uint32_t, Entry*>> new_keys;
    for (Entry& entry : index_.entries()) {
      if (entry.paired == 0 && is_new_key(index_.row(entry))) new_keys.emplace_back(index_.row(entry).hash, &entry);
    }
    if (new_keys.empty()) return;
    std::ranges::sort(new_keys);
    for (SpoolReader rows = read(stored); const Row* row = rows.next();) {
      if (row->kind == RowKind::Closed) continue;
      for (const auto& [hash, entry] :
           std::ranges::equal_range(new_keys, row->hash, {}, [](const auto& each) { return each.first; })) {
        const Row record = index_.row(*entry);
        if (entry->paired != 0 || index_.find(row->key) != nullptr || likeness(record) != likeness(*row)) continue;
        entry->paired = 1;
        result_.look_alikes.add(record.record, [&] {
          return Finding{record.record, record.line, describe_key(*plan_, record.cells),
                         describe_key(*plan_, row->cells), differences_of(record, *row)};
        });
      }
    }
  }

  std::vector<Difference> differences_of(const Row& record, const Row& stored) const {
    std::vector<Difference> differences;
    const char* ours = record.cells.data();
    const char* theirs = stored.cells.data();
    for (const PlanColumn& column : std::span(plan_->columns).first(plan_->key_size)) {
      const Value one = take_cell(ours);
      const Value other = take_cell(theirs);
      ValueComparer comparer(plan_->timezone);
      if (key_part(comparer, column.column, one) == key_part(comparer, column.column, other)) continue;
      const Difference difference = one.is_null() || other.is_null() ? Difference::EmptyForNull
                                                                     : difference_between(to_text(one), to_text(other));
      if (std::ranges::count(differences, difference) == 0) differences.push_back(difference);
    }
    return differences;
  }

  std::string likeness(const Row& row) {
    std::vector<Value> values;
    decode_cells(row.cells, values);
    return keys_.likeness(values);
  }

  /// Pairs records with equal stored rows, one for one.
  void match_whole_rows(const SpoolRuns& records, const SpoolRuns& stored) {
    index_.insert_each(in_file_order(records), [](const Row&, Entry& entry, bool) { ++entry.unpaired_records; });

    for (const bool marked : {false, true}) {  // Live duplicate rows pair before soft-deleted ones.
      if (marked && !plan_->soft_delete) break;
      SpoolWriter unpaired(context_->spool);
      index_.find_each(read(stored), [&](const Row& row, Entry* entry) {
        if (policy_.is_marked(row) != marked) return;
        result_.live_rows += marked || row.kind != RowKind::Stored ? 0 : 1;
        if (entry != nullptr && entry->unpaired_records > 0) {
          --entry->unpaired_records;
          ++entry->paired;
          policy_.count(policy_.paired(index_.row(*entry), row));
        } else {
          dumped_keys_.may_differ() ? unpaired.add(row) : policy_.only_in_table(with_copies(row, entry));
        }
      });
      pair_with_dumped_rows(unpaired.finish());
    }

    if (std::ranges::none_of(index_.entries(), [](const Entry& entry) { return entry.unpaired_records > 0; })) return;
    index_.find_each(in_file_order(records), [&](const Row& record, Entry* entry) {
      if (entry->unpaired_records == 0) return;
      --entry->unpaired_records;
      policy_.only_in_file(with_copies(record, entry));
    });
  }

  void pair_with_dumped_rows(const SpoolRuns& stored) {
    for (SpoolReader rows = read(stored); const Row* row = rows.next();) {
      Entry* entry = find_dumped(*row, [](const Entry& each) { return each.unpaired_records > 0; });
      if (entry == nullptr) {
        policy_.only_in_table(with_copies(*row, index_.find(row->key)));
        continue;
      }
      --entry->unpaired_records;
      result_.doubles_kept += dumped_keys_.rounded_cells();
      policy_.count(policy_.paired(index_.row(*entry), *row));
      ++index_.insert({.key = row->key}).first->paired;  // So that `copies` counts the row under its own key.
    }
  }

  static Row with_copies(Row row, const Entry* entry) {
    row.copies = entry == nullptr ? 0 : entry->paired;
    return row;
  }

  const StepContext* context_;
  const Plan* plan_;
  const FileTraits* traits_;
  Matched result_;
  MatchPolicy policy_;
  KeyEncoder keys_;
  DumpedKeys dumped_keys_;
  KeyIndex<KeyNotes> index_;
  bool has_missing_rows_ = false;  ///< The current partition has a stored row that no record names.
};

}  // namespace

Matched match(const StepContext& context, const Match& request) {
  if (request.plan.rules.replays()) return match_replay(context, request);
  if (request.plan.rules.appends()) {  // The records are already inserts, in runs that are sorted into file order.
    const SpoolRuns records = all_runs(request.records);
    return {.counts = {.inserts = count_rows(records)}, .changes = {.inserts = records}};
  }
  Matcher matcher(context, request.plan, request.traits);
  for_each_pair(context, request,
                [&](const SpoolRuns& records, const SpoolRuns& stored) { matcher.match(records, stored); });
  return matcher.finish();
}

void Matched::add(const Matched& other, const Plan& plan) {
  counts += other.counts;
  unmatched += other.unmatched;
  live_rows += other.live_rows;
  changes += other.changes;
  updated_columns.resize(std::max(updated_columns.size(), other.updated_columns.size()));
  for (std::size_t i = 0; i < other.updated_columns.size(); ++i) updated_columns[i] |= other.updated_columns[i];
  append_runs(bad_rows, other.bad_rows);
  differing_repeats += other.differing_repeats;
  multiple_matches += other.multiple_matches;
  look_alikes += other.look_alikes;
  rounded_keys += other.rounded_keys;
  conflicts += other.conflicts;
  append_runs(skipped_changes, other.skipped_changes);
  cut_values += other.cut_values;
  cut_markers += other.cut_markers;
  late_changes += other.late_changes;

  unreadable_keys += other.unreadable_keys;
  trimmed += other.trimmed;
  empty_texts_kept += other.empty_texts_kept;
  doubles_kept += other.doubles_kept;
  inserts_null_keys |= other.inserts_null_keys;
  if (!plan.newer) return;
  ValueComparer comparer(plan.timezone);
  keep_greater(comparer, plan.columns[*plan.newer].type(), decode_cell(other.newest_record), newest_record);
  keep_greater(comparer, plan.columns[*plan.newer].type(), decode_cell(other.newest_delete), newest_delete);
}

}  // namespace upsert
