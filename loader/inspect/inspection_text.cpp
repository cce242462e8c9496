#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.h"
#include "loader/inspect/inspect.h"
#include "loader/inspect/key_search.h"
#include "loader/planning/column_names.h"
#include "loader/reports/render.h"

namespace upsert {
namespace {

using TextRow = std::vector<std::string>;

/// Pads each column to its widest cell.
std::string aligned(std::vector<TextRow> rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (TextRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], count_characters(row[i]));
    }
  }
  std::string text;
  for (const TextRow& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += row[i] + std::string(widths[i] - count_characters(row[i]) + 2, ' ');
    text.append(without_trailing_spaces(line)).push_back('\n');
  }
  return text;
}

std::string layout_line(const Inspection& inspection) {
  const FoundLayout& layout = inspection.layout;
  std::vector<std::string> facts;
  if (!inspection.format.empty()) facts.push_back(inspection.format);
  if (!layout.delimiter.empty()) facts.push_back("delimiter " + in_quotes(layout.delimiter));
  if (!inspection.sheets.empty()) facts.push_back("sheet " + in_quotes(inspection.sheets.front()));
  if (layout.header_line > 0) facts.push_back(fmt::format("header on line {}", layout.header_line));
  facts.push_back(counted(inspection.records, "record") + (layout.records ? " in " + in_quotes(*layout.records) : ""));
  return fmt::format("{}: {}", inspection.file, fmt::join(facts, ", "));
}

std::string fit_of(const InspectedColumn& column) {
  if (!column.table_column) return "no such column";
  return fmt::format("{} {}{}", column.misfits.count == 0 ? "fits" : "does not fit", *column.table_column,
                     column.table_type.empty() ? "" : " " + column.table_type);
}

std::string columns_text(const Inspection& inspection) {
  std::vector<TextRow> rows{{"column", "type", "empty"}};
  if (inspection.table) rows.back().push_back("table " + *inspection.table);
  rows.back().emplace_back("examples");
  for (const InspectedColumn& column : inspection.columns) {
    TextRow& row = rows.emplace_back(TextRow{column.name, column.type, std::to_string(column.empty)});
    if (inspection.table) row.push_back(fit_of(column));
    row.push_back(fmt::to_string(fmt::join(column.examples, " | ")));
  }
  return aligned(std::move(rows));
}

void add_counted_problem(std::vector<std::string>& lines, const std::string& what, const CountedProblem& problems) {
  if (problems.count == 0) return;
  lines.push_back(fmt::format("{}, from line {}: {}", what, problems.first.line, problems.first.message));
  if (const std::string hint = problems.first.hint.text(); !hint.empty()) lines.push_back("  hint: " + hint);
}

std::vector<std::string> findings_of(const Inspection& inspection) {
  std::vector<std::string> lines;
  if (inspection.sheets.size() > 1) {
    lines.push_back("other sheets: " + list_of_names({inspection.sheets.begin() + 1, inspection.sheets.end()}));
  }
  if (!inspection.columns_not_in_file.empty()) {
    lines.push_back("not in the file: " + list_of_names(inspection.columns_not_in_file));
  }
  add_counted_problem(lines, counted(inspection.bad_rows.count, "bad row"), inspection.bad_rows);
  for (const InspectedColumn& column : inspection.columns) {
    add_counted_problem(lines,
                        fmt::format("column {}: {}", in_quotes(column.name), counted(column.misfits.count, "bad cell")),
                        column.misfits);
  }
  for (const Notice& notice : inspection.notices) lines.push_back("notice: " + notice_line(notice));
  for (const std::vector<std::string>& key : inspection.keys)
    lines.push_back(fmt::format("key: {}", fmt::join(key, ", ")));
  if (inspection.keys.empty()) lines.push_back(fmt::format("no key of up to {} columns", kMostKeyColumns));
  return lines;
}

}  // namespace

std::string inspection_text(const Inspection& inspection) {
  std::string text = fmt::format("{}\n\n{}\n", printable(layout_line(inspection)), columns_text(inspection));
  for (const std::string& line : findings_of(inspection)) text += printable(line) + '\n';
  return text + '\n' + inspection.command + "\n\n" + job_text(inspection.load, inspection.questions);
}

}  // namespace upsert
