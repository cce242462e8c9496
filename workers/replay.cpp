#include "workers/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/key_order.h"
#include "core/meaning.h"
#include "core/row_text.h"
#include "core/text.h"
#include "workers/change_writer.h"
#include "workers/key_index.h"
#include "workers/partition_pairs.h"

namespace upsert {
namespace {

class ReplayMatcher {
 public:
  ReplayMatcher(const Workbench& bench, const Plan& plan)
      : bench_(&bench), plan_(&plan), meaning_(plan.timezone), changes_(bench, plan), index_(bench.budget.partition) {}

  void match(const Runs& records, const Runs& stored) {
    result_.live_rows += count_rows(stored);
    if (records.empty()) return;
    take_in(records);
    if (plan_->keyless) {
      for (MergeReader rows(bench_->spool, youngest_first(stored)); const Row* row = rows.next();) {
        offer({.hash = row->hash, .key = row->before, .address = row->address, .cells = row->cells});
      }
    } else {
      for (RunReader rows(bench_->spool, stored); const Row* row = rows.next();) offer(*row);
    }
    for (const Link& link : links_) {
      if (!link.done) settle(link);
    }
  }

  Matched finish() {
    result_.changes = changes_.finish();
    result_.updated_columns = changes_.updated_columns();
    return result_;
  }

 private:
  /// A record. Those of one key that still seek a row form a chain, whose first link is the tally of the key's entry.
  struct Link {
    std::size_t offset = 0;
    std::size_t next = 0;    ///< A link's index plus one, or 0.
    std::size_t misfit = 0;  ///< An index into `misfits_` plus one, or 0.
    bool done = false;
  };

  Row record_of(const Link& link) const { return row_at(records_.view().data() + link.offset); }

  void take_in(const Runs& records) {
    index_.reset(records);
    records_.clear();
    links_.clear();
    misfits_.clear();
    for (RunReader rows(bench_->spool, records); const Row* record = rows.next();) {
      KeyIndex::Entry& entry = *index_.insert({.key = record->key}).first;
      links_.push_back({records_.size(), entry.tally});
      if (!record->before.empty()) entry.tally = links_.size();
      append_row(records_, *record);
    }
  }

  /// Of rows that look equal, the one that a load added is the one with the greatest id, or else the last.
  /// Each row's own key moves to `before`.
  Runs youngest_first(const Runs& stored) {
    const auto id = std::ranges::find_if(plan_->columns, [](const PlanColumn& column) { return column.column.is_id; });
    Sorter sorter(bench_->spool, bench_->budget.sorter);
    Bytes age;
    std::uint64_t position = 0;
    for (RunReader rows(bench_->spool, stored); const Row* row = rows.next();) {
      if (index_.find(row->key) == nullptr) continue;
      decode_cells(row->cells, found_);
      age.clear();
      if (id != plan_->columns.end()) {
        append_order(age, Value::integer(~found_[static_cast<std::size_t>(id - plan_->columns.begin())].number));
      }
      age.append_big_endian(~++position);
      sorter.add(
          {.hash = row->hash, .key = age.view(), .address = row->address, .cells = row->cells, .before = row->key});
    }
    return sorter.finish();
  }

  /// Gives `stored` to the first record of its key that expects it.
  void offer(const Row& stored) {
    KeyIndex::Entry* entry = index_.find(stored.key);
    if (entry == nullptr) return;
    ++entry->paired;
    decode_cells(stored.cells, found_);
    Link* previous = nullptr;
    for (std::size_t next = entry->tally; next != 0; next = previous->next) {
      Link& link = links_[next - 1];
      const Row record = record_of(link);
      if (fits(record, link)) {
        link.done = true;
        (previous != nullptr ? previous->next : entry->tally) = link.next;
        carry_out(record, stored);
        return;
      }
      previous = &link;
    }
  }

  bool fits(const Row& record, Link& link) {
    decode_cells(record.before, wanted_);
    const auto differs = [&](std::size_t i) {
      return !wanted_[i].is_absent() && !meaning_.same(plan_->columns[i].type(), wanted_[i], found_[i]);
    };
    std::size_t column = plan_->key_size;
    while (column < wanted_.size() && !differs(column)) ++column;
    if (column == wanted_.size()) return true;
    if (link.misfit != 0) return false;
    std::vector<Value> expected(found_.size());
    std::vector<Value> found(found_.size());
    for (; column < found.size(); ++column) {
      if (differs(column)) std::tie(expected[column], found[column]) = std::tie(wanted_[column], found_[column]);
    }
    misfits_.push_back(fmt::format("expected {}; found {}", describe(expected), describe(found)));
    link.misfit = misfits_.size();
    return false;
  }

  std::string describe(std::span<const Value> values) const {
    Bytes cells;
    return describe_row(*plan_, encode_cells(cells, values));
  }

  void carry_out(const Row& record, const Row& stored) {
    const bool is_update = record.address != kReplayedDelete && record.address != kReplayedSoftDelete;
    ++(is_update ? result_.counts.changed : result_.counts.deletes);
    if (record.address == kReplayedDelete) {
      changes_.remove(stored);
      return;
    }
    decode_cells(record.cells, after_);
    for (std::size_t i = 0; i < after_.size(); ++i) {
      if (after_[i].is_absent() || after_[i] == wanted_[i]) after_[i] = found_[i];
    }
    changes_.update(is_update ? record : Row{}, stored, found_, after_);
  }

  /// A record that has no row is an insert, or else a conflict.
  void settle(const Link& link) {
    const Row record = record_of(link);
    const bool inserts = record.before.empty();
    const std::uint64_t rows = index_.find(record.key)->paired;
    result_.unmatched += rows == 0 ? 1 : 0;
    if (inserts && (record.copies == kAnyCopies || record.copies == rows)) {
      ++result_.counts.inserts;
      changes_.insert(record);
      return;
    }
    ++result_.counts.skipped;
    result_.conflicts.add(record.record, [&] {
      std::string what = link.misfit != 0 ? misfits_[link.misfit - 1] : "expected a row; found none";
      if (inserts) what = fmt::format("expected {}; found {}", counted(record.copies, "such row"), rows);
      return Finding{record.record, record.line, describe_key(*plan_, inserts ? record.cells : record.before), what};
    });
  }

  const Workbench* bench_;
  const Plan* plan_;
  Meaning meaning_;
  ChangeWriter changes_;
  Matched result_;

  KeyIndex index_;
  Bytes records_;
  std::vector<Link> links_;
  std::vector<std::string> misfits_;
  std::vector<Value> found_;
  std::vector<Value> wanted_;
  std::vector<Value> after_;
};

}  // namespace

Matched match_replay(const Workbench& bench, const Match& request) {
  ReplayMatcher matcher(bench, request.plan);
  for_each_pair(bench, request, [&](const Runs& records, const Runs& stored) { matcher.match(records, stored); });
  return matcher.finish();
}

}  // namespace upsert
