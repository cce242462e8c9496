#include "loader/inspect/settling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "loader/planning/column_names.h"

namespace upsert {
namespace {

constexpr std::string_view kNullOfDumps = "\\N";

bool is_number_type(Type type) { return type == Type::Integer || type == Type::Real || type == Type::Decimal; }
bool is_date_type(Type type) { return type == Type::Date || type == Type::Timestamp || type == Type::Instant; }

/// Whether the table or the user gives the column a type for which `is_wanted` holds, or neither gives it one.
bool may_have_type(const ColumnProfile& column, bool (*is_wanted)(Type)) {
  if (column.stored) return is_wanted(column.stored->type.type);
  return !column.stated || is_wanted(column.stated->type);
}

bool is_of_numbers(const ColumnProfile& column) {
  return column.clues.has_only_numbers() && may_have_type(column, is_number_type);
}

bool is_of_dates(const ColumnProfile& column) {
  return column.clues.has_only_dates() && may_have_type(column, is_date_type);
}

/// For text that is not UTF-8. In UTF-16, an ASCII letter has a zero byte after or before it.
std::string likely_encoding(const Part& part) {
  std::array<char, 2> start{1, 1};
  part.open()->read_at(0, start);
  if (start[0] == '\0') return "utf-16be";
  return start[1] == '\0' ? "utf-16le" : "cp1252";
}

Profile read_in_some_encoding(const Subject& subject, Advice& advice) {
  try {
    return read_profile(subject, advice.options());
  } catch (const Failure& failure) {
    const Problem& problem = failure.problem();
    if (advice.has("encoding") || problem.code != "bad-encoding"_code) throw;
    advice.assume(fmt::format("line {} is not UTF-8; what is the file's encoding?", problem.line),
                  {{"encoding", likely_encoding(subject.part)}});
  }
  return read_profile(subject, advice.options());
}

/// Rows that are misread spoil the clues to the values, so these come first.
void settle_rows(const Profile& profile, Advice& advice) {
  if (profile.ends_like_total && !advice.has("skip-footer")) {
    advice.assume("the last row looks like a total; is it to be left out?",
                  {{"skip-footer", "1"}, {"skip-footer", "0"}});
  } else if (profile.has_short_rows) {
    advice.assume("some rows are shorter than the header; do they only leave out empty cells?", {{"short-rows", ""}});
  }
}

void settle_decimal_mark(const Profile& profile, Advice& advice) {
  if (advice.options().decimal_mark != DecimalMark::Unstated) return;
  bool shows_point = false;
  bool shows_comma = false;
  bool needs_mark = false;
  for (const ColumnProfile& column : profile.columns) {
    if (!is_of_numbers(column)) continue;
    const SpellingClues::Numbers& numbers = column.clues.numbers();
    shows_point |= numbers.show_point;
    shows_comma |= numbers.show_comma;
    needs_mark |= numbers.show_comma || !numbers.ambiguous.empty();
  }
  if (needs_mark && shows_point != shows_comma) advice.settle({shows_comma ? "decimal-comma" : "decimal-point", ""});
}

void settle_column(const ColumnProfile& column, Advice& advice) {
  const bool holds_no_words = is_of_numbers(column) || is_of_dates(column);
  for (const std::string& word : column.clues.null_words()) {
    if (word == kNullOfDumps && !column.spelling.is_stated_text) {
      advice.settle({"null", word});
    } else if (holds_no_words && word.starts_with('-')) {  // In accounts, a dash is often zero.
      advice.assume(fmt::format("does {} in column {} stand for no value?", in_quotes(word), in_quotes(column.heading)),
                    {{"null", fmt::format("{}={}", column.name, word)}});
    } else if (holds_no_words && !equal_ignoring_ascii_case(word, "nan")) {
      advice.settle({"null", fmt::format("{}={}", column.name, word)});
    }
  }
  // A new column would be text, so as to keep the signs.
  if (is_of_numbers(column) && column.clues.numbers().have_signs && !column.stored && !column.stated) {
    advice.settle({"type", column.name + "=decimal"});
  }
  // With a year of two digits, any of the three numbers could be the year.
  const std::vector<std::string> formats = column.clues.date_formats();
  if (is_of_dates(column) && column.spelling.date_formats.empty() && formats.size() == 1 && formats[0].ends_with('Y')) {
    advice.settle({"date-format", fmt::format("{}={}", column.name, formats[0])});
  }
}

void ask_about_numbers(const Profile& profile, Advice& advice) {
  std::string doubtful;
  std::string percentage;
  for (const ColumnProfile& column : profile.columns) {
    if (!is_of_numbers(column)) continue;
    const SpellingClues::Numbers& numbers = column.clues.numbers();
    if (doubtful.empty() && (numbers.show_comma || !numbers.ambiguous.empty())) doubtful = column.heading;
    if (percentage.empty()) percentage = numbers.percentage;
  }
  if (!doubtful.empty() && advice.options().decimal_mark == DecimalMark::Unstated) {
    advice.ask(fmt::format("what is the decimal mark in column {}?", in_quotes(doubtful)),
               {{"decimal-point", ""}, {"decimal-comma", ""}});
  }
  if (!percentage.empty() && !advice.has("percent")) {
    advice.ask(fmt::format("is {} to be stored divided by 100, as a fraction?", in_quotes(percentage)),
               {{"percent", "fraction"}, {"percent", "points"}});
  }
}

void ask_about_dates(const ColumnProfile& column, Advice& advice) {
  if (!is_of_dates(column) || !column.spelling.date_formats.empty()) return;
  std::vector<Setting> choices;
  for (const std::string& format : column.clues.date_formats()) {
    choices.push_back({"date-format", fmt::format("{}={}", column.name, format)});
  }
  if (choices.empty()) return;
  advice.ask(fmt::format("how does column {} write its dates?", in_quotes(column.heading)), std::move(choices));
}

/// Whether each column of numbers or dates has one as its heading too.
bool header_looks_like_record(const Profile& profile) {
  bool has_such_column = false;
  for (const ColumnProfile& column : profile.columns) {
    if (!is_number_type(column.own_type().type) && !is_date_type(column.own_type().type)) continue;
    SpellingClues heading(false);
    heading.add(column.name);
    if (!heading.has_only_numbers() && !heading.has_only_dates()) return false;
    has_such_column = true;
  }
  return has_such_column && profile.layout.header_line > 0;
}

void ask_about_layout(const Profile& profile, Advice& advice) {
  if (header_looks_like_record(profile)) {
    std::vector<std::string> names(profile.columns.back().field + 1);
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("column{}", i + 1);
    advice.ask(fmt::format("line {} looks like a record; if there is no header, what are the columns called?",
                           profile.layout.header_line),
               {{"columns", fmt::to_string(fmt::join(names, ","))}});
  }
  const auto has_dump_nulls = std::ranges::count(advice.settings(), Setting{"null", std::string(kNullOfDumps)}) > 0;
  if (has_dump_nulls && profile.layout.delimiter == "\t" && !advice.has("format")) {
    advice.ask("is the file a database's dump, in which a backslash starts an escape?", {{"format", "copy"}});
  }
  if (profile.sheets.size() > 1) {
    std::vector<Setting> choices;
    choices.reserve(profile.sheets.size());
    for (const std::string& sheet : profile.sheets) choices.push_back({"sheet", sheet});
    advice.ask("which sheet is to be loaded? Only the first was read", std::move(choices));
  }
}

/// A load with no key takes the first row for the header, and does not look for a wrapper without a table.
void pin_layout(const FoundLayout& layout, Advice& advice) {
  if (layout.header_line > 1 && !advice.has("skip-rows")) {
    advice.settle({"skip-rows", std::to_string(layout.header_line - 1)});
  }
  if (!layout.delimiter.empty() && layout.delimiter != "," && !advice.has("delimiter")) {
    advice.settle({"delimiter", layout.delimiter == "\t" ? "tab" : layout.delimiter});
  }
  if (layout.records) advice.settle({"records", *layout.records});
}

}  // namespace

Profile settle_reading(const Subject& subject, Advice& advice) {
  for (;;) {
    Profile profile = read_in_some_encoding(subject, advice);
    const std::size_t revision = advice.revision();
    settle_rows(profile, advice);
    if (advice.revision() != revision) continue;
    settle_decimal_mark(profile, advice);
    for (const ColumnProfile& column : profile.columns) settle_column(column, advice);
    if (advice.revision() != revision) continue;

    pin_layout(profile.layout, advice);
    ask_about_layout(profile, advice);
    ask_about_numbers(profile, advice);
    for (const ColumnProfile& column : profile.columns) ask_about_dates(column, advice);
    return profile;
  }
}

}  // namespace upsert
