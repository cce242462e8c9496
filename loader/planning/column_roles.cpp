#include "loader/planning/column_roles.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/rows/row.h"
#include "core/values/calendar.h"
#include "core/values/comparer.h"
#include "loader/planning/cell_tests.h"
#include "loader/planning/column_names.h"
#include "loader/planning/survey.h"

namespace upsert {
namespace {

[[noreturn]] void throw_contradiction(std::string_view one, std::string_view other, const Column& column) {
  throw setup_error("conflicting-options"_code,
                    fmt::format("{} and {} contradict each other about column {}", one, other, in_quotes(column.name)));
}

/// A bound is only compared, so it need not fit its column's length or digits.
Column unrounded(Column column) {
  column.type.precision.reset();
  return column;
}

void require_order(const Column& column, std::string_view flag) {
  if (column.type.type != Type::Other) return;
  throw setup_error("unfit-column"_code, fmt::format("{}: values of column {}, of type {}, cannot be put in order",
                                                     flag, in_quotes(column.name), column.declared));
}

/// SQL joins a version to the next by comparing text, so its end takes the spelling of the column of starts. Only a
/// column of another type, or one that holds numbers where the other holds text, keeps its own.
PlanColumn spelt_like(PlanColumn end, const PlanColumn& start) {
  TimeForm& form = end.column.type.time_form;
  const TimeForm& model = start.type().time_form;
  if (end.type().type == start.type().type && (!form.has_clock || form.count == model.count)) form = model;
  return end;
}

class RoleAssigner {
 public:
  RoleAssigner(const Table& table, const LoadOptions& options, const std::vector<std::size_t>& key, const Value& now,
               const ColumnOracle& oracle)
      : table_(&table), options_(&options), oracle_(&oracle), names_(table), now_(now), claims_(table.columns.size()) {
    for (const Column& column : table.columns) roles_.columns.push_back({column, {.compared = true, .updated = true}});
    for (const std::size_t column : key) claims_[column].emplace_back("`key`"_msg);
  }

  ColumnRoles assign() {
    for (const auto& [name, value] : options_->scope)
      roles_.columns[claim(name, "`scope`"_msg, {"`key`"_msg})].role = {};
    for (const Condition& each : options_->scope_bounds)
      claim(each.column, "`scope`"_msg, {"`key`"_msg, "`scope`"_msg});
    for (const auto& [column, equals, bounds] : scope_predicates(*table_, *options_, *oracle_)) {
      roles_.columns[column].scoped = !equals.empty();
      roles_.columns[column].constant = equals;
      roles_.columns[column].bounds = bounds;
    }
    for (const LookUpOption& look_up : options_->look_ups) claim(look_up.column, "`look-up`"_msg, {"`key`"_msg});
    if (options_->history) assign_history(*options_->history);
    for (const auto& [name, value] : options_->sets) {
      PlanColumn& column = roles_.columns[claim(name, "`set`"_msg, {"`key`"_msg})];
      column.constant = convert(column, {value.empty() ? Cell::Kind::Bare : Cell::Kind::Quoted, value}, "`set`"_msg);
      column.role.compared = false;
    }
    for (const std::string& name : options_->stamps) {
      PlanColumn& column = roles_.columns[claim(name, "`stamp`"_msg, {})];
      column.constant = stamp(column, "`stamp`"_msg);
      column.role.compared = false;
    }
    if (options_->file_column) {
      roles_.columns[claim(*options_->file_column, "`file-column`"_msg, {"`key`"_msg})].role.compared = false;
    }
    if (options_->soft_delete) assign_soft_delete(claim(*options_->soft_delete, "`soft-delete`"_msg, {}));
    for (const std::string& name : options_->not_compared) {
      roles_.columns[claim(name, "`no-compare`"_msg, {"`set`"_msg, "`stamp`"_msg, "`look-up`"_msg, "`no-compare`"_msg})]
          .role.compared = false;
    }
    for (const std::string& name : options_->newer)
      assign_newer(claim(name, "`newer`"_msg, {"`no-compare`"_msg, "`scope`"_msg}));
    for (const std::string& name : options_->insert_only) {
      roles_
          .columns[claim(name, "`insert-only`"_msg,
                         {"`key`"_msg, "`set`"_msg, "`stamp`"_msg, "`file-column`"_msg, "`look-up`"_msg,
                          "`no-compare`"_msg, "`insert-only`"_msg})]
          .role = {};
    }
    for (const auto& [name, format] : options_->date_formats) {
      if (!name.empty() && !is_tested(*options_, name)) names_.require(name, "`date-format`"_msg);
    }
    for (const auto& [name, text] : options_->nulls) {
      if (!name.empty() && !is_tested(*options_, name)) names_.require(name, "`null`"_msg);
    }
    return roles_;
  }

 private:
  /// Finds the column that `flag` names. Throws a Failure if a flag outside `compatible` has already named that column.
  std::size_t claim(const std::string& name, std::string_view flag,
                    std::initializer_list<std::string_view> compatible) {
    const std::size_t index = names_.require(name, flag);
    const Column& column = roles_.columns[index].column;
    for (const std::string_view earlier : claims_[index]) {
      if (std::ranges::find(compatible, earlier) != compatible.end()) continue;
      throw_contradiction(earlier, flag, column);
    }
    if (column.generated && flag != "`scope`"_msg) {
      throw setup_error("unfit-column"_code, fmt::format("{}: column {} is generated", flag, in_quotes(column.name)));
    }
    claims_[index].push_back(flag);
    return index;
  }

  std::string convert(const PlanColumn& column, const Cell& cell, std::string_view flag) const {
    return convert_option_value(column.column, *options_, *oracle_, cell, flag);
  }

  std::string stamp(PlanColumn& column, std::string_view flag) const {
    column.gets_run_time = true;
    return run_time_for(column.column, column.type(), now_, *options_, *oracle_, flag);
  }

  void assign_soft_delete(std::size_t index) {
    PlanColumn& column = roles_.columns[index];
    // SQLite's flags are often declared as integers.
    const bool is_flag = column.type().type == Type::Boolean || column.type().type == Type::Integer;
    column.constant =
        is_flag ? convert(column, {Cell::Kind::Number, "0"}, "`soft-delete`"_msg) : encode_cell(Value::null());
    roles_.soft_delete = {index, is_flag ? convert(column, {Cell::Kind::Number, "1"}, "`soft-delete`"_msg)
                                         : stamp(column, "`soft-delete`"_msg)};
  }

  void assign_history(const HistoryColumns& names) {
    constexpr std::string_view kFlag = "`history`"_msg;
    Versioning& history = roles_.history.emplace(Versioning{claim(names.from, kFlag, {}), claim(names.to, kFlag, {})});
    PlanColumn& from = roles_.columns[history.from];
    PlanColumn& to = roles_.columns[history.to];
    from.role = to.role = {};
    from.constant = time_of_load(from, spelt_like(to, from));
    history.closed_at = time_of_load(spelt_like(to, from), from);
    history.has_own_times = options_->as_of_column.has_value();
    if (history.has_own_times && from.type().type != to.type().type) {
      throw setup_error("unfit-column"_code, fmt::format("`as-of-column` needs columns {} and {} to have one type"_msg,
                                                         in_quotes(from.name()), in_quotes(to.name())));
    }
    to.scoped = true;
    to.constant = options_->history_end ? convert(to, {Cell::Kind::Bare, *options_->history_end}, "`history-end`"_msg)
                                        : encode_cell(Value::null());
    const Value end = decode_cell(to.constant);
    if (end.is_null() && to.column.not_null) {
      throw setup_error(
          "unfit-column"_code, fmt::format("`history`: column {} cannot be NULL"_msg, in_quotes(to.name())),
          offer(any_value("history-end"), "give {} the value that marks a current version, such as 9999-12-31"));
    }
    if (ValueComparer(options_->zone_of_columns()).same(to.type(), end, decode_cell(history.closed_at))) {
      throw setup_error("conflicting-options"_code, "`as-of` and `history-end` must differ"_msg);
    }
    if (!options_->current) return;

    history.current = claim(*options_->current, "`current`"_msg, {});
    PlanColumn& current = roles_.columns[*history.current];
    current.role = {};
    current.constant = convert(current, {Cell::Kind::Number, "1"}, "`current`"_msg);
    history.not_current = convert(current, {Cell::Kind::Number, "0"}, "`current`"_msg);
  }

  /// A version must end exactly where the next starts, so the `other` of the two columns counts too.
  std::string time_of_load(const PlanColumn& column, const PlanColumn& other) const {
    require_order(column.column, "`history`"_msg);
    // Records with times of their own may count them in any way. Then only a sync has a use for the load's time.
    const bool counts_times = column.type().type == Type::Integer || column.type().type == Type::Decimal;
    if (counts_times && options_->as_of_column && !options_->rules().deletes_missing_rows()) {
      return convert(column, {Cell::Kind::Number, "0"}, "`history`"_msg);
    }
    if (!options_->as_of) return run_time_for(column.column, other.type(), now_, *options_, *oracle_, "`history`"_msg);
    std::string time = convert(column, {Cell::Kind::Bare, *options_->as_of}, "`as-of`"_msg);
    if (!decode_cell(time).has_content()) throw setup_error("bad-option"_code, "`as-of` needs a time"_msg);
    return time;
  }

  void assign_newer(std::size_t index) {
    const PlanColumn& column = roles_.columns[index];
    if (column.scoped) throw_contradiction("`scope`"_msg, "`newer`"_msg, column.column);
    if (!column.type().is_log_position) require_order(column.column, "`newer`"_msg);
    roles_.newer.push_back(index);
  }

  const Table* table_;
  const LoadOptions* options_;
  const ColumnOracle* oracle_;
  ColumnNames names_;
  Value now_;
  std::vector<std::vector<std::string_view>> claims_;
  ColumnRoles roles_;
};

}  // namespace

ColumnRoles assign_roles(const Table& table, const LoadOptions& options, const std::vector<std::size_t>& key,
                         const Value& now, const ColumnOracle& oracle) {
  return RoleAssigner(table, options, key, now, oracle).assign();
}

std::string convert_option_value(const Column& column, const LoadOptions& options, const ColumnOracle& oracle,
                                 const Cell& cell, std::string_view option) {
  CellReader converter({column, spelling_for(options, column.name)}, oracle);
  Value value;
  if (converter.convert(cell, value)) return encode_cell(value);

  throw setup_error("bad-option"_code,
                    fmt::format("{}: column {}: {}", option, in_quotes(column.name), converter.problem().message),
                    converter.problem().hint);
}

std::string run_time_for(Column column, const ColumnType& other, const Value& now, const LoadOptions& options,
                         const ColumnOracle& oracle, std::string_view option) {
  constexpr int kMicrosecondDigits = 6;
  TimeForm& form = column.type.time_form;
  // A column's first time sets its spelling, which must not depend on whether the clock happens to end in 0.
  if (!form.digits) form.digits = kMicrosecondDigits;
  const Value today{Value::Kind::Date, day_of(Zone(options.zone_of_columns()).wall_time({now.number, 0}))};
  Value time = now;
  // Extra digits would not match the format of the column's stored times.
  time.number -= time.number % std::max(form.resolution(), other.time_form.resolution());
  const bool is_day = column.type.type == Type::Date || other.type == Type::Date;
  return convert_option_value(column, options, oracle, {Cell::Kind::Time, to_text(is_day ? today : time)}, option);
}

std::vector<Predicate> scope_predicates(const Table& table, const LoadOptions& options, const ColumnOracle& oracle) {
  constexpr std::string_view kFlag = "`scope`"_msg;
  const ColumnNames names(table);
  std::vector<Predicate> predicates;
  for (const auto& [name, value] : options.scope) {
    const std::size_t column = names.require(name, kFlag);
    predicates.push_back(
        {column, convert_option_value(table.columns[column], options, oracle, {Cell::Kind::Bare, value}, kFlag)});
  }
  for (const Condition& condition : options.scope_bounds) {
    const std::size_t column = names.require(condition.column, kFlag);
    auto predicate = std::ranges::find(predicates, column, &Predicate::column);
    if (predicate == predicates.end()) predicate = predicates.insert(predicate, {column});
    if (!predicate->equals.empty())
      predicate->bounds.push_back({Comparison::Equal, std::exchange(predicate->equals, {})});
    predicate->bounds.push_back(bound_of(condition, table.columns[column], options, oracle, kFlag));
  }
  return predicates;
}

Bound bound_of(const Condition& condition, const Column& column, const LoadOptions& options, const ColumnOracle& oracle,
               std::string_view option) {
  if (orders(condition.comparison)) require_order(column, option);
  if (condition.value.empty()) return {condition.comparison, encode_cell(Value::null())};
  return {condition.comparison,
          convert_option_value(unrounded(column), options, oracle, {Cell::Kind::Bare, condition.value}, option)};
}

std::vector<std::string> columns_filled_by_flags(const LoadOptions& options) {
  std::vector<std::string> names = options.stamps;
  for (const std::vector<Assignment>* flags : {&options.scope, &options.sets}) {
    std::ranges::transform(*flags, std::back_inserter(names), &Assignment::first);
  }
  if (options.soft_delete) names.push_back(*options.soft_delete);
  if (options.history) names.insert(names.end(), {options.history->from, options.history->to});
  if (options.current) names.push_back(*options.current);
  return names;
}

}  // namespace upsert
