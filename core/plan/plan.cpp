#include "core/plan/plan.h"

#include <algorithm>

#include "core/rows/cells.h"

namespace upsert {

std::optional<std::size_t> Plan::find_column(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &PlanColumn::name);
  return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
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
  return !key_is_indexed || table.unique_constraints > 1 || std::ranges::any_of(table.columns, is_given_out);
}

std::vector<std::size_t> Plan::folded_columns() const {
  std::vector<std::size_t> folded;
  for (std::size_t i = 0; i < key_size; ++i) {
    if (columns[i].column.equality == Equality::FoldedByServer) folded.push_back(i);
  }
  return folded;
}

bool Plan::has_index_on_first(std::size_t width) const {
  return std::ranges::any_of(table.indexes, [&](const Index& index) {
    std::size_t found = 0;
    for (std::size_t i = 0; i < index.columns.size() && found < width; ++i) {
      const std::optional<std::size_t> place = find_column(table.columns[index.columns[i]].name);
      if (!place || (*place >= width && !columns[*place].scoped)) return false;
      if (index.equalities[i] != columns[*place].column.equality) return false;
      found += *place < width ? 1 : 0;
    }
    return found == width;
  });
}

bool Plan::is_mark(ValueComparer& comparer, const Value& value) const {
  const PlanColumn& column = columns[soft_delete.value().column];
  return value.has_content() && value != Value::text("") &&
         !comparer.same(column.type(), value, decode_cell(column.constant));
}

bool Plan::key_may_be_dumped_rounded() const {
  for (std::size_t i = 0; i < key_size; ++i) {
    if (may_be_dumped_rounded(i)) return true;
  }
  return false;
}

bool Plan::needs_server() const {
  const auto only_server_knows = [](const PlanColumn& column) {
    return column.id_source || (column.type().type == Type::Other && column.is_filled);
  };
  const bool has_stored_forms = rules.replays();
  return (!has_stored_forms && std::ranges::any_of(columns, only_server_knows)) || !folded_columns().empty();
}

// The table behind a view may have defaults that the view does not show.
std::vector<std::size_t> Plan::sometimes_defaulted_columns(const Presences& presence) const {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (presence[i] == Presence::Sometimes && (columns[i].column.has_default || !table.plain)) {
      found.push_back(i);
    }
  }
  return found;
}

}  // namespace upsert
