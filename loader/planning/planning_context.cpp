#include "loader/planning/planning_context.h"

#include <fmt/format.h>

#include "core/base/nearest_name.h"
#include "core/base/text.h"

namespace upsert {

Table PlanningContext::describe_existing(const std::string& name) {
  std::optional<Table> table = describe(name);
  if (!table) {
    throw setup_error(
        "no-table"_code, fmt::format("there is no table {} in {}", in_quotes(name), report().database),
        {hint_at_nearest(name, table_names()), offer({"create"}, "if the name is right, a load makes it if given {}")});
  }
  return *std::move(table);
}

}  // namespace upsert
