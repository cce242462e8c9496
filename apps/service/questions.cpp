#include "apps/service/questions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "core/base/text.h"
#include "core/values/date_formats.h"
#include "formats/registry.h"
#include "loader/options/declarations.h"
#include "loader/planning/column_names.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

/// Parts the names in an answer that has several sheets. A sheet's name cannot hold it.
constexpr char kBetweenSheets = '/';

struct Choice {
  std::string value;
  std::string label;
  std::vector<Assignment> options;  ///< The options that this answer sets.
};

struct PageQuestion {
  std::string_view name;
  std::string_view text;
  std::string_view raised_by;  ///< A problem raises the question if it offers this option.
  bool (*is_settled_by)(const LoadOptions&);
  std::vector<Choice> choices;  ///< Empty for the sheet, whose choices are in the file.
  /// The problem must offer the very value that a choice gives, as a date does that some format can read.
  bool needs_value = false;
};

Choice encoding_choice(const std::string& name, const std::string& label) {
  return {name, label, {{"encoding", name}}};
}

/// `first` is the field with which the dates start.
Choice date_order_choice(const std::string& value, const std::string& label, std::string_view first) {
  Choice choice{value, label};
  for (const std::string_view format : kUsualDateFormats) {
    if (format.starts_with(first)) choice.options.emplace_back("date-format", format);
  }
  return choice;
}

const std::vector<PageQuestion>& all_questions() {
  static const std::vector<PageQuestion> questions{
      {"sheet", "Which sheet has the rows?", "sheet",
       [](const LoadOptions& load) { return load.layout.sheet != Layout().sheet; }},
      {"encoding",
       "Which language is the file's text in?",
       "encoding",
       [](const LoadOptions& load) { return load.layout.encoding.has_value(); },
       {encoding_choice("cp1252", "Western European (Windows)"), encoding_choice("macintosh", "Western European (Mac)"),
        encoding_choice("cp1250", "Central European"), encoding_choice("cp1257", "Baltic"),
        encoding_choice("cp1251", "Cyrillic"), encoding_choice("cp1253", "Greek"), encoding_choice("cp1254", "Turkish"),
        encoding_choice("cp1255", "Hebrew"), encoding_choice("cp1256", "Arabic"), encoding_choice("cp874", "Thai"),
        encoding_choice("cp932", "Japanese"), encoding_choice("cp949", "Korean"),
        encoding_choice("gb18030", "Simplified Chinese"), encoding_choice("big5", "Traditional Chinese"),
        encoding_choice("utf-16le", "Unicode (UTF-16)")}},
      {"dates",
       "What does a date like 01/02/2020 mean?",
       "date-format",
       [](const LoadOptions& load) { return !load.date_formats.empty(); },
       {date_order_choice("day-first", "1 February: the day comes first", "%d"),
        date_order_choice("month-first", "January 2: the month comes first", "%m")},
       true},
      {"decimal",
       "How does the file write numbers?",
       "decimal-comma",
       [](const LoadOptions& load) { return load.decimal_mark != DecimalMark::Unstated; },
       {{"point", "1,234.5 with a decimal point", {{"decimal-point", ""}}},
        {"comma", "1.234,5 with a decimal comma", {{"decimal-comma", ""}}}}}};
  return questions;
}

void set_option(LoadOptions& load, const Assignment& setting) {
  for (const OptionGroup& group : declare_load_options(load)) {
    const auto option = std::ranges::find(group.options, setting.first, &Option::name);
    if (option != group.options.end()) option->apply(setting.second);
  }
}

std::vector<Assignment> options_for(const PageQuestion& question, const std::string& answer) {
  if (question.choices.empty()) {
    std::vector<Assignment> sheets;
    std::istringstream names(answer + kBetweenSheets);
    for (std::string name; std::getline(names, name, kBetweenSheets);) sheets.emplace_back(question.name, name);
    return sheets;
  }
  std::string values;
  for (const Choice& choice : question.choices) {
    if (choice.value == answer) return choice.options;
    values.append(values.empty() ? "" : ", ").append(choice.value);
  }
  throw setup_error("bad-option"_code, fmt::format("{}= takes one of {}", question.name, values));
}

struct Sheets {
  std::vector<std::string> names;  ///< Of those that have rows. The one that is read comes first.
  std::vector<std::string> alike;  ///< That one, and those with its header.
  bool need_choice = false;        ///< None is read unless it is named.
};

Sheets sheets_of(Layout layout, const File& upload) {
  try {
    const std::unique_ptr<RecordSource> source = open_source(upload, layout, {});
    Sheets sheets{{source->sheet()}, {source->sheet()}, layout.sheet.has_value()};
    for (const RecordSource::OtherSheet& other : source->other_sheets()) {
      sheets.names.push_back(other.name);
      if (other.has_same_header) sheets.alike.push_back(other.name);
    }
    return sheets;
  } catch (const Failure& failure) {  // The run has reported why the file cannot be read.
    for (const Remedy& remedy : failure.problem().hint.remedies) {
      if (layout.sheet || remedy.options.empty() || remedy.options.front().name != "sheet") continue;
      layout.sheet = remedy.options.front().value;
      if (layout.sheet) return sheets_of(layout, upload);
    }
    return {};
  }
}

std::vector<Choice> choices_among(const Sheets& sheets) {
  std::vector<Choice> choices;
  if (sheets.names.size() == 1 && !sheets.need_choice) return choices;
  for (const std::string& name : sheets.names) choices.push_back({name, name});
  if (sheets.alike.size() > 1) {
    choices.push_back({fmt::to_string(fmt::join(sheets.alike, std::string_view(&kBetweenSheets, 1))),
                       fmt::format("All sheets with these headings: {}", fmt::join(sheets.alike, ", "))});
  }
  return choices;
}

/// The engine takes a named sheet for the whole of the rows, but a person may only have picked one from a list.
std::optional<Notice> warn_of_unread(Sheets sheets, const LoadOptions& answered) {
  std::erase_if(sheets.alike, [&](const std::string& name) {
    return name == sheets.names.front() || std::ranges::count(answered.more_sheets, name) > 0;
  });
  if (sheets.alike.empty() || !answered.layout.sheet || !answered.rules().deletes_missing_rows()) return std::nullopt;
  return Notice{
      "unread-sheet"_code,
      fmt::format(
          "the same headings are on {}, which this leaves unread, so any rows that are only there count as deleted",
          list_of_names(sheets.alike))};
}

bool raises(const OptionValue& option, const PageQuestion& question) {
  if (option.name != question.raised_by) return false;
  return !question.needs_value || std::ranges::any_of(question.choices, [&](const Choice& choice) {
    return std::ranges::count(choice.options, option.value.value_or(""), &Assignment::second) > 0;
  });
}

boost::json::object question_json(const PageQuestion& question, const std::vector<Choice>& choices,
                                  const std::string* answer) {
  boost::json::array offered;
  for (const Choice& choice : choices)
    offered.emplace_back(boost::json::object{{"value", json_text(choice.value)}, {"label", json_text(choice.label)}});
  return {{"name", question.name},
          {"text", question.text},
          {"answer", answer != nullptr ? boost::json::value(json_text(*answer)) : boost::json::value()},
          {"choices", std::move(offered)}};
}

}  // namespace

bool is_question(std::string_view name) { return std::ranges::count(all_questions(), name, &PageQuestion::name) > 0; }

LoadOptions with_answers(const LoadOptions& load, const Answers& answers) {
  LoadOptions answered = load;
  for (const auto& [name, answer] : answers) {
    const PageQuestion& question = *std::ranges::find(all_questions(), name, &PageQuestion::name);
    if (question.is_settled_by(load)) {
      throw setup_error("conflicting-options"_code, fmt::format("the job has settled what {}= would choose", name));
    }
    for (const Assignment& setting : options_for(question, answer)) set_option(answered, setting);
  }
  return answered;
}

void Questions::hear(const Problem& problem) {
  for (const Remedy& remedy : problem.hint.remedies) {
    for (const PageQuestion& question : all_questions()) {
      if (std::ranges::any_of(remedy.options, [&](const OptionValue& option) { return raises(option, question); }))
        raised_.insert(question.name);
    }
  }
}

std::optional<Notice> Questions::conclude(const Report& report, const File& upload) {
  for (const Problem& problem : report.problems) hear(problem);
  // The file has settled what any other notice tells. A sheet that was left out is still a choice.
  if (std::ranges::count(report.notices, "other-sheets"_code, &Notice::code) > 0) raised_.insert("sheet");

  const LoadOptions answered = with_answers(*load_, *answers_);
  Sheets sheets;
  for (const PageQuestion& question : all_questions()) {
    const auto given = std::ranges::find(*answers_, question.name, &Assignment::first);
    const std::string* answer = given != answers_->end() ? &given->second : nullptr;
    if (question.is_settled_by(*load_) || (answer == nullptr && !raised_.contains(question.name))) continue;
    std::vector<Choice> choices = question.choices;
    if (choices.empty()) {
      sheets = sheets_of(answered.layout, upload);
      choices = choices_among(sheets.names.empty() ? sheets_of(load_->layout, upload) : sheets);
      if (answer == nullptr && !report.error && !sheets.names.empty()) answer = &sheets.names.front();
    }
    if (!choices.empty()) json_.emplace_back(question_json(question, choices, answer));
  }
  return warn_of_unread(sheets, answered);
}

}  // namespace upsert
