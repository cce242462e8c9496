#include "loader/run/replay_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/rows/row.h"
#include "core/values/conversion.h"
#include "loader/planning/column_names.h"
#include "loader/planning/column_roles.h"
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
  throw Failure(ErrorKind::BadFile, "bad-changes-file"_code,
                fmt::format("the scope of column {}: {}", in_quotes(column.name), converter.problem().message));
}

std::size_t place_in(const Plan& plan, const ColumnNames& names, const std::string& name) {
  if (const auto place = plan.find_column(plan.table.columns[names.require(name, kNamer)].name)) return *place;
  throw Failure(ErrorKind::BadFile, "bad-changes-file"_code,
                fmt::format("the changes file does not list column {}", in_quotes(name)));
}

/// Confines `plan` to the section's scope, and tells it of the section's history.
void plan_scope(Plan& plan, const ColumnNames& names, const Section& section) {
  const auto place_of = [&](const std::string& name) { return place_in(plan, names, name); };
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
  for (const SectionLookUp& look_up : section.look_ups) {
    plan.columns[place_in(plan, names, look_up.column)].id_source =
        IdSource{.table = {.name = look_up.table}, .id = {.name = look_up.id}};
  }
  if (section.new_ids) {
    plan.generated_id = {place_in(plan, names, section.new_ids->column), section.new_ids->above};
    plan.may_look_up = false;
  }
  if (plan.columns.empty())
    throw Failure(ErrorKind::BadFile, "bad-changes-file"_code, "the changes file names no columns");
  return plan;
}

/// What an inserted row holds, until someone edits it, in a column that its line leaves out: see RecordedColumn.
/// `is_listed` is false for a column that was added since the load.
std::string unrecorded_value(const Table& table, const Column& column, const std::string& constant_default,
                             bool is_listed) {
  const bool may_be_anything = table.hides_defaults || column.trigger_use != TriggerUse::None ||
                               (column.has_default && constant_default.empty());
  if (!may_be_anything || !is_listed) return constant_default.empty() ? encode_cell(Value::null()) : constant_default;
  const auto is_this_column = [&](std::size_t index) { return table.columns[index].name == column.name; };
  const bool is_generated_id = column.is_id || std::ranges::any_of(table.primary_key, is_this_column);
  return is_generated_id ? encode_cell({}) : std::string();
}

/// Works out how far the section's lines can be trusted in each column outside the key.
void judge_columns(Transaction& transaction, const ChangesHeader& header, const Section& section, ReplayPlan& replay) {
  Plan& plan = replay.plan;
  const ColumnNames names(plan.table);
  const std::vector<std::size_t> listed = columns_named(names, section.columns);
  for (std::size_t i = plan.key_size; i < plan.columns.size(); ++i) {
    const Column& column = plan.columns[i].column;
    RecordedColumn& recorded = replay.columns[i];
    recorded.unrecorded = encode_cell({});
    if (column.generated) continue;
    std::string constant;
    if (column.has_default)
      constant = transaction.ask(Sample{{.table = plan.table, .columns = {column}}, SampleKind::Default}).front();
    const bool is_listed = std::ranges::count(listed, names.find(column.name)) > 0;
    const bool is_renewed = column.trigger_use == TriggerUse::Renews;
    if (!is_listed) plan.columns[i].null_counts_as = constant;
    // Version 1 lists neither a column that was added since, nor one that the load left to the table, and its loads did
    // not read their rows back.
    const std::string unrecorded = unrecorded_value(plan.table, column, constant, is_listed || header.version == 1);
    if (!unrecorded.empty() || header.is_preview || header.version > 1) recorded.unrecorded = unrecorded;
    recorded.doubts_updates =
        is_renewed || (column.trigger_use == TriggerUse::Fills && std::ranges::count(section.unsure, column.name) > 0);
    recorded.doubts_inserts = recorded.doubts_updates && header.is_preview;
    // The undo of a later load renews such a column too.
    recorded.is_overlooked = is_renewed && !(header.is_preview && is_listed);
  }
}

/// Notes the preview's times. An apply spells its own as the load would.
void plan_times(Transaction& transaction, const Section& section, Direction direction, ReplayPlan& replay) {
  Table table = replay.plan.table;
  const ColumnNames names(replay.plan.table);
  for (const SectionTime& time : section.times) {
    const std::size_t place = place_in(replay.plan, names, time.column);
    replay.columns[place].previewed_time = time;
    if (direction == Direction::Undo) continue;
    const std::array index{names.require(time.column, kNamer)};
    Column& column = table.columns[index.front()];
    if (time.type != Type::Text) read_as(column, time.type);
    follow_stored_spellings(transaction, table, index, {});
    PlanColumn& planned = replay.plan.columns[place];
    planned.gets_run_time = true;
    planned.role.updated = time.is_updated;
    planned.constant = run_time_for(column, column.type, instant_of(transaction.report().locked),
                                    {.timezone = section.timezone}, search_columns(transaction, table), kNamer);
  }
}

void overlook(const std::vector<std::string>& wanted, ReplayPlan& replay) {
  const ColumnNames names(replay.plan.table);
  for (const std::string& name : wanted) {
    const std::optional<std::size_t> column = names.find(name);
    const auto place = column ? replay.plan.find_column(replay.plan.table.columns[*column].name) : std::nullopt;
    if (!place) continue;
    if (*place < replay.plan.key_size) {
      throw setup_error("conflicting-options"_code,
                        fmt::format("`no-compare`: the undo finds its rows by column {}"_msg, in_quotes(name)));
    }
    replay.columns[*place].is_overlooked = true;
  }
}

}  // namespace

ReplayPlan plan_replay(Transaction& transaction, Table table, const ChangesHeader& header, const Section& section,
                       const Replay& replay) {
  const ColumnNames names(table);
  std::vector<std::size_t> searched = columns_named(names, section.key);
  for (const auto& [name, value] : section.scope) searched.push_back(names.require(name, kNamer));
  for (const Condition& bound : section.bounds) searched.push_back(names.require(bound.column, kNamer));
  if (section.history)
    std::ranges::copy(columns_named(names, {section.history->from, section.history->to}), std::back_inserter(searched));
  follow_stored_spellings(transaction, table, searched, {});

  const bool undoes = replay.direction == Direction::Undo;
  ReplayPlan planned{plan_section(table, section, undoes || replay.run.records_changes())};
  planned.columns.resize(planned.plan.columns.size());
  // An append may be applied beside any number of equal rows, as in a log.
  planned.plan.counts_equal_rows =
      !section.history && (section.identity != Identity::None || (section.is_counted && undoes));
  judge_columns(transaction, header, section, planned);
  plan_times(transaction, section, replay.direction, planned);
  overlook(replay.not_compared, planned);
  return planned;
}

Plan plan_as_load(Plan replay, const Section& section) {
  replay.rules = {section.appends ? Pairing::None : Pairing::ByKey};
  replay.key_size = section.appends ? 0 : section.key.size();
  replay.keyless = section.identity == Identity::Values;
  replay.multiple_matches = section.identity == Identity::SharedKey;
  replay.may_look_up &= !section.appends;
  if (replay.history) {
    PlanColumn& end = replay.columns[replay.history->to];
    end.scoped = true;
    replay.history->closed_at = end.constant;
  }
  return replay;
}

Lock lock_for_replay(const Table& table, const Section& section) {
  if (!section.made.definition.changes_nothing()) return Lock::AgainstWriters;
  return lock_for(replay_key(table, ColumnNames(table), section));
}

}  // namespace upsert
