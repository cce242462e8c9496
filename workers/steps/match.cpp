#include "workers/steps/match.h"

#include <algorithm>
#include <cassert>

#include "core/plan/key.h"
#include "core/plan/plan.h"
#include "core/rows/look_alikes.h"
#include "workers/steps/edits.h"
#include "workers/steps/gathered_keys.h"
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
  bool is_gathered = false;  ///< The key is folded once all its records and rows are together.
};
using KeyEntry = KeyIndex<KeyNotes>::Entry;

class Matcher {
 public:
  Matcher(const StepContext& context, const Match& request)
      : context_(&context),
        plan_(&request.plan),
        traits_(&request.traits),
        policy_(context, *plan_, *traits_, result_),
        keys_(*plan_),
        dumped_keys_(plan_->keyless ? DumpedKeys::of_whole_rows(plan_->scan_spec(), *traits_)
                                    : DumpedKeys::with_rounded_doubles(plan_->scan_spec())),
        index_(context.budget.partition),
        gathered_(context, *plan_) {
    if (plan_->has_base) edits_.emplace(context, request, policy_, result_);
  }

  void match(Piece piece) {
    SpoolRuns& records = piece.records;
    const SpoolRuns& stored = piece.stored;
    if (plan_->group_size > 0 && !plan_->tests.empty()) records = without_passed_over(records);
    if (edits_) {
      piece = edits_->reduce(piece);
    } else if (traits_->has_literals) {
      records = resolve_literals(*context_, *plan_, *traits_, records, stored, policy_.bad_rows(), result_);
    }
    if (records.empty() && !plan_->rules.deletes_missing_rows() && plan_->rules.on_delete == OnDelete::Remove) {
      result_.live_rows += count_rows(stored);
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
    if (edits_) edits_->finish();
    policy_.finish();
    return result_;
  }

 private:
  SpoolReader read(const SpoolRuns& runs) const { return {context_->spool, runs}; }
  RecordReader in_file_order(const SpoolRuns& records) const { return {context_->spool, records}; }

  SpoolRuns without_passed_over(const SpoolRuns& records) const {
    SpoolWriter taken(context_->spool);
    for (RecordReader rows = in_file_order(records); const Row* record = rows.next();) {
      if (record->kind != RowKind::PassedOver) taken.add(*record);
    }
    return taken.finish();
  }

  /// Whether a record that finds no row would be inserted.
  static bool is_new_key(const Row& record) { return record.kind == RowKind::Record; }

  void match_keys(const SpoolRuns& records, const SpoolRuns& stored) {
    index_.insert_each(in_file_order(records), [&](const Row& record, KeyEntry& entry, bool is_new) {
      if (policy_.tracks_newest()) policy_.note_newest(record);
      if (!is_new && record.kind != RowKind::Placeholder) take_repeat(entry, record);
    });
    has_missing_rows_ = false;
    index_.find_each(read(stored), [&](const Row& row, KeyEntry* entry) { conclude_row(row, entry); });
    conclude_keys();
    if (!has_missing_rows_ || plan_->exact_keys) return;
    if (dumped_keys_.may_differ()) find_rounded_keys(stored);
    if (keys_.has_look_alikes() && plan_->rules.inserts()) find_look_alikes(stored);
  }

  /// An entry that `is_free`, and whose key is that of `stored` as a dump may write it; or null.
  KeyEntry* find_dumped(const Row& stored, bool (*is_free)(const KeyEntry&)) {
    for (const std::string& key : dumped_keys_.forms_of(stored)) {
      if (KeyEntry* entry = index_.find(key); entry != nullptr && is_free(*entry)) return entry;
    }
    return nullptr;
  }

  /// Finds the keys that may stand for a stored double which the file does not name. Such a key is new, or else is
  /// repeated, since a dump writes the same digits for the double and for its rounding.
  void find_rounded_keys(const SpoolRuns& stored) {
    const auto is_doubtful = [](const KeyEntry& each) { return each.paired == 0 || each.is_repeated; };
    if (std::ranges::none_of(index_.entries(), is_doubtful)) return;
    index_.find_each(read(stored), [&](const Row& row, const KeyEntry* named) {
      KeyEntry* entry = named == nullptr ? find_dumped(row, is_doubtful) : nullptr;
      if (entry == nullptr) return;
      entry->paired = 1;
      entry->is_repeated = false;
      const Row record = index_.row(*entry);
      result_.rounded_keys.add(record.record, [&] {
        return Finding{record.record, record.line, describe_key(*plan_, record.cells), describe_key(*plan_, row.cells)};
      });
    });
  }

  /// The index keeps a key's last record, and the earlier ones are gathered.
  void take_repeat(KeyEntry& entry, const Row& record) {
    if (const Row earlier = index_.row(entry); earlier.kind != RowKind::Placeholder) {
      entry.is_repeated = true;
      if (!policy_.may_repeat(earlier, record)) return;
      gather(entry, earlier);
    }
    index_.replace(entry, record);
  }

  void gather(KeyEntry& entry, const Row& row) {
    entry.is_gathered = true;
    gathered_.add(static_cast<std::uint32_t>(&entry - index_.entries().data()), row);
  }

  /// `entry` is the record that has the key of `stored`, or null.
  void conclude_row(const Row& stored, KeyEntry* entry) {
    has_missing_rows_ |= entry == nullptr;
    if (stored.kind == RowKind::Closed) {
      assert(entry == nullptr || entry->paired == 0);
      policy_.check_closed(stored);
      if (entry != nullptr && index_.row(*entry).kind != RowKind::Placeholder) gather(*entry, stored);
      return;
    }
    result_.live_rows += stored.kind == RowKind::Stored && !policy_.is_marked(stored) ? 1 : 0;
    if (entry == nullptr) {
      policy_.only_in_table(stored);
      return;
    }
    const Row record = index_.row(*entry);
    if (++entry->paired == 2 && record.kind != RowKind::Placeholder) note_multiple_match(record);
    if (entry->is_gathered) {
      gather(*entry, stored);
    } else {
      entry->verdict = std::max(entry->verdict, policy_.paired(record, stored, entry->paired == 1));
    }
  }

  void conclude_keys() {
    bool has_gathered = false;
    for (KeyEntry& entry : index_.entries()) {
      has_gathered |= entry.is_gathered;
      if (entry.is_gathered) {
        gather(entry, index_.row(entry));
      } else if (entry.paired == 0) {
        policy_.only_in_file(index_.row(entry));
      } else {
        policy_.count(entry.verdict);
      }
    }
    while (has_gathered && gathered_.next_key()) policy_.count(fold_gathered_key());
  }

  Verdict fold_gathered_key() {
    const std::vector<Row>& stored = gathered_.stored();
    if (stored.size() <= 1)
      return policy_.fold(gathered_, stored.empty() ? nullptr : stored.data(), gathered_.closed(), true);
    Bytes bytes;  // The records act on each of the rows, so they must be kept.
    std::vector<Row> records;
    for (const Row* record = nullptr; (record = gathered_.next()) != nullptr; records.emplace_back())
      append_row(bytes, *record);
    for (const char* in = bytes.data(); Row & record : records) in = read_row(in, record);
    Verdict verdict = Verdict::None;
    for (const Row& row : stored) {
      SpanStream again(records);
      verdict = std::max(verdict, policy_.fold(again, &row, gathered_.closed(), &row == stored.data()));
    }
    return verdict;
  }

  void note_multiple_match(const Row& record) {
    result_.multiple_matches.add(
        record.record, [&] { return Finding{record.record, record.line, describe_key(*plan_, record.cells)}; });
  }

  /// Pairs each new key with a stored key that looks like it and that the file does not name.
  void find_look_alikes(const SpoolRuns& stored) {
    std::vector<std::pair<std::uint32_t, KeyEntry*>> new_keys;
    for (KeyEntry& entry : index_.entries()) {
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
    index_.insert_each(in_file_order(records), [](const Row&, KeyEntry& entry, bool) { ++entry.unpaired_records; });

    for (const bool marked : {false, true}) {  // Live duplicate rows pair before soft-deleted ones.
      if (marked && !plan_->soft_delete) break;
      SpoolWriter unpaired(context_->spool);
      index_.find_each(read(stored), [&](const Row& row, KeyEntry* entry) {
        if (policy_.is_marked(row) != marked) return;
        result_.live_rows += marked || row.kind != RowKind::Stored ? 0 : 1;
        if (entry != nullptr && entry->unpaired_records > 0) {
          --entry->unpaired_records;
          ++entry->paired;
          policy_.count(policy_.paired(index_.row(*entry), row, true));
        } else {
          dumped_keys_.may_differ() ? unpaired.add(row) : policy_.only_in_table(with_copies(row, entry));
        }
      });
      pair_with_dumped_rows(unpaired.finish());
    }

    if (std::ranges::none_of(index_.entries(), [](const KeyEntry& entry) { return entry.unpaired_records > 0; }))
      return;
    index_.find_each(in_file_order(records), [&](const Row& record, KeyEntry* entry) {
      if (entry->unpaired_records == 0) return;
      --entry->unpaired_records;
      policy_.only_in_file(with_copies(record, entry));
    });
  }

  void pair_with_dumped_rows(const SpoolRuns& stored) {
    for (SpoolReader rows = read(stored); const Row* row = rows.next();) {
      KeyEntry* entry = find_dumped(*row, [](const KeyEntry& each) { return each.unpaired_records > 0; });
      if (entry == nullptr) {
        policy_.only_in_table(with_copies(*row, index_.find(row->key)));
        continue;
      }
      --entry->unpaired_records;
      result_.doubles_kept += dumped_keys_.rounded_cells();
      policy_.count(policy_.paired(index_.row(*entry), *row, true));
      ++index_.insert({.key = row->key}).first->paired;  // So that `copies` counts the row under its own key.
    }
  }

  static Row with_copies(Row row, const KeyEntry* entry) {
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
  GatheredKeys gathered_;
  std::optional<EditFinder> edits_;
  bool has_missing_rows_ = false;  ///< The current partition has a stored row that no record names.
};

}  // namespace

Matched match(const StepContext& context, const Match& request) {
  if (request.plan.rules.replays()) return match_replay(context, request);
  if (request.plan.rules.appends()) {  // The records are already inserts, in runs that are sorted into file order.
    const SpoolRuns records = all_runs(request.records);
    return {.counts = {.inserts = count_rows(records)}, .changes = {.inserts = records}};
  }
  Matcher matcher(context, request);
  for_each_piece(context, request, [&](const Piece& piece) { matcher.match(piece); });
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
  append_runs(conflicts, other.conflicts);
  append_runs(base_conflicts, other.base_conflicts);
  append_runs(skipped_changes, other.skipped_changes);
  cut_values += other.cut_values;
  cut_markers += other.cut_markers;
  late_changes += other.late_changes;
  other_ends += other.other_ends;
  reopened += other.reopened;

  unreadable_keys += other.unreadable_keys;
  trimmed += other.trimmed;
  empty_texts_kept += other.empty_texts_kept;
  doubles_kept += other.doubles_kept;
  resaved_cells += other.resaved_cells;
  inserts_null_keys |= other.inserts_null_keys;
  append_runs(without_ids, other.without_ids);
  append_runs(candidates, other.candidates);
  greatest_id = std::max(greatest_id, other.greatest_id);
  VersionOrder versions(plan);
  versions.keep_newer(other.newest_record, newest_record);
  versions.keep_newer(other.newest_delete, newest_delete);
}

}  // namespace upsert
