// Selecting the stored rows of the groups that a file has, such as all the lines of the file's orders.
#include <fmt/format.h>

#include <boost/unordered/unordered_flat_set.hpp>

#include "core/base/problem.h"
#include "workers/steps/key_index.h"
#include "workers/steps/lossy_dumps.h"
#include "workers/steps/stored_rows.h"

namespace upsert {
namespace {

/// The same columns, with a group's as the key.
Selection by_groups(Selection selection) {
  ScanSpec& scan = selection.scan;
  // The spool keeps a row's folded values only inside its key, so a row that was looked up could not get its full key.
  selection.may_look_up &= scan.folded_columns().empty() && scan.has_index_on_first(selection.group_size);
  scan.key_size = selection.group_size;
  scan.partial_index_on.reset();
  selection.fan_out = {};
  return selection;
}

class GroupSelect {
 public:
  GroupSelect(const StepContext& context, Database& database, const Selection& selection, StoredRows& rows)
      : context_(&context),
        database_(&database),
        scan_(&selection.scan),
        groups_(by_groups(selection)),
        rows_(&rows),
        keys_(groups_.scan, groups_.refuses_look_alikes),
        folded_(groups_.scan.folded_columns()),
        rounded_groups_(DumpedKeys::with_rounded_doubles(groups_.scan)),
        wanted_(context.budget.partition) {}

  // If the groups do not fit in memory, they are taken in turns. A turn is a range of hashes, so that groups which look
  // alike are in the same turn.
  void run(const SpoolRuns& records) {
    constexpr std::uint64_t kBytesPerGroup = 96;
    SpoolRuns groups = list_groups(records);
    const FanOut turns{(count_bytes(groups) + kBytesPerGroup * count_rows(groups)) / context_->budget.partition + 1};
    for (std::size_t turn = 0; turn < turns.count && !groups.empty(); ++turn) select(take_turn(groups, turns, turn));
  }

 private:
  /// The group of a row that has its full key. The result is valid until the next call.
  const Row& group_of(const Row& row) {
    decode_cells(row.cells, values_);
    values_.resize(scan_->columns.size());
    decode_cells(row.key, key_values_);
    for (const std::size_t column : folded_) values_.push_back(key_values_[column]);
    keys_.assign(values_, group_);
    group_.cells = encode_cells(cells_, std::span(values_).first(groups_.scan.key_size));
    return group_;
  }

  /// Each group at least once, and mostly not more often.
  SpoolRuns list_groups(const SpoolRuns& records) {
    constexpr std::size_t kBytesPerEntry = 128;
    SpoolWriter groups(context_->spool);
    std::size_t bytes = 0;
    wanted_.reset({});
    for (SpoolReader rows(context_->spool, records); const Row* record = rows.next();) {
      const Row& group = group_of(*record);
      if (!wanted_.insert({.key = group.key}).second) continue;
      groups.add(group);
      bytes += 2 * group.key.size() + kBytesPerEntry;
      if (bytes < context_->budget.partition) continue;
      wanted_.reset({});
      bytes = 0;
    }
    return groups.finish();
  }

  SpoolRuns take_turn(const SpoolRuns& groups, FanOut turns, std::size_t turn) {
    SpoolWriter taken(context_->spool);
    wanted_.reset({});
    likenesses_.clear();
    for (SpoolReader rows(context_->spool, groups); const Row* group = rows.next();) {
      if (turns.partition_of(group->hash) != turn || !wanted_.insert({.key = group->key}).second) continue;
      likenesses_.insert(group->hash);
      taken.add(*group);
    }
    return taken.finish();
  }

  void select(const SpoolRuns& groups) {
    const std::unique_ptr<TableReader> by_group = database_->reader(groups_.scan);
    std::optional<Partitions> found;
    if (groups_.may_look_up && prefers_look_up(*by_group, count_rows(groups))) {
      database_->attempt([&] { found = look_up(*context_, *by_group, groups_, groups); });
    }
    if (!found) {
      database_->scan(*scan_, std::bind_front(&GroupSelect::offer, this));
      return;
    }
    std::vector<Value> values;
    for (SpoolReader rows(context_->spool, all_runs(*found)); const Row* row = rows.next();) {
      decode_cells(row->cells, values);
      offer(values, row->address);
    }
  }

  void offer(std::span<const Value> values, std::string_view address) {
    Row* row = rows_->make(values, address);
    if (row == nullptr) return;
    const Row& group = group_of(*row);
    if (!likenesses_.contains(group.hash)) return;
    if (wanted_.find(group.key) == nullptr) {
      if (groups_.seeks_doubles) refuse_if_rounded(group);
      row->kind = RowKind::Outside;
    }
    rows_->add(*row);
  }

  // To take the stored group for the file's might delete another group's rows, and not to might double them.
  void refuse_if_rounded(const Row& group) {
    if (std::ranges::none_of(rounded_groups_.forms_of(group),
                             [&](const std::string& key) { return wanted_.find(key) != nullptr; }))
      return;
    throw Failure(
        ErrorKind::Guard, "rounded-key"_code,
        fmt::format("the file has the stored scope {} rounded to 15 digits", describe_key(groups_.scan, group.cells)),
        "have the file written with all 17 digits of its numbers");
  }

  const StepContext* context_;
  Database* database_;
  const ScanSpec* scan_;
  Selection groups_;
  StoredRows* rows_;
  KeyEncoder keys_;
  std::vector<std::size_t> folded_;
  DumpedKeys rounded_groups_;
  KeyIndex<> wanted_;
  boost::unordered_flat_set<std::uint32_t> likenesses_;  ///< The hashes of the groups in `wanted_`.
  Row group_;
  std::vector<Value> values_;
  std::vector<Value> key_values_;
  Bytes cells_;
};

}  // namespace

void select_groups(const StepContext& context, Database& database, const Selection& selection, const SpoolRuns& records,
                   StoredRows& rows) {
  GroupSelect(context, database, selection, rows).run(records);
}

}  // namespace upsert
