#include "core/plan.h"

#include <algorithm>

namespace upsert {

std::vector<std::size_t> Plan::folded_columns() const {
  std::vector<std::size_t> folded;
  for (std::size_t i = 0; i < key_size; ++i) {
    if (columns[i].column.equality == Equality::FoldedByServer) folded.push_back(i);
  }
  return folded;
}

bool Plan::needs_server() const {
  const auto only_server_knows = [](const PlanColumn& column) {
    return column.type().type == Type::Other && column.presence != Presence::Never;
  };
  const bool has_stored_forms = mode == Mode::Replay;
  return (!has_stored_forms && std::ranges::any_of(columns, only_server_knows)) || !folded_columns().empty();
}

// Behind a view there may be defaults that it does not show.
std::vector<std::size_t> Plan::sometimes_defaulted_columns() const {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].presence == Presence::Sometimes && (columns[i].column.has_default || !table.plain))
      found.push_back(i);
  }
  return found;
}

}  // namespace upsert
