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
Plan plan_groups(const Plan& plan) {
  Plan groups = plan;
  groups.key_size = plan.group_size;
  groups.keyless = false;
  groups.exact_keys = plan.exact_keys || plan.keyless;
  groups.key_index_is_partial = false;
  groups.fan_out = {};
  // The spool keeps a row's folded values only inside its key, so a row that was looked up could not get its full key.
  groups.may_look_up = plan.may_look_up && plan.folded_columns().empty() && plan.has_index_on_first(plan.group_size);
  return groups;
}

class GroupSelect {
 public:
  GroupSelect(const StepContext& context, Database& database, const Plan& plan, StoredRows& rows)
      : context_(&context),
        database_(&database),
        plan_(&plan),
        groups_(plan_groups(plan)),
        rows_(&rows),
        keys_(groups_),
        dumped_groups_(groups_, rounding_),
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
    values_.resize(plan_->columns.size());
    decode_cells(row.key, key_values_);
    for (const std::size_t column : groups_.folded_columns()) values_.push_back(key_values_[column]);
    keys_.assign(values_, group_);
    group_.cells = encode_cells(cells_, std::span(values_).first(groups_.key_size));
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
    const std::unique_ptr<TableReader> by_group = database_->reader(groups_);
    std::optional<Partitions> found;
    if (prefers_look_up(*by_group, groups_, count_rows(groups))) {
      database_->attempt([&] { found = look_up(*context_, *by_group, groups_, groups); });
    }
    if (!found) {
      database_->reader(*plan_)->scan(std::bind_front(&GroupSelect::offer, this));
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
      if (rounds_to_wanted_group(group)) {
        refuse_unless_exact(group);
        return;
      }
      row->kind = RowKind::Outside;
    }
    rows_->add(*row);
  }

  bool rounds_to_wanted_group(const Row& group) {
    const auto any = [](const KeyIndex::Entry&) { return true; };
    return dumped_groups_.may_differ() && dumped_groups_.find(group, wanted_, any) != nullptr;
  }

  // To take the stored group for the file's might delete another group's rows, and not to might double them.
  void refuse_unless_exact(const Row& group) const {
    if (plan_->exact_keys) return;
    throw Failure(
        ErrorKind::Guard, "look-alike-key"_code,
        fmt::format("the file has the stored scope {} rounded to 15 digits", describe_key(groups_, group.cells)),
        {"if it is the same value, write all its digits",
         upsert::offer({"exact-keys"}, "if it really is another, give {}")});
  }

  const StepContext* context_;
  Database* database_;
  const Plan* plan_;
  Plan groups_;
  StoredRows* rows_;
  KeyEncoder keys_;
  FileTraits rounding_{.may_round_reals = true};
  DumpedKeys dumped_groups_;
  KeyIndex wanted_;
  boost::unordered_flat_set<std::uint32_t> likenesses_;  ///< The hashes of the groups in `wanted_`.
  Row group_;
  std::vector<Value> values_;
  std::vector<Value> key_values_;
  Bytes cells_;
};

}  // namespace

void select_groups(const StepContext& context, Database& database, const Plan& plan, const SpoolRuns& records,
                   StoredRows& rows) {
  GroupSelect(context, database, plan, rows).run(records);
}

}  // namespace upsert
