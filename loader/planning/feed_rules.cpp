#include "loader/planning/feed_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/rows/cells.h"
#include "loader/planning/column_names.h"

namespace upsert {
namespace {

void plan_restarts(PlanningContext& context, Plan& plan) {
  ScanSpec defaulted{plan.table};
  for (PlanColumn& each : std::span(plan.columns).subspan(plan.key_size)) {
    if (!each.is_filled || !each.constant.empty()) continue;
    if (each.column.has_default) {
      defaulted.columns.push_back(each.column);
    } else {
      each.restarts_from = encode_cell(Value::null());
    }
  }
  if (defaulted.columns.empty()) return;
  for (std::size_t i = 0; const std::string& cell : context.sample({defaulted, SampleKind::Default})) {
    plan.columns[plan.find_column(defaulted.columns[i++].name).value()].restarts_from = cell;
  }
}

/// A row that is outside the scope's bounds would not be seen by the next load.
bool marker_makes_a_row(const Plan& plan) {
  return std::ranges::all_of(plan.table.columns, [&](const Column& column) {
    if (const std::optional<std::size_t> place = plan.find_column(column.name)) {
      const PlanColumn& planned = plan.columns[*place];
      if (!planned.bounds.empty()) return false;
      if (*place < plan.key_size || plan.is_version_column(*place) || !planned.constant.empty()) return true;
      if (planned.absent_is_null) return !column.not_null;
    }
    return !column.not_null || column.has_default || column.generated;
  });
}

void plan_unchanged(const LoadOptions& options, Plan& plan) {
  constexpr std::string_view kFlag = "`unchanged`"_msg;
  if (plan.keyless) throw setup_error("missing-option"_code, fmt::format("{} needs a `key`"_msg, kFlag));
  const std::size_t key_size = plan.key_size;
  for (const auto& [name, text] : options.unchanged) {
    const std::string column =
        name.empty() ? "" : plan.table.columns[ColumnNames(plan.table).require(name, kFlag)].name;
    if (plan.find_column(column).value_or(key_size) < key_size) {
      throw setup_error("conflicting-options"_code,
                        fmt::format("{}: column {} is part of the key", kFlag, in_quotes(column)));
    }
    for (PlanColumn& each : std::span(plan.columns).subspan(key_size)) {
      if (name.empty() || each.name() == column) each.unchanged.push_back(text);
    }
  }
}

/// A text column may spell its truth as `Y` and `N`.
void spell_current(PlanningContext& context, Plan& plan) {
  Versioning& history = plan.history.value();
  PlanColumn& current = plan.columns[history.current.value()];
  if (current.type().type != Type::Text) return;
  const std::string cells = context.sample({{plan.table, {current.column}}}).front();
  const std::optional<BooleanForm> form = cells.empty() ? std::nullopt : BooleanForm::read(decode_cell(cells));
  if (!form || form->yes.empty()) return;
  current.constant = encode_cell(form->spell(true));
  history.not_current = encode_cell(form->spell(false));
}

}  // namespace

void plan_feed(PlanningContext& context, const LoadOptions& options, Plan& plan) {
  const Rules& rules = plan.rules;
  const ColumnNames names(plan.table);
  for (const auto& [name, type] : options.types) {
    const std::optional<std::size_t> column = names.find(name);
    const auto place = column ? plan.find_column(plan.table.columns[*column].name) : std::nullopt;
    if (place) plan.columns[*place].has_stated_type = true;
  }
  if (rules.writes_versions() || (rules.markers == Markers::ByCondition && rules.on_delete == OnDelete::Remove)) {
    plan_restarts(context, plan);
  }
  plan.keeps_early_markers = rules.on_delete != OnDelete::Remove && !plan.newer.empty() && rules.has_markers() &&
                             rules.inserts() && marker_makes_a_row(plan);
  if (!options.unchanged.empty()) plan_unchanged(options, plan);
  if (plan.history && plan.history->current) spell_current(context, plan);
}

}  // namespace upsert
