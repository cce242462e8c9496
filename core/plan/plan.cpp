#include "core/plan/plan.h"

#include <algorithm>

#include "core/rows/cells.h"

namespace upsert {

std::optional<std::size_t> Plan::find_column(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &PlanColumn::name);
  return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

std::optional<std::size_t> Plan::find_generated_id() const {
  if (keyless || multiple_matches || history) return std::nullopt;
  for (std::size_t i = 0; i < key_size; ++i) {
    const PlanColumn& each = columns[i];
    const bool is_generated = each.column.is_id ? each.type().type == Type::Integer
                                                : each.type().type == Type::Uuid && each.column.has_default;
    if (is_generated && each.constant.empty() && !each.confines() && !each.id_source && i >= group_size) return i;
  }
  return std::nullopt;
}

Value Plan::generated_id_in(std::string_view cells) const {
  const char* next = cells.data();
  for (std::size_t i = 0; i < generated_id.value().column; ++i) take_cell(next);
  return take_cell(next);
}

// A unique column with a default, such as a random UUID, names one version, just as a serial does.
bool Plan::copies_to_versions(const Column& column) const {
  const auto is_its_own = [&](const Index& index) {
    return index.unique && index.columns.size() == 1 && table.columns[index.columns.front()].name == column.name;
  };
  return !column.is_id && !column.generated && !(column.has_default && std::ranges::any_of(table.indexes, is_its_own));
}

Presences Plan::planned_presence() const {
  Presences presence(columns.size());
  std::ranges::transform(columns, presence.begin(),
                         [](const PlanColumn& each) { return each.is_filled ? Presence::Always : Presence::Never; });
  return presence;
}

// The order of inserts decides which ids the table assigns, and which of two rows a second unique index refuses.
bool Plan::inserts_in_file_order(const Presences& presence) const {
  const auto is_given_out = [&](const Column& id) {
    if (!id.is_id) return false;
    const std::optional<std::size_t> planned = find_column(id.name);
    return !planned || presence[*planned] != Presence::Always;
  };
  return !key_is_indexed || leaves_ids_to_table(presence) || table.unique_constraints > 1 ||
         std::ranges::any_of(table.columns, is_given_out);
}

ScanSpec Plan::scan_spec() const {
  ScanSpec spec{.table = table, .key_size = key_size, .timezone = timezone};
  for (const PlanColumn& each : columns) {
    if (each.confines())
      spec.predicates.push_back({spec.columns.size(), each.scoped ? each.constant : "", each.bounds});
    spec.columns.push_back(each.column);
  }
  if (key_index_is_partial) spec.partial_index_on = history.value().to;
  return spec;
}

WriteSpec Plan::write_spec(const Presences& presence) const {
  const KeyKind key = key_names_one_row() ? KeyKind::OneRow : KeyKind::Shared;
  return {scan_spec(), presence, keyless ? KeyKind::WholeRow : key, addresses_are_stable,
          inserts_in_file_order(presence)};
}

std::vector<std::size_t> Plan::digested_columns() const {
  std::vector<std::size_t> digested;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (i < key_size || columns[i].role.compared) digested.push_back(i);
  }
  return digested;
}

bool Plan::is_mark(ValueComparer& comparer, const Value& value) const {
  const PlanColumn& column = columns[soft_delete.value().column];
  return value.has_content() && value != Value::text("") &&
         !comparer.same(column.type(), value, decode_cell(column.constant));
}

bool Plan::needs_server() const {
  const auto only_server_knows = [](const PlanColumn& column) {
    return column.id_source || (column.type().type == Type::Other && column.is_filled);
  };
  const bool has_stored_forms = rules.replays();
  return (!has_stored_forms && std::ranges::any_of(columns, only_server_knows)) ||
         !scan_spec().folded_columns().empty();
}

}  // namespace upsert
