#include "loader/planning/planning_context.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace upsert {

Table PlanningContext::describe_existing(const std::string& name) {
  std::optional<Table> table = describe(name);
  if (!table) {
    throw setup_error("no-table"_code, fmt::format("there is no table {} in {}", in_quotes(name), report().database),
                      offer({"create"}, "check its name; a load makes it if given {}"));
  }
  return *std::move(table);
}

}  // namespace upsert
