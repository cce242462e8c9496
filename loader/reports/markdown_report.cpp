// A report in GitHub's flavour of Markdown. Whatever comes from a file, a database or a user is in a code span or a
// code block, because outside those a forge makes links, mentions and pictures even of escaped text.
#include "loader/reports/render.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.h"
#include "loader/reports/listed_rows.h"

namespace upsert {
namespace {

/// Renderers disagree on how a span in a table may hold a bar or a backtick, so those go between spans, as entities.
std::string code(std::string_view text) {
  const std::string safe = printable(text);
  std::string markdown;
  for (std::string_view rest = safe; !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find_first_of("|`"));
    if (part.empty()) {
      markdown += fmt::format("&#{};", static_cast<int>(rest.front()));
    } else {
      const bool would_be_trimmed =
          part.starts_with(' ') && part.ends_with(' ') && part.find_first_not_of(' ') != std::string_view::npos;
      markdown += fmt::format("`{0}{1}{0}`", would_be_trimmed ? " " : "", part);
    }
    rest.remove_prefix(std::max<std::size_t>(part.size(), 1));
  }
  return markdown;
}

/// No text can end an indented block, as it could a fenced one.
std::string code_block(std::string_view lines) {
  std::string markdown;
  for (bool starts_line = true; const char each : lines) {
    if (starts_line) markdown += "    ";
    markdown += each;
    starts_line = each == '\n';
  }
  return markdown.empty() ? markdown : markdown + '\n';
}

/// A long value is cut, so that the place where it departs from `other` shows.
std::string value_markdown(const Value& value, const Value& other) {
  constexpr std::size_t kLongest = 200;
  constexpr std::size_t kShownBeforeChange = 40;
  if (!value.has_content()) return value.is_null() ? "*NULL*" : "";
  const std::string beside = to_text(other);
  const std::string text = told_from(to_text(value), beside);
  if (text.empty()) return "*empty*";
  const auto common = static_cast<std::size_t>(std::ranges::mismatch(text, beside).in1 - text.begin());
  const bool starts_late = std::max(text.size(), beside.size()) > kLongest && common > kShownBeforeChange;
  const std::string_view rest = starts_late ? last_of(text, text.size() - common + kShownBeforeChange) : text;
  const std::string_view shown = first_of(rest, kLongest);
  const std::string_view quote = trim(text) == text ? "" : "\"";
  return fmt::format("{1}{2}{0}{3}{1}", code(shown), quote, starts_late ? "…" : "", shown == rest ? "" : "…");
}

std::string cell_markdown(const ListedCell& cell) {
  const std::string value = value_markdown(cell.value, cell.old);
  return cell.old.is_absent() ? value : fmt::format("{} → {}", value_markdown(cell.old, cell.value), value);
}

std::string rows_markdown(const Preview& preview) {
  ChangeLister lister(preview);
  std::string markdown = "| |";
  std::string rule = "| --- |";
  for (const ListedColumn& column : lister.columns()) {
    markdown += fmt::format(" {} |", code(column.name));
    rule += column.is_number ? " ---: |" : " --- |";
  }
  markdown += '\n' + rule + '\n';
  for (const Preview::Change& change : preview.changes) {
    const ListedRow& row = lister.list(change);
    markdown += fmt::format("| {} |", label_of(row));
    for (const ListedCell& cell : row.cells) markdown += fmt::format(" {} |", cell_markdown(cell));
    markdown += '\n';
  }
  if (preview.all_changes == preview.changes.size()) return markdown + '\n';
  return markdown + fmt::format("\nThese are the first of each kind: {} of {} changes.\n\n", preview.changes.size(),
                                preview.all_changes);
}

std::string load_markdown(const LoadReport& load, bool is_refused) {
  std::vector<std::string> counts;
  for (const auto& [name, count] : named_counts(load.counts)) {
    if (name == "selects" || (count > 0 && name != "updates"))
      counts.push_back(fmt::format("{}: **{}**", count_label(load, name), count));
  }
  return fmt::format("### {}\n\n{}{}\n\n{}", code(load.table),
                     is_refused ? "The load was refused. This is what it would have done.\n\n" : "",
                     fmt::join(counts, ", "),
                     load.preview && !load.preview->changes.empty() ? rows_markdown(*load.preview) : "");
}

}  // namespace

std::string markdown_report(const Report& report) {
  std::string markdown = fmt::format("## upsert: {}\n\n", name_of(report.status));
  markdown += code_block(remarks_text(report, false));
  std::vector<std::string> unchanged;
  for (const LoadReport& load : report.loads) {
    // After any other failure, the counts are of work that was cut short.
    const bool is_refused = report.error == ErrorKind::Guard && load.preview;
    if (report.error && !is_refused) continue;
    if (load.has_changes() || load.counts.rejects + load.counts.skipped > 0) {
      markdown += load_markdown(load, is_refused);
    } else {
      unchanged.push_back(code(load.table));
    }
  }
  if (!unchanged.empty()) markdown += fmt::format("No changes in {}.\n\n", fmt::join(unchanged, ", "));
  if (report.changes_file) markdown += fmt::format("Every change is recorded in {}.\n\n", code(*report.changes_file));
  return report.error ? markdown : markdown + code(outcome_line(report)) + '\n';
}

}  // namespace upsert
