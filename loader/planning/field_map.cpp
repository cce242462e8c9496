#include "loader/planning/field_map.h"

#include <fmt/format.h>

#include "core/base/nearest_name.h"
#include "core/base/text.h"
#include "loader/planning/json_paths.h"
#include "loader/planning/key_choice.h"
#include "sources/hive.h"

namespace upsert {

FieldMap::FieldMap(const Plan& plan, const LoadOptions& options, std::string file, bool is_json)
    : plan_(&plan),
      options_(&options),
      file_(std::move(file)),
      routes_{.is_json = is_json, .tested = std::vector<TestedCell>(plan.tests.size())},
      names_(plan.table),
      plan_columns_(plan.table.columns.size()),
      fields_(plan.table.columns.size()),
      from_path_(plan.table.columns.size()) {
  for (std::size_t i = 0; i < plan.columns.size(); ++i) plan_columns_[names_.require(plan.columns[i].name(), "")] = i;
}

void FieldMap::refuse(Code code, std::string message, Hint hint) const {
  throw Failure(ErrorKind::BadFile, Problem{std::move(code), std::move(message), std::move(hint), file_});
}

void FieldMap::add_constants(const std::vector<PartColumn>& columns) {
  for (const PartColumn& given : columns) {
    const std::optional<std::size_t> column = names_.find(given.name);
    bool is_tested = false;
    for (std::size_t i = 0; i < plan_->tests.size(); ++i) {
      if (loose_name(plan_->tests[i].column.name) !=
          loose_name(column ? plan_->table.columns[*column].name : given.name))
        continue;
      if (routes_.tested[i].kind == Cell::Kind::Absent) routes_.tested[i] = {std::nullopt, given.kind, given.text};
      is_tested = true;
    }
    if (!column && !is_tested && given.origin == PartColumn::Origin::FoundFolder) unknown_.push_back(given.name);
    if (!column || !plan_columns_[*column] || from_path_[*column]) continue;
    from_path_[*column] = given.origin;
    if (const PlanColumn& planned = plan_->columns[*plan_columns_[*column]];
        planned.constant.empty() || planned.scoped) {
      routes_.constants.push_back({*plan_columns_[*column], given.kind, given.text});
    }
  }
}

void FieldMap::extend(const std::vector<Field>& fields) {
  std::size_t field = field_names_.size();
  for (field_names_ = names_of(fields); field < fields.size(); ++field) {
    if (fields[field].is_object) objects_.push_back(field_names_[field]);
    for (const std::string& name : target_names(*options_, field_names_[field], field_names_)) route(field, name);
  }
  find_tested_fields();
  if (plan_->has_own_times() && !time_field_) find_time_field();
}

// The field may go to a column of its own as well.
void FieldMap::find_time_field() {
  const auto found = std::ranges::find(field_names_, loose_name(*options_->as_of_column),
                                       [](const std::string& name) { return loose_name(name); });
  if (found == field_names_.end()) return;
  time_field_ = static_cast<std::size_t>(found - field_names_.begin());
  routes_.routes.push_back({*time_field_, plan_->history->from});
  std::erase(unknown_, *found);
  std::erase(overridden_, *found);
}

// A condition may name a column of the table, or a field that goes to no column.
void FieldMap::find_tested_fields() {
  auto tested = routes_.tested.begin();
  for (const CellTest& test : plan_->tests) {
    std::optional<std::size_t>& field = (tested++)->field;
    field = field_of(test.column.name);
    for (std::size_t i = 0; i < field_names_.size() && !field; ++i) {
      if (loose_name(field_names_[i]) == loose_name(test.field)) field = i;
    }
    if (field) std::erase(unknown_, field_names_[*field]);
  }
}

void FieldMap::route(std::size_t field, const std::string& name) {
  const std::string& own_name = field_names_[field];
  const std::optional<std::size_t> column = name == own_name ? names_.find(name) : names_.require(name, "`rename`"_msg);
  if (!column) {
    if (trim(name).empty()) {
      unnamed_.push_back(field);
    } else if (!routes_.is_json || !is_entered(*options_, name)) {
      unknown_.push_back(name);
    }
    return;
  }
  if (fields_[*column] == field) return;
  if (const auto earlier = std::exchange(fields_[*column], field)) {
    refuse("repeated-column"_code,
           fmt::format("the file's columns {} and {} are both for column {}", in_quotes(field_names_[*earlier]),
                       in_quotes(own_name), in_quotes(plan_->table.columns[*column].name)),
           field_names_[*earlier] == own_name
               ? offer_together({any_value("columns", "A,B,..."), any_value("skip-rows", "LINE")},
                                "name all the columns yourself, and pass over the header: {}")
               : Hint{offer(any_value("ignore"), "leave one out with {}"),
                      offer(any_value("rename"), "give it another column with {}")});
  }
  const std::optional<std::size_t> target = plan_columns_[*column];
  if (!target) return;
  const PlanColumn& planned = plan_->columns[*target];
  const bool is_checked = planned.scoped || plan_->is_mark_column(*target);
  if ((planned.constant.empty() || is_checked) && from_path_[*column] != PartColumn::Origin::FileName) {
    routes_.routes.push_back({field, *target});
    for (ConstantCell& constant : routes_.constants) {
      if (constant.column == *target) constant.own_field = field;
    }
  } else {
    overridden_.push_back(own_name);
  }
}

std::optional<std::size_t> FieldMap::field_of(const std::string& column) const {
  const std::optional<std::size_t> index = names_.find(column);
  return index ? fields_[*index] : std::nullopt;
}

// The converter knows only the column, and so has started the path with that.
void FieldMap::mend_path(Problem& problem) const {
  const std::optional<std::size_t> field = field_of(problem.column);
  if (!problem.hint.offers("rename")) return;
  const std::string rest = problem.hint.remedies.front().options.front().value.value().substr(problem.column.size());
  problem.hint = field && routes_.is_json ? offer_nested_key(heading_of(*field) + rest) : Hint();
}

void FieldMap::require(const std::string& column, std::string_view purpose) const {
  if (!has(column, purpose)) throw file_lacks_column(file_, field_names_, column, purpose);
}

bool FieldMap::has(const std::string& column, std::string_view purpose) const {
  return field_of(column) || from_path_[names_.require(column, purpose)];
}

// A table often has an id of its own, beside the unique columns that a file knows. Renaming one of those to the id
// would match records with the wrong rows.
void FieldMap::suggest_other_key(const std::vector<std::string>& file_key) const {
  const Table& table = plan_->table;
  const auto lacking = std::ranges::find_if(file_key, [&](const std::string& each) { return !has(each, "the key"); });
  if (lacking == file_key.end() || !options_->key.empty()) return;
  for (const Index& index : table.indexes) {
    const auto is_in_file = [&](std::size_t column) { return has(table.columns[column].name, "the key"); };
    if (!index.unique || index.columns.empty() || !std::ranges::all_of(index.columns, is_in_file)) continue;
    refuse("missing-column"_code, file_lacks_column(file_, field_names_, *lacking, "the key").what(),
           offer(key_option(table, index),
                 "that is the table's primary key; to match by its other unique index, give {}"));
  }
}

bool FieldMap::lacks_tested(std::size_t test) const {
  const TestedCell& tested = routes_.tested[test];
  return !tested.field && tested.kind == Cell::Kind::Absent && !(routes_.is_json && options_->absent_is_null);
}

void FieldMap::require_needed_fields(const std::vector<std::string>& file_key, bool has_only_markers) const {
  suggest_other_key(file_key);
  for (const std::string& column : file_key) require(column, "the key");
  for (const PlanColumn& column : std::span(plan_->columns).first(plan_->keyless ? 0 : plan_->key_size)) {
    if (column.constant.empty()) require(column.name(), "the key");  // Other files may have it from their folders.
  }
  for (const std::size_t column : plan_->newer) require(plan_->columns[column].name(), "`newer`"_msg);
  if (plan_->has_own_times() && !time_field_)
    throw file_lacks_column(file_, field_names_, *options_->as_of_column, "`as-of-column`"_msg);
  for (std::size_t i = 0; i < plan_->columns.size() && !has_only_markers; ++i) {
    if (i < plan_->group_size || !plan_->columns[i].bounds.empty()) require(plan_->columns[i].name(), "`scope`"_msg);
  }
  require_tested_fields(has_only_markers);
}

void FieldMap::require_tested_fields(bool has_only_markers) const {
  for (std::size_t i = 0; i < plan_->tests.size(); ++i) {
    const CellTest& test = plan_->tests[i];
    if (!lacks_tested(i) || (!test.finds_markers && has_only_markers && !plan_->rules.has_only_markers())) continue;
    // Many feeds give only their markers the field. But a mistyped name must not make a marker of every record.
    if (test.finds_markers && routes_.is_json &&
        !BoundsTest(plan_->timezone).holds(test.column, test.bounds, Value::null()))
      continue;
    throw Failure(
        ErrorKind::Setup,
        Problem{"missing-column"_code,
                fmt::format("{}: the file has no column {}; its columns are {}",
                            test.finds_markers ? "`delete-when`"_msg : "`where`"_msg, in_quotes(test.field),
                            list_of_names(field_names_)),
                routes_.is_json ? offer({"absent", "null"}, "if all its records may leave that field out, give {}")
                                : Hint(),
                file_});
  }
}

// Two names are paired only if they are alike, or are the only ones left. Any other pair could overwrite good values.
Hint FieldMap::hint_at_renames(const std::vector<std::string>& unfilled) const {
  constexpr std::size_t kMostSpelt = 5;
  std::vector<std::string> free_columns = unfilled;
  std::vector<OptionValue> renames;
  std::vector<OptionValue> ignores;
  bool would_flatten = false;
  for (const std::string& field : std::span(unknown_).first(std::min(unknown_.size(), kMostSpelt))) {
    ignores.push_back({"ignore", field});
    const auto is_below = [&](const std::string& column) { return is_column_below(column, field); };
    if (std::ranges::count(objects_, field) > 0 && std::ranges::any_of(unfilled, is_below)) {
      would_flatten = true;
      continue;
    }
    const bool is_only_pair = unknown_.size() == 1 && unfilled.size() == 1;
    const std::optional<std::string> column = is_only_pair ? unfilled.front() : nearest_name(field, free_columns);
    if (!column) continue;
    renames.push_back({"rename", field + '=' + *column});
    std::erase(free_columns, *column);
  }
  const bool is_object = std::ranges::count(objects_, unknown_.front()) > 0;
  if (renames.empty()) renames = {any_value("rename", unknown_.front() + (is_object ? ".FIELD=COLUMN" : "=COLUMN"))};
  if (unknown_.size() > kMostSpelt) ignores = {any_value("ignore")};
  return {would_flatten ? offer({"flatten"}, "to load an object's members into columns of their own, give {}") : Hint(),
          offer_together(renames, "if only the name differs, give {}"),
          offer_together(ignores, "to leave out what the table lacks, {}"), offer({"add-columns"}, "to add it, {}")};
}

Notices FieldMap::note_unmatched_options() const {
  std::vector<std::string> fields = field_names_;
  for (const FolderColumn& folder : folder_columns_of(file_)) fields.push_back(folder.name);
  std::vector<std::string> renamed(options_->renames.size());
  std::ranges::transform(options_->renames, renamed.begin(), &Assignment::first);
  Notices notices;
  note_unmatched("`ignore`"_msg, ignored_names(*options_, fields), fields, notices);
  note_unmatched("`rename`"_msg, renamed, fields, notices);
  return notices;
}

Notices FieldMap::review(const std::vector<std::string>& file_key, bool has_only_markers) const {
  if (field_names_.empty()) return {};
  require_needed_fields(file_key, has_only_markers);
  if (has_only_markers) return note_unmatched_options();
  if (routes_.routes.empty()) {
    refuse("no-common-columns"_code,
           fmt::format("none of the file's columns, {}, is in table {}", list_of_names(field_names_),
                       in_quotes(plan_->table.name)),
           hint_at_header(any_value("rename")));
  }

  std::vector<std::string> unfilled;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const Column& column = plan_->table.columns[i];
    const std::optional<std::size_t> planned = plan_columns_[i];
    const bool by_flag = planned && !plan_->columns[*planned].constant.empty();
    if (!fields_[i] && !from_path_[i] && !by_flag && !column.has_default && !column.generated)
      unfilled.push_back(column.name);
  }
  if (!unknown_.empty() && !unfilled.empty()) {
    Hint hint = hint_at_renames(unfilled);
    // A heading that spans several columns gives one name in place of several.
    if (unfilled.size() > unknown_.size() && !routes_.is_json) {
      hint += offer_together({any_value("columns", "A,B,..."), any_value("skip-rows", "LINE")},
                             "if the header has two rows, name all columns, and pass over both: {}");
    }
    refuse("renamed-column"_code,
           fmt::format("the file has {}, which the table lacks, and lacks {}: that looks like a rename",
                       list_of_names(unknown_), list_of_names(unfilled)),
           hint);
  }

  if (options_->strict_columns && !unknown_.empty()) {
    refuse("extra-column"_code, fmt::format("the file has {}, which the table lacks", list_of_names(unknown_)),
           {offer(any_value("ignore"), "give {} for each"), offer(left_out("strict-columns"), "or leave out {}")});
  }
  if (options_->strict_columns && !unfilled.empty()) {
    refuse("missing-column"_code, fmt::format("the file lacks {}", list_of_names(unfilled)),
           {offer(any_value("set"), "give {} for each"), offer(left_out("strict-columns"), "or leave out {}")});
  }

  Notices notices = note_unmatched_options();
  for (std::size_t i = 0; i < plan_->tests.size(); ++i) {
    if (!lacks_tested(i)) continue;
    notices.push_back(
        {"no-markers"_code, fmt::format("no record has the field {} of `delete-when`, so none deletes"_msg,
                                        in_quotes(plan_->tests[i].field))});
  }
  const auto tell = [&](const std::vector<std::string>& columns, const Code& code, const char* what, const Hint& hint) {
    if (!columns.empty()) notices.push_back({code, fmt::format("{}: {}", what, list_of_names(columns)), hint});
  };
  tell(unknown_, "columns-skipped"_code, "skipped, because the table lacks them",
       offer({"add-columns"}, "{} would add them"));
  tell(overridden_, "columns-overridden"_code, "skipped, because a flag fills them", {});
  tell(unfilled, "columns-kept"_code, "not in the file, so kept on update and NULL on insert", {});
  return notices;
}

}  // namespace upsert
