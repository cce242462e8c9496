#include "loader/run/replay_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/rows/row.h"
#include "core/values/conversion.h"
#include "loader/planning/column_names.h"
#include "loader/planning/key_choice.h"
#include "loader/planning/readings.h"

namespace upsert {
namespace {

constexpr std::string_view kNamer = "the changes file";

std::vector<std::size_t> columns_named(const ColumnNames& names, const std::vector<std::string>& wanted) {
  std::vector<std::size_t> columns(wanted.size());
  std::ranges::transform(wanted, columns.begin(), [&](const std::string& name) { return names.require(name, kNamer); });
  return columns;
}

/// If no key identifies a single row, the columns that every change names serve as the key.
KeyChoice replay_key(const Table& table, const ColumnNames& names, const Section& section) {
  std::vector<std::size_t> key = columns_named(names, section.key);
  if (section.identity == Identity::Key) {
    std::vector<std::size_t> scoped;
    scoped.reserve(section.scope.size());
    for (const auto& [name, value] : section.scope) scoped.push_back(names.require(name, kNamer));
    return choose_key(table, std::move(key), scoped);
  }
  if (section.identity != Identity::Values) {
    std::ranges::copy(columns_named(names, section.always), std::back_inserter(key));
  }
  return {.columns = key, .equalities = std::vector(key.size(), Equality::Exact)};
}

std::string scope_constant(const Column& column, const std::optional<std::string>& text) {
  // The scope value is recorded in its stored form, which may be a number in a column of dates.
  if (!column.type.stores.times && text && column.type.holds_dates()) {
    return encode_cell(number_spelt_exactly(*text).value_or(Value::text(*text)));
  }
  Converter converter(column, {});
  Value value;
  if (converter.convert({text ? Cell::Kind::Quoted : Cell::Kind::Null, text ? *text : std::string_view()}, value)) {
    return encode_cell(value);
  }
  throw Failure(ErrorKind::BadFile,
                fmt::format("the scope of column {}: {}", in_quotes(column.name), converter.problem().message));
}

/// Confines `plan` to the section's scope, and tells it of the section's history.
void plan_scope(Plan& plan, const ColumnNames& names, const Section& section) {
  const auto place_of = [&](const std::string& name) {
    const std::optional<std::size_t> place = plan.find_column(plan.table.columns[names.require(name, kNamer)].name);
    if (!place)
      throw Failure(ErrorKind::BadFile, fmt::format("the changes file does not list column {}", in_quotes(name)));
    return *place;
  };
  for (const auto& [name, value] : section.scope) {
    PlanColumn& column = plan.columns[place_of(name)];
    column.scoped = true;
    column.constant = scope_constant(column.column, value);
  }
  if (const std::optional<SectionHistory>& history = section.history) {
    plan.history = {place_of(history->from), place_of(history->to)};
    PlanColumn& end = plan.columns[plan.history->to];
    end.constant = scope_constant(end.column, history->end);
    return;  // All of a key's versions count, within the bounds or not.
  }
  for (const auto& [name, comparison, value] : section.bounds) {
    PlanColumn& column = plan.columns[place_of(name)];
    Column unrounded = column.column;
    unrounded.type.precision.reset();
    column.bounds.push_back(
        {comparison, scope_constant(unrounded, value.empty() ? std::nullopt : std::optional(value))});
  }
}

/// With `all_columns`, the plan also has the columns that the section does not name.
Plan plan_section(const Table& table, const Section& section, bool all_columns) {
  const ColumnNames names(table);
  const KeyChoice key = replay_key(table, names, section);
  Plan plan{.table = table,
            .key_size = key.columns.size(),
            .conditions = section.conditions,
            .rules = {Pairing::ByExpectedRow},
            .keyless = section.identity != Identity::Key,
            .multiple_matches = !key.unique,
            .exact_keys = true,
            .timezone = section.timezone,
            .may_look_up = key.indexed,
            .key_is_indexed = key.indexed,
            .addresses_are_stable = table.plain};

  std::vector<std::size_t> columns = key.columns;
  const auto add = [&](std::size_t column) {
    if (std::ranges::find(columns, column) == columns.end()) columns.push_back(column);
  };
  std::ranges::for_each(columns_named(names, section.columns), add);
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    // An id column shows which of several equal rows is the newest.
    if (column.readable && ((plan.keyless && column.is_id) || (all_columns && !column.generated))) add(i);
  }

  for (const std::size_t index : columns) {
    const std::size_t place = plan.columns.size();
    PlanColumn& column = plan.columns.emplace_back(PlanColumn{table.columns[index]});
    if (place < plan.key_size) column.column.equality = key.equalities[place];
    column.role.compared = column.role.updated = place >= plan.key_size || plan.keyless;
    if (place < plan.key_size && column.type().type == Type::Untyped) plan.may_look_up = false;
  }
  plan_scope(plan, names, section);
  if (plan.columns.empty()) throw Failure(ErrorKind::BadFile, "the changes file names no columns");
  return plan;
}

/// Works out what an inserted row holds, until someone edits it, in each column that its line leaves out.
void expect_defaults(Transaction& transaction, const ChangesHeader& header, const Section& section,
                     ReplayPlan& replay) {
  Plan& plan = replay.plan;
  const ColumnNames names(plan.table);
  const std::vector<std::size_t> listed = columns_named(names, section.columns);
  for (PlanColumn& planned : plan.columns) {
    const Column& column = planned.column;
    std::string& expected = replay.unrecorded.emplace_back();
    if (replay.unrecorded.size() <= plan.key_size || column.generated) continue;
    if (column.has_default) {
      expected = transaction.ask(Sample{{.table = plan.table, .columns = {{column}}}, SampleKind::Default}).front();
    }
    // Version 1 lists neither a column that was added since, nor one that the load left to the table.
    const bool is_listed = std::ranges::count(listed, names.find(column.name)) > 0;
    const bool may_be_anything =
        plan.table.hides_defaults || column.trigger_use != TriggerUse::None || (column.has_default && expected.empty());
    if (!is_listed) planned.null_counts_as = expected;
    if (may_be_anything && (is_listed || header.version == 1 || column.trigger_use == TriggerUse::Renews)) {
      expected.clear();
    } else if (expected.empty()) {
      expected = encode_cell(Value::null());
    }
  }
}

}  // namespace

ReplayPlan plan_replay(Transaction& transaction, Table table, const ChangesHeader& header, const Section& section,
                       Direction direction) {
  const ColumnNames names(table);
  std::vector<std::size_t> searched = columns_named(names, section.key);
  for (const auto& [name, value] : section.scope) searched.push_back(names.require(name, kNamer));
  for (const Condition& bound : section.bounds) searched.push_back(names.require(bound.column, kNamer));
  if (section.history)
    std::ranges::copy(columns_named(names, {section.history->from, section.history->to}), std::back_inserter(searched));
  follow_stored_spellings(transaction, table, searched, {});

  ReplayPlan replay{plan_section(table, section, direction == Direction::Undo)};
  // An append may be applied beside any number of equal rows, as in a log.
  replay.plan.counts_equal_rows =
      !section.history && (section.identity != Identity::None || (section.is_counted && direction == Direction::Undo));
  if (direction == Direction::Apply) return replay;
  expect_defaults(transaction, header, section, replay);
  for (std::size_t i = replay.plan.key_size; i < replay.plan.columns.size(); ++i) {
    const Column& column = replay.plan.columns[i].column;
    if (column.trigger_use == TriggerUse::Renews || std::ranges::count(section.unsure, column.name) > 0) {
      replay.unchecked.push_back(i);
    }
  }
  return replay;
}

Lock lock_for_replay(const Table& table, const Section& section) {
  if (!section.made.definition.columns.empty()) return Lock::AgainstWriters;
  return lock_for(replay_key(table, ColumnNames(table), section));
}

}  // namespace upsert
