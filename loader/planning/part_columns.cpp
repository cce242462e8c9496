#include "loader/planning/part_columns.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "formats/reading/type_guess.h"
#include "loader/planning/cell_tests.h"
#include "loader/planning/column_names.h"
#include "loader/planning/file_cursor.h"
#include "loader/planning/survey.h"
#include "sources/hive.h"

namespace upsert {
namespace {

bool is_same_name(const std::string& given, const std::string& column) {
  return loose_name(given) == loose_name(column) || loose_name(with_words_divided(given)) == loose_name(column);
}

bool is_in_key(const LoadOptions& options, const std::string& name) {
  return std::ranges::any_of(options.key, [&](const std::string& column) { return is_same_name(name, column); });
}

PartColumn column_of_folder(const Part& part, const FolderColumn& folder, const std::string& name) {
  using enum PartColumn::Origin;
  const PartColumn::Origin origin = folder.position >= part.entry().named_length ? FoundFolder : NamedFolder;
  if (!folder.value) return {name, origin, Cell::Kind::Null};
  if (!is_utf8(*folder.value)) return {name, origin, Cell::Kind::Error, "the folder's name is not UTF-8"};
  return {name, origin, Cell::Kind::Quoted, *folder.value};
}

}  // namespace

std::vector<PartColumn> columns_of_part(const Part& part, const LoadOptions& options) {
  std::vector<PartColumn> columns;
  if (options.file_column) {
    columns.push_back({*options.file_column, PartColumn::Origin::FileName, Cell::Kind::Quoted,
                       is_utf8(part.name()) ? part.name() : printable(part.name())});
  }
  for (const FolderColumn& folder : folder_columns_of(part.name())) {
    for (const std::string& name : target_names(options, folder.name, {})) {
      columns.push_back(column_of_folder(part, folder, name));
    }
  }
  return columns;
}

std::vector<std::string> names_from_paths(std::span<const Part> parts, const LoadOptions& options) {
  std::set<std::string> names;
  for (const Part& part : parts) {
    for (PartColumn& column : columns_of_part(part, options)) names.insert(std::move(column.name));
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> key_from_headers(std::span<const Part> parts, const LoadOptions& options,
                                          std::vector<std::string> key) {
  for (const std::string& name : names_from_paths(parts, options)) {
    std::erase_if(key, [&](const std::string& column) { return is_same_name(name, column); });
  }
  return key_from_file(options, std::move(key));
}

void add_new_path_columns(std::span<const Part> parts, const LoadOptions& options, const Table& table,
                          std::vector<NewColumn>& columns) {
  const ColumnNames existing(table);
  std::vector<std::pair<std::string, TypeGuess>> guesses;
  for (const Part& part : parts) {
    for (const PartColumn& column : columns_of_part(part, options)) {
      const bool is_key = is_in_key(options, column.name);
      const auto is_it = [&](const std::string& name) { return loose_name(name) == loose_name(column.name); };
      if ((column.origin == PartColumn::Origin::NamedFolder && !is_key) || existing.find(column.name) ||
          is_only_tested(options, column.name) || std::ranges::any_of(columns, is_it, &NewColumn::name)) {
        continue;
      }
      auto guess = std::ranges::find_if(guesses, [&](const auto& each) { return is_it(each.first); });
      if (guess == guesses.end()) {
        guesses.emplace_back(column.name, TypeGuess(spelling_for(options, column.name), is_key));
        guess = std::prev(guesses.end());
      }
      guess->second.add({column.kind, column.text}, column.origin == PartColumn::Origin::FileName);
    }
  }
  for (const auto& [name, guess] : guesses) {
    NewColumn& column = columns.emplace_back(NewColumn{name, guess.result()});
    for (const auto& [typed, type] : options.types) {
      if (loose_name(typed) == loose_name(name)) column.type = {.type = type};
    }
  }
}

}  // namespace upsert
