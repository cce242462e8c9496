#include "workers/steps/dependencies.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/plan/key.h"

namespace upsert {
namespace {

enum class ConditionKind : std::uint8_t { ValueIsFree, ParentExists, ParentIsUnused };

bool is_set_by_table(const Column& column) { return column.generated || column.trigger_use != TriggerUse::None; }

/// Whether the hashes of a column's cells are equal exactly when the database takes its values for equal.
bool compares_like_database(const Column& column) {
  return !is_set_by_table(column) && column.type.type != Type::Other && column.equality != Equality::FoldedByServer &&
         column.equality != Equality::Unknown;
}

}  // namespace

// A version is written as two rows, of which only one has the change's cells.
Dependencies::Dependencies(const Plan& plan, std::span<const std::size_t> updated)
    : plan_(&plan),
      comparer_(plan.timezone),
      knows_uniqueness_(!plan.table.hides_defaults && !plan.history),
      knows_references_(knows_uniqueness_) {
  const Table& table = plan.table;
  std::size_t exact = 0;
  for (const Index& index : table.indexes) exact += index.unique && add_index(index, updated) ? 1 : 0;
  for (const PartialIndex& partial : table.partial_indexes) add_index(partial.index, updated);
  knows_uniqueness_ &= exact == table.unique_constraints;
  for (const Reference& reference : table.self_references) knows_references_ &= add_reference(reference);
}

// Where the load reads only some of an index's columns, those stand for all. That misses no dependency.
bool Dependencies::add_index(const Index& index, std::span<const std::size_t> updated) {
  Rule rule;
  bool is_exact = true;
  bool moves_unseen = false;
  for (std::size_t i = 0; i < index.columns.size(); ++i) {
    Column column = plan_->table.columns[index.columns[i]];
    column.equality = index.equalities[i];
    const std::optional<std::size_t> place = plan_->find_column(column.name);
    moves_unseen |= is_set_by_table(column);
    is_exact &= place && compares_like_database(column);
    if (!place) continue;
    column.type = plan_->columns[*place].type();
    rule.unique.push_back({*place, std::move(column)});
    if (std::ranges::count(updated, *place) > 0) rule.updated.push_back(*place);
  }
  if (rule.unique.size() == index.columns.size()) whole_indexes_.push_back(rule.unique);
  // Unless a foreign key holds a delete back, the values that it frees are free in time.
  if (rule.updated.empty() && !plan_->table.refers_to_itself()) return !moves_unseen;
  if (!rule.unique.empty()) rules_.push_back(std::move(rule));
  return is_exact;
}

bool Dependencies::add_reference(const Reference& reference) {
  if (reference.columns.empty()) return false;
  Rule rule;
  bool is_exact = true;
  for (std::size_t i = 0; i < reference.columns.size(); ++i) {
    const std::optional<std::size_t> parent = plan_->find_column(reference.referenced_columns[i]);
    const std::optional<std::size_t> child = plan_->find_column(reference.columns[i]);
    if (!parent || !child) return false;
    const Column& referenced = plan_->columns[*parent].column;
    Column referring = plan_->columns[*child].column;
    referring.equality = referenced.equality;
    is_exact &= compares_like_database(referenced) && compares_like_database(referring) &&
                referring.type.type == referenced.type.type;
    rule.unique.push_back({*parent, referenced});
    rule.referring.push_back({*child, std::move(referring)});
  }
  rules_.push_back(std::move(rule));
  return is_exact;
}

std::optional<std::uint64_t> Dependencies::hash_of(const Parts& parts, std::span<const Value> values) {
  if (values.empty()) return std::nullopt;
  key_.clear();
  for (const auto& [column, compared_as] : parts) {
    // A default matters only where an insert may have to precede another change.
    if (values[column].is_absent() && compared_as.has_default && plan_->table.refers_to_itself()) {
      knows_uniqueness_ = knows_references_ = false;
    }
    if (!values[column].has_content()) return std::nullopt;
    key_.append(key_part(comparer_, compared_as, values[column]));
  }
  return hash_bytes(key_.view());
}

std::vector<bool> Dependencies::find_repeats(std::span<const Row> inserts) {
  std::vector<bool> repeats(inserts.size());
  std::set<std::pair<const Parts*, std::uint64_t>> taken;
  for (std::size_t i = 0; i < inserts.size(); ++i) {
    decode_cells(inserts[i].cells, after_);
    for (const Parts& index : whole_indexes_) {
      const std::optional<std::uint64_t> value = hash_of(index, after_);
      if (value && !taken.emplace(&index, *value).second) repeats[i] = true;
    }
  }
  return repeats;
}

void Dependencies::add_links(const Row& change, std::uint32_t number, std::vector<Link>& links) {
  decode_cells(change.kind == RowKind::Insert ? std::string_view() : change.before, before_);
  decode_cells(change.kind == RowKind::Delete ? std::string_view() : change.cells, after_);
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const auto link = [&](std::optional<std::uint64_t> value, ConditionKind condition, bool needs) {
      if (!value) return;
      links.push_back({*value + static_cast<std::uint64_t>(condition), number, static_cast<std::uint16_t>(i), needs});
    };
    // The value that the change gives up and the one that it takes, if those differ.
    const auto moved = [&](const Parts& parts) {
      std::pair values(hash_of(parts, before_), hash_of(parts, after_));
      if (values.first == values.second) values = {};
      return values;
    };
    const auto [lost, gained] = moved(rules_[i].unique);
    if (rules_[i].referring.empty()) {
      link(lost, ConditionKind::ValueIsFree, false);
      link(gained, ConditionKind::ValueIsFree, true);
      continue;
    }
    const auto [old_parent, new_parent] = moved(rules_[i].referring);
    link(gained, ConditionKind::ParentExists, false);
    link(new_parent, ConditionKind::ParentExists, true);
    link(old_parent, ConditionKind::ParentIsUnused, false);
    link(lost, ConditionKind::ParentIsUnused, true);
  }
}

}  // namespace upsert
