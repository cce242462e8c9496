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
  if (profile.sniffer.ends_like_total() && profile.reading.totals_line.origin != Origin::Given) {
    advice.assume("the last row looks like a total; is it to be left out?",
                  {{"skip-footer", "1"}, {"skip-footer", "0"}});
  } else if (profile.has_short_rows) {
    advice.assume("some rows are shorter than the header; do they only leave out empty cells?", {{"short-rows", ""}});
  }
}

void pin_decimal_mark(const Profile& profile, Advice& advice) {
  const auto needs_mark = [](const ColumnClues& clues) { return clues.holds_numbers() && clues.numbers().need_mark; };
  if (std::ranges::none_of(profile.sniffer.columns, needs_mark)) return;
  const Setting<DecimalMark>& mark = profile.reading.columns.front().spelling.decimal_mark;
  if (mark.was_found()) advice.settle({mark.value == DecimalMark::Comma ? "decimal-comma" : "decimal-point", ""});
}

void settle_column(const ColumnProfile& column, const Spelling& spelling, const ColumnClues& clues, Advice& advice) {
  const bool holds_no_words = clues.holds_numbers() || clues.holds_dates();
  for (const std::string& word : clues.null_words()) {
    if (word == kNullOfDumps && spelling.stated_type != Type::Text) {
      advice.settle({"null", word});
    } else if (holds_no_words && word.starts_with('-')) {  // In accounts, a dash is often zero.
      advice.assume(fmt::format("does {} in column {} stand for no value?", in_quotes(word), in_quotes(column.heading)),
                    {{"null", fmt::format("{}={}", column.name, word)}});
    } else if (holds_no_words && !equal_ignoring_ascii_case(word, "nan")) {
      advice.settle({"null", fmt::format("{}={}", column.name, word)});
    }
  }
  // A new column would be text, so as to keep the signs.
  if (clues.holds_numbers() && clues.numbers().have_signs && !column.stored && !column.stated) {
    advice.settle({"type", column.name + "=decimal"});
  }
  const std::optional<std::string> format = clues.holds_dates() ? clues.shown_date_format() : std::nullopt;
  if (format && spelling.date_formats.origin != Origin::Given)
    advice.settle({"date-format", fmt::format("{}={}", column.name, *format)});
}

void ask_about_numbers(const Profile& profile, Advice& advice) {
  std::string doubtful;
  std::string percentage;
  for (std::size_t i = 0; i < profile.columns.size(); ++i) {
    const ColumnClues& clues = profile.sniffer.columns[i];
    if (!clues.holds_numbers()) continue;
    if (doubtful.empty() && clues.numbers().need_mark) doubtful = profile.columns[i].heading;
    if (percentage.empty()) percentage = clues.numbers().percentage;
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

void ask_about_dates(const Profile& profile, Advice& advice) {
  for (std::size_t i = 0; i < profile.columns.size(); ++i) {
    const ColumnProfile& column = profile.columns[i];
    const ColumnClues& clues = profile.sniffer.columns[i];
    if (!clues.holds_dates() || !profile.reading.columns[i].spelling.date_formats.value.empty()) continue;
    std::vector<OptionUse> choices;
    for (const std::string& format : clues.fitting_date_formats())
      choices.push_back({"date-format", column.name + '=' + format});
    if (choices.empty()) continue;
    advice.ask(fmt::format("how does column {} write its dates?", in_quotes(column.heading)), std::move(choices));
  }
}

/// Whether each column of numbers or dates has one as its heading too.
bool header_looks_like_record(const Profile& profile) {
  bool has_such_column = false;
  for (const ColumnProfile& column : profile.columns) {
    const ColumnType type = column.own_type();
    if (!type.holds_numbers() && !type.holds_dates() && type.type != Type::Instant) continue;
    ColumnClues heading;
    heading.add({Cell::Kind::Bare, column.name});
    if (!heading.holds_numbers() && !heading.holds_dates()) return false;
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
  const auto has_dump_nulls = std::ranges::count(advice.settings(), OptionUse{"null", std::string(kNullOfDumps)}) > 0;
  if (has_dump_nulls && profile.layout.delimiter == "\t" && !advice.has("format")) {
    advice.ask("is the file a database's dump, in which a backslash starts an escape?", {{"format", "copy"}});
  }
  if (profile.sheets.size() > 1) {
    std::vector<OptionUse> choices;
    choices.reserve(profile.sheets.size());
    for (const std::string& sheet : profile.sheets) choices.push_back({"sheet", sheet});
    advice.ask("which sheet is to be loaded? Only the first was read", std::move(choices));
  }
}

/// A load with no key takes the first row for the header, and does not look for a wrapper without a table.
void pin_layout(const Reading& reading, Advice& advice) {
  if (reading.header_line.was_found() && reading.header_line.value > 1)
    advice.settle({"skip-rows", std::to_string(reading.header_line.value - 1)});
  if (reading.delimiter.was_found() && reading.delimiter.value != ",")
    advice.settle({"delimiter", reading.delimiter.value == "\t" ? "tab" : reading.delimiter.value});
  if (reading.record_list.was_found()) advice.settle({"records", *reading.record_list.value});
}

}  // namespace

Profile settle_reading(const Subject& subject, Advice& advice) {
  for (;;) {
    Profile profile = read_in_some_encoding(subject, advice);
    const std::size_t revision = advice.revision();
    settle_rows(profile, advice);
    if (advice.revision() != revision) continue;
    pin_decimal_mark(profile, advice);
    for (std::size_t i = 0; i < profile.columns.size(); ++i)
      settle_column(profile.columns[i], profile.reading.columns[i].spelling, profile.sniffer.columns[i], advice);
    if (advice.revision() != revision) continue;

    pin_layout(profile.reading, advice);
    ask_about_layout(profile, advice);
    ask_about_numbers(profile, advice);
    ask_about_dates(profile, advice);
    return profile;
  }
}

}  // namespace upsert
