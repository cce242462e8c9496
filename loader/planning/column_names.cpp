#include "loader/planning/column_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/problem.h"
#include "core/base/text.h"

namespace upsert {

std::string with_words_divided(std::string_view name) {
  std::string divided;
  for (const char c : name) {
    const bool follows_word =
        !divided.empty() && (divided.back() != ascii_upper(divided.back()) || is_digit(divided.back()));
    if (follows_word && c != ascii_lower(c)) divided.push_back('_');
    divided.push_back(c);
  }
  return divided;
}

ColumnNames::ColumnNames(const Table& table) : table_(table.name) {
  for (const Column& column : table.columns) {
    exact_.emplace(column.name, names_.size());
    loose_.emplace(loose_name(column.name), names_.size());
    names_.push_back(column.name);
  }
}

std::optional<std::size_t> ColumnNames::find(const std::string& name) const {
  for (const std::string& spelling : {name, std::string(trim(name))}) {
    if (const auto exact = exact_.find(spelling); exact != exact_.end()) return exact->second;
  }
  const std::string loose = loose_name(name);
  const auto [first, end] = loose_.equal_range(loose_.contains(loose) ? loose : loose_name(with_words_divided(name)));
  if (first == end) return std::nullopt;
  if (std::next(first) == end) return first->second;
  throw Failure(ErrorKind::BadFile, "ambiguous-column"_code,
                fmt::format("{} could be column {} or {}", in_quotes(name), in_quotes(names_[first->second]),
                            in_quotes(names_[std::next(first)->second])),
                offer(any_value("rename"), "give the exact name, with {} if it is a file's"));
}

std::size_t ColumnNames::require(const std::string& name, std::string_view flag) const {
  try {
    if (const auto column = find(name)) return *column;
  } catch (const Failure& ambiguity) {
    throw Failure(ErrorKind::Setup, ambiguity.problems());
  }
  throw setup_error("no-column"_code,
                    fmt::format("{}: table {} has no column {}", flag, in_quotes(table_), in_quotes(name)),
                    "its columns are " + list_of_names(names_));
}

std::vector<std::string> target_names(const LoadOptions& options, const std::string& field,
                                      std::span<const std::string> fields) {
  // A flag that names one of two columns such as "v" and "V" exactly leaves the other alone.
  const auto names_field = [&](const std::string& name) {
    return name == field || (loose_name(name) == loose_name(field) && std::ranges::find(fields, name) == fields.end());
  };
  std::vector<std::string> names;
  if (std::ranges::any_of(options.ignored, names_field)) return names;
  for (const auto& [from, to] : options.renames) {
    if (names_field(from)) names.push_back(to);
  }
  if (names.empty()) names.push_back(field);
  return names;
}

std::vector<std::string> names_of(const std::vector<Field>& fields) {
  std::vector<std::string> names(fields.size());
  std::ranges::transform(fields, names.begin(), &Field::name);
  return names;
}

std::string list_of_names(const std::vector<std::string>& names) {
  constexpr std::size_t kMostListed = 12;
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), kMostListed); ++i) {
    list += (i > 0 ? ", " : "") + in_quotes(names[i]);
  }
  return names.size() > kMostListed ? fmt::format("{} and {} more", list, names.size() - kMostListed) : list;
}

Hint hint_at_header(OptionValue rename) {
  return {offer(std::move(rename), "if a column has another name, give {}"),
          offer(any_value("sheet"), "if the header is on another sheet, {}"),
          offer(any_value("skip-rows"), "if it is further down, {}"),
          offer(any_value("columns"), "if there is none, {}")};
}

Failure file_lacks_column(const std::string& file, const std::vector<std::string>& fields, const std::string& column,
                          std::string_view purpose) {
  return {ErrorKind::BadFile, Problem{"missing-column"_code,
                                      fmt::format("the file has no column {} for {}; its columns are {}",
                                                  in_quotes(column), purpose, list_of_names(fields)),
                                      hint_at_header(any_value("rename", "NAME=" + column)), file}};
}

}  // namespace upsert
