#include "loader/planning/column_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/nearest_name.h"
#include "core/base/text.h"
#include "loader/options/option.h"

namespace upsert {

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
                    {hint_at_nearest(name, names_), "its columns are " + list_of_names(names_)});
}

namespace {

/// The parts of all the `lists`. A text that `is_name` as it stands is not divided.
std::vector<std::string> divide_names(const std::vector<std::string>& lists, const auto& is_name) {
  std::vector<std::string> names;
  for (const std::string& text : lists) {
    if (text.find_first_of(",\"") == std::string::npos || is_name(text)) {
      names.push_back(text);
    } else {
      read_list(text, names);
    }
  }
  return names;
}

/// A name that is exactly one of two fields such as "v" and "V" leaves the other alone.
bool names_field(const std::string& name, const std::string& field, std::span<const std::string> fields) {
  return name == field || (loose_name(name) == loose_name(field) && std::ranges::find(fields, name) == fields.end());
}

}  // namespace

std::vector<std::string> ignored_names(const LoadOptions& options, std::span<const std::string> fields) {
  return divide_names(options.ignored, [&](const std::string& text) {
    return std::ranges::find(fields, loose_name(text), loose_name) != fields.end();
  });
}

void note_unmatched(std::string_view option, const std::vector<std::string>& names, std::span<const std::string> fields,
                    Notices& notices) {
  for (const std::string& name : names) {
    if (std::ranges::any_of(fields, [&](const std::string& field) { return names_field(name, field, fields); }))
      continue;
    notices.push_back({"unmatched-name"_code,
                       fmt::format("{} {} matches no column, so it has no effect", option, in_quotes(name)),
                       hint_at_nearest(name, fields)});
  }
}

std::vector<std::string> target_names(const LoadOptions& options, const std::string& field,
                                      std::span<const std::string> fields) {
  const auto is_field = [&](const std::string& name) { return names_field(name, field, fields); };
  std::vector<std::string> names;
  if (std::ranges::any_of(ignored_names(options, fields), is_field)) return names;
  for (const auto& [from, to] : options.renames) {
    if (is_field(from)) names.push_back(to);
  }
  if (names.empty()) names.push_back(field);
  // `--rename _id.$oid=_id` puts a part of an object in the object's place.
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::any_of(options.renames, [&](const Assignment& each) {
      return loose_name(each.second) == loose_name(name) && leads_through(each.first, field);
    });
  });
  return names;
}

LoadOptions with_names_divided(LoadOptions load, const std::optional<Table>& table) {
  const auto is_column = [&](const std::string& text) { return table && ColumnNames(*table).find(text); };
  for (auto* list : {&load.key, &load.scope_groups, &load.newer, &load.stamps, &load.not_compared, &load.insert_only}) {
    *list = divide_names(*list, is_column);
  }
  return load;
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
  return {ErrorKind::BadFile,
          Problem{"missing-column"_code,
                  fmt::format("the file has no column {} for {}; its columns are {}", in_quotes(column), purpose,
                              list_of_names(fields)),
                  {hint_at_nearest(column, fields), hint_at_header(any_value("rename", "NAME=" + column))},
                  file}};
}

}  // namespace upsert
