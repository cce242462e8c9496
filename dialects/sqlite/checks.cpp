#include "dialects/sqlite/checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "dialects/common/sql.h"
#include "dialects/sqlite/foreign_keys.h"
#include "dialects/sqlite/locator.h"

namespace upsert::sqlite {
namespace {

/// Empty unless the changes have a cell for each of the columns, which is then what the table will hold.
std::vector<std::size_t> places_of(const ScanSpec& spec, const std::vector<std::string>& names) {
  std::vector<std::size_t> places;
  for (const std::string& name : names) {
    const std::optional<std::size_t> place = spec.find_column(name);
    if (!place || spec.columns[*place].generated) return {};
    places.push_back(*place);
  }
  return places;
}

}  // namespace

ForeseeableConstraints::ForeseeableConstraints(Connection& connection, const WriteSpec& spec)
    : knows_addresses_(spec.addresses_are_stable && !spec.rows.table.address.empty()) {
  const Table& table = spec.rows.table;
  if (!table.plain) return;  // A trigger may make room for a row, or add its parent.
  for (const Index& index : table.indexes) add_index(connection, spec.rows, index);
  for (const ForeignKey& key : keys_within_reach(connection, table)) {
    if (key.child == table.name && !equal_ignoring_ascii_case(key.parent, table.name))
      add_key(connection, spec.rows, key);
  }
}

void ForeseeableConstraints::add_index(Connection& connection, const ScanSpec& spec, const Index& index) {
  std::vector<std::string> names;
  names.reserve(index.columns.size());
  for (const std::size_t column : index.columns) names.push_back(spec.table.columns[column].name);
  std::vector<std::size_t> columns = places_of(spec, names);
  if (!index.unique || columns.empty() || std::ranges::count(index.equalities, Equality::Unknown) > 0) return;
  const auto qualified = [&](std::size_t i) { return spec.table.name + '.' + names[i]; };
  const auto equals = [&](std::size_t i) {
    return fmt::format("{} = ? COLLATE {}", quote_name(names[i]), collation_of(index.equalities[i]));
  };
  const std::string message = "UNIQUE constraint failed: " + join_pieces(names.size(), ", ", qualified);
  checks_.push_back(
      {{Refusal::Cause::Uniqueness, message, {}, message},
       std::move(columns),
       {connection, fmt::format("SELECT {} FROM {} WHERE {}", knows_addresses_ ? spec.table.address[0] : "0",
                                spec.table.id, join_pieces(names.size(), " AND ", equals))}});
}

// A deferred key may yet be satisfied by another load, unless the run has begun to check such keys at once.
void ForeseeableConstraints::add_key(Connection& connection, const ScanSpec& spec, const ForeignKey& key) {
  std::vector<std::size_t> columns = places_of(spec, key.columns);
  if (columns.empty() || std::ranges::count(key.referenced, "") > 0) return;
  checks_.push_back({{Refusal::Cause::Reference,
                      fmt::format("{}: {}", kForeignKeyFailed, describe_missing_parent(key)),
                      {},
                      std::string(key.may_be_deferred ? kAllForeignKeys : kForeignKeyFailed)},
                     std::move(columns),
                     {connection, missing_parent_sql(key)}});
}

bool ForeseeableConstraints::breaks(Check& check, const std::set<std::string_view>& updated) {
  const bool is_update = !before_.empty();
  const bool is_index = check.refusal.cause() == Refusal::Cause::Uniqueness;
  if (!std::ranges::all_of(check.columns, [&](std::size_t i) { return after_[i].has_content(); })) return false;
  if (is_update && std::ranges::all_of(check.columns, [&](std::size_t i) { return before_[i] == after_[i]; }))
    return false;
  if (is_update && is_index && !knows_addresses_) return false;
  for (const std::size_t column : check.columns) check.search.bind(after_[column]);
  if (!check.search.step()) return false;
  Bytes holder;
  if (is_update && is_index) append_address(holder, check.search.integer(0));
  check.search.reset();
  return holder.empty() || !updated.contains(holder.view());  // A row of the batch may give its value up in time.
}

void ForeseeableConstraints::evaluate(std::span<const Row> rows, const std::set<std::string>& names,
                                      const std::function<void(std::size_t, const Refusal&)>& refuse) {
  std::vector<Check*> named;
  for (Check& check : checks_) {
    const bool is_key = check.refusal.cause() == Refusal::Cause::Reference;
    if (names.contains(check.refusal.constraint()) || (is_key && names.contains(std::string(kAllForeignKeys))))
      named.push_back(&check);
  }
  if (named.empty()) return;
  const bool are_updates = rows.front().kind != RowKind::Insert;
  std::set<std::string_view> updated;
  for (const Row& row : are_updates ? rows : std::span<const Row>()) updated.insert(row.address);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    decode_cells(are_updates ? rows[i].before : std::string_view(), before_);
    decode_cells(rows[i].cells, after_);
    const auto broken = std::ranges::find_if(named, [&](Check* check) { return breaks(*check, updated); });
    if (broken != named.end()) refuse(i, (*broken)->refusal);
  }
}

}  // namespace upsert::sqlite
