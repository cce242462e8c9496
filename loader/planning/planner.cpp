#include "loader/planning/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "loader/planning/cell_tests.h"
#include "loader/planning/column_names.h"
#include "loader/planning/column_roles.h"
#include "loader/planning/feed_rules.h"
#include "loader/planning/field_map.h"
#include "loader/planning/id_sources.h"
#include "loader/planning/key_choice.h"
#include "loader/planning/part_columns.h"
#include "loader/planning/readings.h"
#include "loader/planning/schema_changes.h"
#include "loader/planning/survey.h"

namespace upsert {
namespace {

/// A record outside the scope shows that a file is the wrong one, whereas a database has such rows as a matter of
/// course.
LoadOptions with_scope_as_filter(LoadOptions options, const SourceSchema& source) {
  const std::vector<Condition> all = options.where_and_scope();
  for (const Condition& each : std::span(all).subspan(options.where.size())) {
    if (std::ranges::count(source.names, loose_name(each.column), loose_name) > 0) options.where.push_back(each);
  }
  return options;
}

class Planner {
 public:
  Planner(PlanningContext& context, const LoadOptions& options, std::span<const Part> parts, const SourceSchema& source)
      : context_(&context),
        options_(&options),
        parts_(parts),
        source_(&source),
        table_(provide_table(context, options, parts, source, result_.made)),
        names_(table_),
        key_(choose_key(table_, options, [this](const Index& index) { return files_have(index); })) {}

  PlannedLoad plan() {
    table_.excludes_heirs = options_->is_of_pattern;  // They are loaded by themselves.
    for (const std::size_t column : key_.columns) result_.file_key.push_back(table_.columns[column].name);
    result_.file_key = key_from_headers(parts_, *options_, result_.file_key);
    for (const Column& column : table_.columns) result_.table_columns.push_back(column.name);
    const std::vector<std::pair<std::size_t, IdSource>> id_sources = plan_id_sources();
    if (!parts_.empty()) result_.first_file.emplace(parts_.front(), *options_, result_.file_key, result_.table_columns);

    const bool keyless = options_->rules().deletes_missing_rows() && key_.columns.empty();
    in_files_ = columns_in_files(keyless);
    const bool findable = resolve_column_formats();
    result_.oracle = search_columns(*context_, table_);
    // A database's rows are in no order, so the last of two is no better than the first. In an edited file, a repeat is
    // most likely a copied row that has kept its key.
    const bool refuses_repeats = (options_->from_db || options_->base) && !options_->expects_repeats();
    Plan& plan = result_.plan;
    plan = {.table = table_,
            .rules = options_->rules(),
            .duplicates = options_->duplicates.value_or(refuses_repeats ? Duplicates::Error : Duplicates::Last),
            .keyless = keyless,
            .multiple_matches = options_->multiple_matches,
            .exact_values = options_->from_db.has_value(),
            .exact_keys = options_->exact_keys || options_->from_db,
            .timezone = options_->zone_of_columns(),
            .addresses_are_stable = table_.plain};
    ColumnRoles roles =
        assign_roles(table_, *options_, key_.columns, instant_of(context_->report().locked), result_.oracle);
    for (const auto& [column, source] : id_sources) roles.columns[column].id_source = source;
    plan.tests = plan_cell_tests(with_scope_as_filter(*options_, *source_), table_, roles.columns, result_.oracle);
    plan.conditions = options_->conditions();
    choose_columns(roles);
    if (options_->base) plan_edits();
    assign_defaults();
    plan_feed(*context_, *options_, plan);
    plan.may_look_up = findable && (plan.group_size > 0 || (key_.indexed && !needs_all_rows()));
    plan.key_is_indexed = key_.indexed;
    plan.key_index_is_partial = key_.index_is_partial;
    plan.key_is_unique = key_.unique;
    check_table();
    return std::move(result_);
  }

 private:
  bool needs_all_rows() const {
    const auto is_share = [](const std::optional<Limit>& limit) { return limit && limit->is_percent; };
    return options_->rules().needs_all_rows() || is_share(options_->max_changes) || is_share(options_->max_deletes);
  }

  std::vector<std::pair<std::size_t, IdSource>> plan_id_sources() const {
    std::vector<std::pair<std::size_t, IdSource>> sources;
    for (const LookUpOption& look_up : options_->look_ups) {
      const std::size_t column = names_.require(look_up.column, "`look-up`"_msg);
      sources.emplace_back(column, plan_id_source(*context_, look_up, table_));
    }
    return sources;
  }

  /// Whether the files or the options give every column of `index`.
  bool files_have(const Index& index) const {
    std::vector<std::string> wanted;
    wanted.reserve(index.columns.size());
    for (const std::size_t column : index.columns) wanted.push_back(table_.columns[column].name);
    if (parts_.empty()) return options_->rules().needs_key();
    wanted = key_from_headers(parts_, *options_, wanted);
    for (std::size_t i = 0; i < parts_.size() && !wanted.empty(); ++i) {  // The first of many files mostly settles it.
      for (const std::string& name : survey_names(parts_.subspan(i, 1), *options_, wanted)) {
        if (const auto column = names_.find(name)) std::erase(wanted, table_.columns[*column].name);
      }
    }
    return wanted.empty();
  }

  void plan_edits() {
    Plan& plan = result_.plan;
    if (plan.keyless) throw setup_error("missing-option"_code, "`base` needs a `key`"_msg);
    plan.has_base = true;
    if (const std::optional<std::size_t> id = plan.find_generated_id()) plan.generated_id = {*id};
  }

  /// Applies --default and --absent.
  void assign_defaults() {
    Plan& plan = result_.plan;
    for (PlanColumn& column : plan.columns) {
      column.absent_is_null =
          options_->absent_is_null && column.constant.empty() && in_files_[names_.require(column.name(), "")];
    }
    for (const auto& [name, text] : options_->defaults) {
      const Column& column = table_.columns[names_.require(name, "`default`"_msg)];
      const std::optional<std::size_t> planned = plan.find_column(column.name);
      if (!planned) continue;
      if (plan.columns[*planned].id_source && !text) {
        throw setup_error("no-default"_code,
                          fmt::format("`default` needs a natural key for column {}"_msg, in_quotes(column.name)),
                          offer(any_value("default", column.name + "=VALUE"), "give {}"));
      }
      std::string& cell = plan.columns[*planned].empty_means;
      cell = text ? convert_option_value(plan.columns[*planned].read_as(), *options_, result_.oracle,
                                         {Cell::Kind::Quoted, *text}, "`default`"_msg)
                  : default_of(column);
      if (*planned < plan.key_size && decode_cell(cell).is_absent()) {
        throw setup_error("no-default"_code, fmt::format("`default`: the key's column {} has no constant default"_msg,
                                                         in_quotes(column.name)));
      }
    }
  }

  /// A default that is not a constant is left to the table, which gives it only to inserts.
  std::string default_of(const Column& column) const {
    if (!column.has_default && !table_.hides_defaults) {
      throw setup_error("no-default"_code,
                        fmt::format("`default`: column {} has no default"_msg, in_quotes(column.name)),
                        offer(any_value("default", column.name + "=VALUE"), "give {}"));
    }
    const std::string constant =
        context_->sample({{.table = table_, .columns = {column}}, SampleKind::Default}).front();
    return constant.empty() ? encode_cell({}) : constant;
  }
  /// Applies --type and what a sample shows. Returns whether an index can find the keys as they would be written.
  bool resolve_column_formats() {
    std::vector<bool> stated(table_.columns.size());
    for (const auto& [name, type] : options_->types) {
      if (!names_.find(name) && is_tested(*options_, name)) continue;
      const std::size_t column = names_.require(name, "`type`"_msg);
      read_as(table_.columns[column], type);
      stated[column] = true;
    }
    const std::vector<ColumnSample> samples =
        follow_stored_spellings(*context_, table_, columns_with_values(), key_.columns);
    follow_first_timestamps();
    bool findable = true;
    for (const std::size_t place : key_.columns) {
      Column& column = table_.columns[place];
      if (!stated[place] && !options_->from_db) {
        suspect_dates(column, samples[place]);
        if (column.type.type == Type::Text && samples[place].empty() && starts_with_date(place))
          read_as(column, Type::Date);
      }
      findable = findable && can_look_up(column, samples[place]);
    }
    return findable;
  }

  std::vector<std::size_t> columns_with_values() const {
    std::vector<bool> has_values = in_files_;
    for (const std::size_t column : key_.columns) has_values[column] = true;
    for (const Condition& condition : options_->scope_bounds)
      has_values[names_.require(condition.column, "`scope`"_msg)] = true;
    for (const std::string& name : columns_filled_by_flags(*options_)) {
      if (const std::optional<std::size_t> column = names_.find(name)) has_values[*column] = true;
    }
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < has_values.size(); ++i) {
      if (has_values[i]) columns.push_back(i);
    }
    return columns;
  }

  /// Pairs each field that `cursor` has seen with each table column that the field goes to.
  std::vector<FieldRoute> routes_of(const FileCursor& cursor) const {
    std::vector<FieldRoute> routes;
    const std::vector<std::string> fields = names_of(cursor.source().fields());
    for (std::size_t field = 0; field < fields.size(); ++field) {
      for (const std::string& name : target_names(*options_, fields[field], fields)) {
        if (const std::optional<std::size_t> column = names_.find(name)) routes.push_back({field, *column});
      }
    }
    return routes;
  }

  bool starts_with_date(std::size_t column) const {
    const Record* record = result_.first_file ? result_.first_file->record() : nullptr;
    if (record == nullptr || record->defect) return false;
    return std::ranges::any_of(routes_of(*result_.first_file), [&](const FieldRoute& route) {
      return route.column == column && is_iso_date(trim(record->cells[route.field].text));
    });
  }

  /// If the stored values do not decide a column's timestamp format, the file's first ISO timestamp does. The split
  /// would reach the same choice, but too late for earlier dates in other formats.
  void follow_first_timestamps() {
    constexpr int kRecordsAhead = 1000;
    if (!result_.first_file) return;
    const RecordSource& source = result_.first_file->source();
    std::vector<FieldRoute> open = routes_of(*result_.first_file);
    const auto drop_settled = [&] {
      std::erase_if(open, [&](const FieldRoute& route) {
        const ColumnType& type = table_.columns[route.column].type;
        return type.type != Type::Timestamp || !type.spells_times() || type.time_form.has_clock;
      });
    };
    drop_settled();
    if (open.empty() || !(source.is_delimited() || source.fields_may_grow())) return;
    FileCursor ahead(parts_.front(), *options_, result_.file_key, result_.table_columns);
    for (int i = 0; i < kRecordsAhead && ahead.record() != nullptr && !open.empty(); ++i, ahead.advance()) {
      if (ahead.record()->defect) continue;
      for (const auto& [field, column] : open) {
        const std::string_view text = trim(ahead.record()->cells[field].text);
        TimeForm& form = table_.columns[column].type.time_form;
        if (parse_clock_time(text)) form = form.following(text, options_->zone_of_columns() == "UTC").value_or(form);
      }
      drop_settled();
    }
  }

  /// Which of the table's columns the files may have. A single file with a fixed header gives the exact answer. Other
  /// inputs may have any column, except in a keyless sync: its columns form the key, so the files are surveyed.
  std::vector<bool> columns_in_files(bool keyless) const {
    const bool settled =
        parts_.size() == 1 && !options_->base && result_.first_file && !result_.first_file->source().fields_may_grow();
    const bool must_know = (keyless || options_->absent_is_null) && !parts_.empty();
    std::vector<bool> in_files(table_.columns.size(), !settled && !must_know);
    if (result_.first_file) {
      for (const FieldRoute& route : routes_of(*result_.first_file)) in_files[route.column] = true;
    }
    for (const std::string& name : names_from_paths(parts_, *options_)) {
      if (const std::optional<std::size_t> column = names_.find(name)) in_files[*column] = true;
    }
    if (settled || !must_know) return in_files;
    for (const std::string& name : survey_names(parts_, *options_, result_.file_key, result_.table_columns)) {
      if (const std::optional<std::size_t> column = names_.find(name)) in_files[*column] = true;
    }
    return in_files;
  }

  /// With no key, a changed row is deleted and reinserted, and loses the values that the file lacks. If a unique index
  /// shows that rows do have an identity, the user most likely forgot --key.
  void refuse_to_lose_values(const ColumnRoles& roles, const std::vector<bool>& in_files) const {
    const auto is_given = [&](std::size_t column) { return in_files[column] || roles.columns[column].scoped; };
    const auto unique = std::ranges::find_if(table_.indexes, [&](const Index& index) {
      return index.unique && std::ranges::all_of(index.columns, is_given);
    });
    std::vector<std::string> lost;
    for (std::size_t i = 0; i < roles.columns.size(); ++i) {
      const PlanColumn& column = roles.columns[i];
      const bool is_replaced = (in_files[i] || !column.constant.empty()) && column.role.updated;
      if (!is_replaced && !column.scoped && !column.column.generated) lost.push_back(column.name());
    }
    if (unique == table_.indexes.end() || lost.empty()) return;
    throw setup_error(
        "no-key"_code,
        fmt::format("table {} has no primary key, so the sync would replace each changed row and lose its {}",
                    in_quotes(table_.name), list_of_names(lost)),
        offer(key_option(table_, *unique), "give {}"));
  }

  std::set<std::size_t> group_columns() const {
    std::set<std::size_t> groups;
    for (const std::string& name : options_->scope_groups) groups.insert(names_.require(name, "`scope`"_msg));
    return groups;
  }

  void choose_columns(const ColumnRoles& roles) {
    Plan& plan = result_.plan;
    const std::vector<bool>& in_files = in_files_;
    if (plan.keyless) refuse_to_lose_values(roles, in_files);
    std::vector<bool> taken(table_.columns.size());
    const auto take = [&](std::size_t index) -> PlanColumn& {
      taken[index] = true;
      if (roles.soft_delete && roles.soft_delete->column == index) {
        plan.soft_delete = {plan.columns.size(), roles.soft_delete->mark};
      }
      return plan.columns.emplace_back(roles.columns[index]);
    };
    const auto take_as_key = [&](std::size_t index, Equality equality) {
      PlanColumn& column = take(index);
      column.column.equality = equality;
      column.role = {};
    };

    for (std::size_t i = 0; i < key_.columns.size(); ++i) take_as_key(key_.columns[i], key_.equalities[i]);
    const std::set<std::size_t> groups = group_columns();
    if (plan.rules.deletes_missing_rows()) plan.group_size = groups.size();
    if (plan.keyless) std::ranges::for_each(groups, [&](std::size_t column) { take_as_key(column, Equality::Exact); });
    for (std::size_t i = 0; plan.keyless && i < taken.size(); ++i) {
      const PlanColumn& column = roles.columns[i];
      if (!taken[i] && in_files[i] && column.role.compared && column.constant.empty() && !column.column.generated) {
        take_as_key(i, Equality::Exact);
      }
    }
    plan.key_size = plan.columns.size();
    // A Recording expects the identifying key's columns first.
    if (plan.rules.appends() && context_->options().records_changes()) {
      for (const std::size_t column : identifying_key(table_).columns) take(column);
    }
    for (std::size_t i = 0; i < taken.size(); ++i) {
      const bool is_filled = fills(roles, i);
      if (!taken[i] && (is_filled || reads(roles, i))) take(i).is_filled = is_filled;
    }
    for (const std::size_t index : roles.newer)
      plan.newer.push_back(plan.find_column(table_.columns[index].name).value());
    if (roles.history) plan.history = placed_in_plan(*roles.history);
  }

  /// `history`, with the plan's indexes in place of the table's.
  Versioning placed_in_plan(Versioning history) const {
    const auto place = [&](std::size_t& column) {
      column = result_.plan.find_column(table_.columns[column].name).value();
    };
    place(history.from);
    place(history.to);
    if (history.current) place(*history.current);
    return history;
  }

  /// Whether the files or an option give values to this column of the table.
  bool fills(const ColumnRoles& roles, std::size_t index) const {
    const PlanColumn& column = roles.columns[index];
    const bool is_read = in_files_[index] && !options_->rules().has_only_markers();
    return !column.constant.empty() ||
           (!column.column.generated && (is_read || std::ranges::count(roles.newer, index) > 0));
  }

  /// Whether the load reads a column that it does not fill. A new version copies the old one, and an undo needs a
  /// deleted row whole.
  bool reads(const ColumnRoles& roles, std::size_t index) const {
    const PlanColumn& column = roles.columns[index];
    if (!column.bounds.empty()) return true;
    if (roles.history) return result_.plan.copies_to_versions(column.column);
    return options_->rules().may_delete() && !roles.soft_delete && context_->options().records_changes() &&
           !column.column.generated;
  }

  void check_table() const {
    const Plan& plan = result_.plan;
    for (const PlanColumn& column : std::span(plan.columns).first(plan.key_size)) {
      require_known_equality(column.column);
    }
    if (plan.keyless && (!options_->newer.empty() || options_->duplicates || options_->multiple_matches)) {
      throw setup_error("missing-option"_code, "`newer`, `duplicates` and `multiple-matches` need a `key`"_msg);
    }
    if (plan.columns.empty() || (plan.keyless && plan.key_size == 0)) {
      if (plan.keyless && result_.first_file && result_.first_file->source().fields().empty()) {
        throw Failure(ErrorKind::Guard, "no-key"_code, "a sync with no key needs a file that names its columns");
      }
      throw Failure(ErrorKind::BadFile,
                    Problem{"no-common-columns"_code,
                            fmt::format("the file has none of the columns of table {}", in_quotes(table_.name)),
                            hint_at_header(any_value("rename")), parts_.empty() ? "" : parts_.front().name()});
    }
    if (table_.hides_rows && !key_.unique && plan.rules.needs_table() && plan.rules.inserts()) {
      throw setup_error(
          "hidden-rows"_code,
          fmt::format("row security may hide rows of table {}, and the load would insert them a second time",
                      in_quotes(table_.name)),
          "add a unique index on the key, or load as a role that sees every row");
    }
    const bool independent_rows =
        key_.unique && table_.unique_constraints == 1 && table_.plain && !table_.refers_to_itself();
    if (context_->options().writers > 1 && !independent_rows) {
      throw setup_error(
          "unfit-table"_code, fmt::format("`writers` could wait on each other in table {}"_msg, in_quotes(table_.name)),
          "it needs a unique index on the key and no other, no triggers, and no foreign key to the table itself");
    }
  }

  PlanningContext* context_;
  const LoadOptions* options_;
  std::span<const Part> parts_;
  const SourceSchema* source_;
  PlannedLoad result_;
  Table table_;
  ColumnNames names_;
  KeyChoice key_;
  std::vector<bool> in_files_;  ///< For each of the table's columns.
};

}  // namespace

Lock lock_for_load(const Table& table, const LoadOptions& load, const RunOptions& run) {
  // Only two appends that both consult the log need to take turns.
  if (load.rules().appends()) return run.log_table ? Lock::AgainstLoads : Lock::None;
  const ColumnNames names(table);
  const bool adds_scope = load.add_columns && std::ranges::any_of(load.scope, [&](const Assignment& each) {
                            return !names.find(each.first);
                          });
  const auto is_new = [&](const std::string& name) { return !names.find(name); };
  // The user's SQL may add the key's columns too.
  const bool may_add = load.add_columns || !run.before.empty();
  const bool adds_key =
      may_add && (std::ranges::any_of(load.key, is_new) || std::ranges::any_of(load.scope_groups, is_new) ||
                  (load.history && (is_new(load.history->from) || is_new(load.history->to))));
  // The files are not read yet. A load that could do without a key takes the stronger lock, in case it has to.
  const auto files_have = [&](const Index&) { return load.rules().needs_key(); };
  return adds_scope || adds_key ? Lock::AgainstWriters : lock_for(choose_key(table, load, files_have));
}

ScanSpec plan_scope(PlanningContext& context, Table table, const LoadOptions& options) {
  const ColumnNames names(table);
  std::vector<std::size_t> scoped;
  scoped.reserve(options.scope.size() + options.scope_bounds.size());
  for (const auto& [name, value] : options.scope) scoped.push_back(names.require(name, "`scope`"_msg));
  for (const Condition& each : options.scope_bounds) scoped.push_back(names.require(each.column, "`scope`"_msg));
  // As in the load itself, a text column of the key may prove to hold dates.
  std::vector<std::size_t> key;
  key.reserve(options.key.size());
  for (const std::string& name : options.key) key.push_back(names.require(name, "`key`"_msg));
  if (key.empty() && !scoped.empty())
    key = choose_key(table, options, [&](const Index&) { return options.rules().needs_key(); }).columns;
  for (const auto& [name, type] : options.types) {
    const std::optional<std::size_t> column = names.find(name);
    if (!column) continue;
    read_as(table.columns[*column], type);
    std::erase(key, *column);
  }
  const std::vector<ColumnSample> samples = follow_stored_spellings(context, table, scoped, key);
  for (const std::size_t column : key) suspect_dates(table.columns[column], samples[column]);
  return {.table = table,
          .columns = table.columns,
          .predicates = scope_predicates(table, options, search_columns(context, table)),
          .timezone = options.zone_of_columns()};
}

PlannedLoad plan_load(PlanningContext& context, const LoadOptions& options, std::span<const Part> parts,
                      const SourceSchema& source) {
  return Planner(context, options, parts, source).plan();
}

}  // namespace upsert
