#include "loader/planning/id_sources.h"

#include <fmt/format.h>

#include <array>

#include "core/base/nearest_name.h"
#include "core/base/text.h"
#include "loader/planning/column_names.h"
#include "loader/planning/column_roles.h"
#include "loader/planning/key_choice.h"
#include "loader/planning/readings.h"

namespace upsert {
namespace {

constexpr std::string_view kLookUp = "`look-up`"_msg;

/// The column that a foreign key refers to, or else the primary key. A view has neither, but shows the id under the
/// name that it has in the table behind.
std::size_t id_column(const Table& source, const Table& table, const LookUpOption& look_up) {
  const ColumnNames names(source);
  const bool may_be_view = source.primary_key.empty() && source.address.empty();
  for (const ParentColumn& parent : table.parent_columns) {
    if (loose_name(parent.column) != loose_name(look_up.column)) continue;
    const std::optional<std::size_t> found = names.find(parent.referenced);
    if (found && (parent.table_id == source.id || may_be_view)) return *found;
  }
  if (source.primary_key.size() == 1) return source.primary_key.front();
  throw setup_error("no-key"_code,
                    fmt::format("{}: table {} has no primary key of one column, so it is not known which is its id",
                                kLookUp, in_quotes(source.name)),
                    fmt::format("give column {} a foreign key that names the id", in_quotes(look_up.column)));
}

}  // namespace

IdSource plan_id_source(PlanningContext& context, const LookUpOption& look_up, const Table& table) {
  std::optional<Table> source = context.describe(look_up.table);
  if (!source)
    throw setup_error("no-table"_code, fmt::format("{}: there is no table {}", kLookUp, in_quotes(look_up.table)),
                      hint_at_nearest(look_up.table, context.table_names()));
  const std::array by{ColumnNames(*source).require(look_up.by, kLookUp)};
  const std::vector<ColumnSample> samples = follow_stored_spellings(context, *source, by, {});
  const KeyChoice key = choose_key(*source, {by.front()}, {});

  IdSource planned{*source, source->columns[by.front()], source->columns[id_column(*source, table, look_up)]};
  planned.by.equality = key.equalities.front();
  planned.by.not_null = false;  // An empty cell stays NULL.
  planned.may_look_up = key.indexed && can_look_up(planned.by, samples[by.front()]);
  require_known_equality(planned.by);
  return planned;
}

void confine_to_current_versions(PlanningContext& context, std::span<const LoadOptions> loads, Plan& plan) {
  for (PlanColumn& column : plan.columns) {
    for (const LoadOptions& load : loads) {
      if (!column.id_source || !load.history) continue;
      const std::optional<Table> table = context.describe(load.table);
      if (!table || table->id != column.id_source->table.id) continue;
      const Column& end = table->columns[ColumnNames(*table).require(load.history->to, "`history`"_msg)];
      column.id_source->end = end;
      column.id_source->open_end =
          convert_option_value(end, load, search_columns(context, *table),
                               {Cell::Kind::Bare, load.history_end.value_or("")}, "`history-end`"_msg);
    }
  }
}

}  // namespace upsert
