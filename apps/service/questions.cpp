#include "apps/service/questions.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/values/date_formats.h"
#include "formats/registry.h"
#include "loader/options/declarations.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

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
        date_order_choice("month-first", "January 2: the month comes first", "%m")}},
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
  if (question.choices.empty()) return {{std::string(question.name), answer}};
  std::string values;
  for (const Choice& choice : question.choices) {
    if (choice.value == answer) return choice.options;
    values.append(values.empty() ? "" : ", ").append(choice.value);
  }
  throw setup_error("bad-option"_code, fmt::format("{}= takes one of {}", question.name, values));
}

/// The sheet that is read unless another is chosen, then the others that have rows. Empty unless there is a choice.
std::vector<Choice> sheets_of(const LoadOptions& load, const File& upload) try {
  const std::unique_ptr<RecordSource> source = open_source(upload, load.layout, {});
  std::vector<Choice> sheets{{source->sheet(), source->sheet()}};
  for (const RecordSource::OtherSheet& other : source->other_sheets()) sheets.push_back({other.name, other.name});
  if (sheets.size() == 1) sheets.clear();
  return sheets;
} catch (const Failure&) {  // The run has reported why the file cannot be read.
  return {};
}

bool is_raised(const PageQuestion& question, const Report& report) {
  const auto raises = [&](const Problem& problem) { return problem.hint.offers(question.raised_by); };
  // The file has settled what any other notice tells. A sheet that was left out is still a choice.
  return std::ranges::any_of(report.problems, raises) ||
         (question.choices.empty() && std::ranges::any_of(report.notices, raises));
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

boost::json::array questions_json(const LoadOptions& load, const Answers& answers, const Report& report,
                                  const File& upload) {
  boost::json::array questions;
  for (const PageQuestion& question : all_questions()) {
    const auto given = std::ranges::find(answers, question.name, &Assignment::first);
    if (question.is_settled_by(load) || (given == answers.end() && !is_raised(question, report))) continue;
    const std::vector<Choice> choices = question.choices.empty() ? sheets_of(load, upload) : question.choices;
    if (choices.empty()) continue;
    boost::json::value answer;
    if (question.choices.empty() && !report.error) answer = json_text(choices.front().value);
    if (given != answers.end()) answer = json_text(given->second);
    boost::json::array offered;
    for (const Choice& choice : choices) {
      offered.emplace_back(boost::json::object{{"value", json_text(choice.value)}, {"label", json_text(choice.label)}});
    }
    questions.emplace_back(boost::json::object{
        {"name", question.name}, {"text", question.text}, {"answer", answer}, {"choices", std::move(offered)}});
  }
  return questions;
}

}  // namespace upsert
