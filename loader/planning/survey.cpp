#include "loader/planning/survey.h"

#include <algorithm>
#include <deque>

#include "core/base/text.h"
#include "formats/reading/type_guess.h"
#include "loader/planning/cell_tests.h"
#include "loader/planning/column_names.h"
#include "loader/planning/file_cursor.h"

namespace upsert {
namespace {

class Survey {
 public:
  Survey(const LoadOptions& options, const Table& table)
      : options_(&options),
        existing_(table),
        matches_whole_rows_(options.rules().deletes_missing_rows() && options.key.empty() &&
                            table.primary_key.empty()) {
    for (const Column& column : table.columns) existing_names_.push_back(column.name);
  }

  void read(const Part& part, const std::vector<std::string>& key) {
    FileCursor cursor(part, *options_, key, existing_names_);
    const RecordSource& source = cursor.source();
    const bool typed = !source.is_delimited();
    std::vector<std::pair<std::size_t, Found*>> guessed;  // The fields whose columns' types are in question.
    for (std::size_t met = 0;; cursor.advance()) {
      for (; met < source.fields().size(); ++met) {
        for (Found* column : meet(source.fields(), met)) guessed.emplace_back(met, column);
      }
      if (cursor.record() == nullptr || (!source.fields_may_grow() && guessed.empty())) return;
      if (cursor.record()->defect) continue;
      std::erase_if(guessed, [&](const std::pair<std::size_t, Found*>& each) {
        const auto& [field, column] = each;
        const Cell& cell = cursor.record()->cells[field];
        if (const std::optional<ColumnType>& type = source.fields()[field].type)
          return !column->guess.add_declared(cell, *type);
        column->guess.add(cell, typed);
        return false;
      });
    }
  }

  void add_flags() {
    for (const std::vector<Assignment>* flags : {&options_->scope, &options_->sets}) {
      for (const auto& [name, value] : *flags) {
        if (Found* column = find_or_add(name)) column->guess.add({Cell::Kind::Bare, value}, false);
      }
    }
    std::vector<std::string> times = options_->stamps;
    if (options_->soft_delete) times.push_back(*options_->soft_delete);
    if (options_->history) times.insert(times.end(), {options_->history->from, options_->history->to});
    for (const std::string& name : times) add_of_type(name, Type::Instant);
    if (options_->current) add_of_type(*options_->current, Type::Boolean);
  }

  std::vector<NewColumn> columns() const {
    std::vector<NewColumn> result;
    result.reserve(found_.size());
    for (const Found& each : found_) {
      ColumnType type = each.guess.result();
      // Only the server can tell whether two such values are equal, so they could not be matched.
      if ((type.type == Type::Json || type.type == Type::Interval) && (each.is_key || matches_whole_rows_)) type = {};
      result.push_back({each.name, each.stated.value_or(type)});
    }
    return result;
  }

 private:
  struct Found {
    std::string name;
    std::optional<ColumnType> stated;  ///< The type that an option gives.
    TypeGuess guess;
    bool is_key = false;
  };

  void add_of_type(const std::string& name, Type type) {
    if (Found* column = find_or_add(name); column != nullptr && !column->stated) column->stated = {.type = type};
  }

  /// Returns the field's new columns whose types are yet to be guessed.
  std::vector<Found*> meet(const std::vector<Field>& fields, std::size_t index) {
    std::vector<Found*> columns;
    for (const std::string& name : target_names(*options_, fields[index].name, names_of(fields))) {
      Found* column =
          trim(name).empty() || is_only_tested(*options_, name) ? nullptr : find_or_add(std::string(trim(name)));
      if (column == nullptr || column->stated) continue;
      if (fields[index].type)
        column->guess.add_declared({Cell::Kind::Null}, *fields[index].type);  // It may have no rows.
      columns.push_back(column);
    }
    return columns;
  }

  Found* find_or_add(const std::string& name) {
    if (existing_.find(name)) return nullptr;
    const std::string loose = loose_name(name);
    const auto [entry, is_new] = by_name_.try_emplace(loose);
    if (!is_new) return entry->second;
    const bool is_key = std::ranges::find(options_->key, loose, loose_name) != options_->key.end();
    entry->second =
        &found_.emplace_back(Found{name, std::nullopt, TypeGuess(spelling_for(*options_, name), is_key), is_key});
    for (const auto& [column, type] : options_->types) {
      if (loose_name(column) == loose) entry->second->stated = {.type = type};
    }
    return entry->second;
  }

  const LoadOptions* options_;
  ColumnNames existing_;
  bool matches_whole_rows_;
  std::vector<std::string> existing_names_;
  std::deque<Found> found_;
  std::unordered_map<std::string, Found*> by_name_;
};

}  // namespace

std::vector<NewColumn> survey_new_columns(std::span<const Part> parts, const LoadOptions& options,
                                          const std::vector<std::string>& key, const Table& table) {
  Survey survey(options, table);
  for (const Part& part : parts) survey.read(part, key);
  survey.add_flags();
  return survey.columns();
}

std::vector<std::string> survey_names(std::span<const Part> parts, const LoadOptions& options,
                                      const std::vector<std::string>& key, const std::vector<std::string>& columns) {
  std::vector<std::string> names;
  for (const Part& part : parts) {
    FileCursor cursor(part, options, key, columns);
    while (cursor.source().fields_may_grow() && cursor.record() != nullptr) cursor.advance();
    const std::vector<std::string> fields = names_of(cursor.source().fields());
    for (const std::string& field : fields) {
      std::ranges::copy(target_names(options, field, fields), std::back_inserter(names));
    }
  }
  return names;
}

Spelling spelling_for(const LoadOptions& options, const std::string& column) {
  Spelling spelling{.keep_spaces = options.keep_spaces,
                    .timezone = options.timezone,
                    .stored_timezone = options.zone_of_columns(),
                    .percent = options.percent,
                    .first_year = options.first_year};
  if (options.decimal_mark != DecimalMark::Unstated) spelling.decimal_mark = {options.decimal_mark, Origin::Given};
  for (const auto& [name, text] : options.nulls) {
    if (name.empty() || loose_name(name) == loose_name(column)) spelling.nulls.push_back(text);
  }
  for (const auto& [name, type] : options.types) {
    if (loose_name(name) == loose_name(column)) spelling.stated_type = type;
  }
  std::vector<std::string> own;
  std::vector<std::string> general;
  for (const auto& [name, format] : options.date_formats) {
    if (name.empty() || loose_name(name) == loose_name(column)) (name.empty() ? general : own).push_back(format);
  }
  if (!own.empty() || !general.empty()) spelling.date_formats = {own.empty() ? general : own, Origin::Given};
  return spelling;
}

}  // namespace upsert
