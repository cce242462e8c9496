#include "apps/service/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

namespace upsert {
namespace {

struct Advice {
  std::string_view option;
  std::string_view instead;  ///< `{}` stands for the table's columns.
};

constexpr std::string_view kHeadingsFirst = "put the headings in one row, at the top";
constexpr std::string_view kSaveAsWorkbook = "save it as .xlsx";
constexpr std::string_view kPlainNumbers = "write numbers with no thousands separators, or save the file as .xlsx";

/// If a clause names several options, the earliest entry here counts.
constexpr std::array kAdvice{
    Advice{"rename", "rename the heading to one of these: {}"},
    Advice{"null", "leave a cell empty if it has no value"},
    Advice{"format", kSaveAsWorkbook},
    Advice{"quote", kSaveAsWorkbook},
    Advice{"short-rows", "give every row all its cells, or save the file as .xlsx"},
    Advice{"encoding", "save it as .xlsx, or as \"CSV UTF-8\""},
    Advice{"date-format", "write dates like 2020-12-31"},
    Advice{"first-year", "write years with four digits"},
    Advice{"timezone", "write the time with its offset, like 2020-12-31 09:00+01:00"},
    Advice{"decimal-point", kPlainNumbers},
    Advice{"decimal-comma", kPlainNumbers},
    Advice{"percent", "write the number without its % sign, as the table should hold it"},
    Advice{"skip-footer", "remove any row of totals"},
    Advice{"skip-rows", kHeadingsFirst},
    Advice{"columns", kHeadingsFirst},
    Advice{"sheet", "put all the rows on one sheet, or choose a sheet"},
    Advice{"records", "keep only one list of records in the file"},
    Advice{"ignore", "remove the columns that the table does not have"},
    Advice{"set", "add the missing columns to the file"},
    Advice{"absent", "give every record all the key's fields"},
    Advice{"duplicates", "keep one row for each key"},
    Advice{"keep-spaces", "take the outer spaces out of the file's keys"},
    Advice{"whole", "if the file is whole, end its last line with a line break, or save it as .xlsx"},
    Advice{"skip-conflicts", "to change these rows all the same, preview a file that has the values you want"},
    Advice{"wait", "try again in a moment"},
};

bool names_an_option(std::string_view text) { return text.find(kOptionMark) != std::string_view::npos; }

/// The parts between semicolons. One in a quoted value divides nothing.
std::vector<std::string_view> clauses_of(std::string_view text) {
  std::vector<std::string_view> clauses;
  bool is_quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') is_quoted = !is_quoted;
    if (is_quoted || !text.substr(i).starts_with("; ")) continue;
    clauses.push_back(text.substr(start, i - start));
    start = i + 2;
  }
  if (start < text.size()) clauses.push_back(text.substr(start));
  return clauses;
}

std::string advice_for(std::string_view clause, std::span<const std::string> columns) {
  std::vector<std::string> options;
  spell_options(clause, [&](std::string_view name) { return options.emplace_back(name); });
  if (options.empty()) return std::string(clause);
  const auto* advice = std::ranges::find_first_of(kAdvice, options, {}, &Advice::option);
  if (advice != kAdvice.end()) return fmt::format(fmt::runtime(advice->instead), fmt::join(columns, ", "));
  return fmt::format("if the file is right as it is, ask whoever runs this service about the setting \"{}\"",
                     options.front());
}

}  // namespace

Problem in_page_terms(Problem problem, std::span<const std::string> columns) {
  std::vector<std::string_view> clauses = clauses_of(problem.message);
  const std::string hint = problem.hint.text();
  // A message states its cause first, and may go on with advice.
  if (!clauses.empty()) clauses.erase(clauses.begin());
  std::erase_if(clauses, std::not_fn(names_an_option));
  std::ranges::copy(clauses_of(hint), std::back_inserter(clauses));
  std::vector<std::string> advice;
  for (const std::string_view clause : clauses) {
    std::string instead = advice_for(clause, columns);
    if (std::ranges::count(advice, instead) == 0) advice.push_back(std::move(instead));
  }
  problem.message = without_option_advice(problem.message);
  problem.hint = fmt::to_string(fmt::join(advice, "; "));
  return problem;
}

std::string without_option_advice(std::string_view marked) {
  std::string text;
  for (const std::string_view clause : clauses_of(marked)) {
    if (text.empty() || !names_an_option(clause)) text.append(text.empty() ? "" : "; ").append(clause);
  }
  if (const std::size_t aside = text.find(" (" + std::string(kOptionMark)); aside != std::string::npos) {
    text.erase(aside, text.find(')', aside) + 1 - aside);
  }
  return spell_options(text, [](std::string_view name) { return "the load's " + std::string(name); });
}

}  // namespace upsert
