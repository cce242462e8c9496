#include "loader/reports/html_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/base/text.h"
#include "loader/reports/html_page.h"

namespace upsert {
namespace {

// These sizes are in bytes.
constexpr std::size_t kLongValue = 80;  ///< A longer value scrolls in its cell, and an update marks what it changes.
constexpr std::size_t kLongestShownValue = 1000;
constexpr std::size_t kShownAroundChange = 24;
constexpr std::size_t kShownOfChange = 60;  ///< At each end of a changed part.

/// Only the two ends of `text`, if it is long.
std::string ends_html(std::string_view text, std::size_t at_each_end) {
  if (text.size() <= 3 * at_each_end) return html_text(text);
  const std::string_view first = first_of(text, at_each_end);
  const std::string_view last = last_of(text, at_each_end);
  return fmt::format("{}<i>… {} bytes …</i>{}", html_text(first), with_commas(text.size() - first.size() - last.size()),
                     html_text(last));
}

/// Where `text` has `part`. In repetitive text, the occurrence that is closest to `place` is the likely one.
std::size_t find_nearest(std::string_view text, std::string_view part, std::size_t place) {
  const std::size_t earlier = text.rfind(part, place);
  const std::size_t later = text.find(part, place);
  return earlier != std::string_view::npos && place - earlier <= later - place ? earlier : later;
}

struct Replacement {
  std::string_view old;
  std::string_view now;
};

/// Appends the parts in which two texts differ, in order. `splits` bounds how often a part is halved at text that both
/// have.
void find_replacements(std::string_view old, std::string_view now, int splits, std::vector<Replacement>& found) {
  const auto common_start = std::ranges::mismatch(old, now).in1 - old.begin();
  const std::size_t start = first_of(old, static_cast<std::size_t>(common_start)).size();
  old.remove_prefix(start);
  now.remove_prefix(start);
  const auto common_end = std::ranges::mismatch(old.rbegin(), old.rend(), now.rbegin(), now.rend()).in1 - old.rbegin();
  const std::size_t end = last_of(old, static_cast<std::size_t>(common_end)).size();
  old.remove_suffix(end);
  now.remove_suffix(end);

  const std::size_t middle = first_of(old, old.size() / 2).size();
  const std::string_view kept = old.substr(middle, kShownAroundChange);
  const std::size_t at = find_nearest(now, kept, middle);
  if (splits > 0 && kept.size() == kShownAroundChange && at != std::string_view::npos) {
    find_replacements(old.substr(0, middle), now.substr(0, at), splits - 1, found);
    find_replacements(old.substr(middle), now.substr(at), splits - 1, found);
  } else if (!old.empty() || !now.empty()) {
    found.push_back({old, now});
  }
}

std::string difference_html(std::string_view old, std::string_view now) {
  constexpr int kMostSplits = 3;
  std::vector<Replacement> replacements;
  find_replacements(old, now, kMostSplits, replacements);
  std::string html;
  const char* kept = old.data();
  for (const Replacement& each : replacements) {
    html += ends_html({kept, each.old.data()}, kShownAroundChange);
    if (!each.old.empty()) html += "<del>" + ends_html(each.old, kShownOfChange) + "</del>";
    if (!each.now.empty()) html += "<ins>" + ends_html(each.now, kShownOfChange) + "</ins>";
    kept = each.old.data() + each.old.size();
  }
  return html + ends_html({kept, old.data() + old.size()}, kShownAroundChange);
}

/// NULL and empty text are shown in `<i>`, so that they cannot be mistaken for the texts "NULL" and "empty". Quotes
/// show outer spaces.
std::string value_html(const Value& value) {
  if (value.is_absent()) return {};
  if (value.is_null()) return "<i>NULL</i>";
  const std::string text = to_text(value);
  if (text.empty()) return "<i>empty</i>";
  if (text.size() <= kLongValue) return trim(text) == text ? html_text(text) : "<q>" + html_text(text) + "</q>";
  const std::string_view shown = first_of(text, kLongestShownValue);
  return fmt::format(R"(<span class="long">{}</span>{})", html_text(shown),
                     shown == text ? "" : fmt::format("<i>… {} bytes in all</i>", with_commas(text.size())));
}

std::string cell_html(const ListedCell& cell) {
  if (cell.old.is_absent()) return value_html(cell.value);
  const std::string old = told_from(to_text(cell.old), to_text(cell.value));
  const std::string now = told_from(to_text(cell.value), to_text(cell.old));
  if (old != now && !old.empty() && !now.empty() && std::max(old.size(), now.size()) > kLongValue) {
    return difference_html(old, now);
  }
  return fmt::format("<del>{}</del> <ins>{}</ins>", value_html(cell.old.has_content() ? Value::text(old) : cell.old),
                     value_html(cell.value.has_content() ? Value::text(now) : cell.value));
}

std::string_view class_of(const ListedColumn& column) {
  if (column.is_key) return "key";
  return column.is_number ? "number" : "text";
}

}  // namespace

std::string row_html(const ListedColumns& columns, const ListedRow& row) {
  std::string html = fmt::format(R"(<tr class="{0}"><th scope="row"><span>{1}</span>{2}</th>)", name_of(row.kind),
                                 label_of(row), row.line > 0 ? fmt::format(" <small>line {}</small>", row.line) : "");
  for (std::size_t i = 0; i < columns.size(); ++i) {
    html += fmt::format(R"(<td class="{}{}" data-column="{}">{}</td>)", class_of(columns[i]),
                        row.cells[i].old.is_absent() ? "" : " altered", html_text(columns[i].name),
                        cell_html(row.cells[i]));
  }
  return html + "</tr>\n";
}

std::string table_html(const ListedColumns& columns, std::string_view rows) {
  std::string headings;
  for (const ListedColumn& column : columns) {
    headings += fmt::format(R"(<th scope="col" class="{}">{}</th>)", class_of(column), html_text(column.name));
  }
  return fmt::format("<table><thead><tr><td></td>{}</tr></thead>\n<tbody>\n{}</tbody></table>", headings, rows);
}

}  // namespace upsert
