#include "apps/service/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

namespace upsert {
namespace {

struct FileAdvice {
  std::string_view option;
  std::string_view instead;  ///< `{}` stands for the table's columns.
};

constexpr std::string_view kHeadingsFirst = "put the headings in one row, at the top";
constexpr std::string_view kSaveAsWorkbook = "save it as .xlsx";
constexpr std::string_view kPlainNumbers = "write numbers with no thousands separators, or save the file as .xlsx";

constexpr std::array kAdvice{
    FileAdvice{"rename", "rename the heading to one of these: {}"},
    FileAdvice{"null", "leave a cell empty if it has no value"},
    FileAdvice{"format", kSaveAsWorkbook},
    FileAdvice{"quote", kSaveAsWorkbook},
    FileAdvice{"short-rows", "give every row all its cells, or save the file as .xlsx"},
    FileAdvice{"encoding", "save it as .xlsx, or as \"CSV UTF-8\""},
    FileAdvice{"date-format", "write a date that the calendar has, like 2020-12-31"},
    FileAdvice{"first-year", "write years with four digits"},
    FileAdvice{"timezone", "write the time with its offset, like 2020-12-31 09:00+01:00"},
    FileAdvice{"decimal-point", kPlainNumbers},
    FileAdvice{"decimal-comma", kPlainNumbers},
    FileAdvice{"percent", "write the number without its % sign, as the table should hold it"},
    FileAdvice{"skip-footer", "remove any row of totals"},
    FileAdvice{"skip-rows", kHeadingsFirst},
    FileAdvice{"columns", kHeadingsFirst},
    FileAdvice{"sheet", "choose the sheets that have the rows"},
    FileAdvice{"records", "keep only one list of records in the file"},
    FileAdvice{"ignore", "remove the columns that the table does not have"},
    FileAdvice{"set", "add the missing columns to the file"},
    FileAdvice{"absent", "give every record all the key's fields"},
    FileAdvice{"duplicates", "keep one row for each key"},
    FileAdvice{"keep-spaces", "take the outer spaces out of the file's keys"},
    FileAdvice{"whole", "if the file is whole, end its last line with a line break, or save it as .xlsx"},
    FileAdvice{"skip-conflicts", "leave these rows as they are now, or preview a file that has the values you want"},
    FileAdvice{"other-database", "preview the file again"},
    FileAdvice{"wait", "try again in a moment"},
};

}  // namespace

Problem in_page_terms(Problem problem, std::span<const std::string> columns) {
  Hint hint;
  std::string setting;
  for (const Remedy& remedy : problem.hint.remedies) {
    std::string text = remedy.text;
    if (!remedy.options.empty()) {
      const auto* advice = std::ranges::find(kAdvice, remedy.options.front().name, &FileAdvice::option);
      if (advice == kAdvice.end() && setting.empty()) setting = remedy.options.front().name;
      text = advice == kAdvice.end() ? "" : fmt::format(fmt::runtime(advice->instead), fmt::join(columns, ", "));
    }
    if (std::ranges::count(hint.remedies, text, &Remedy::text) == 0) hint += text;
  }
  if (!setting.empty())
    hint +=
        fmt::format("if the file is right as it is, ask whoever runs this service about the setting \"{}\"", setting);
  problem.hint = std::move(hint);
  return without_option_advice(std::move(problem));
}

Notice without_option_advice(Notice notice) {
  std::erase_if(notice.hint.remedies, [](const Remedy& remedy) { return !remedy.options.empty(); });
  spell_options_in(notice, [](std::string_view name) { return "the load's " + std::string(name); });
  return notice;
}

}  // namespace upsert
