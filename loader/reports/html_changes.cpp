#include "loader/reports/html_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "loader/reports/html_rows.h"

namespace upsert {
namespace {

std::string bars_html(const Preview& preview, std::uint64_t changed_rows) {
  if (preview.changed_columns.empty()) return {};
  std::multimap<std::uint64_t, std::string_view, std::greater<>> columns;
  for (const auto& [name, count] : preview.changed_columns) columns.emplace(count, name);
  const std::uint64_t whole = std::max(changed_rows, columns.begin()->first);
  std::string html = R"(<h3>Changed columns</h3><dl class="bars">)";
  for (const auto& [count, name] : columns) {
    html += fmt::format(R"(<dt>{}</dt><dd><progress value="{}" max="{}" aria-hidden="true"></progress></dd>)"
                        "<dd>{} <small>of {}</small></dd>\n",
                        html_text(name), count, whole, with_commas(count), with_commas(whole));
  }
  return html + "</dl>\n";
}

std::string filter_html(const LoadReport& load) {
  std::string html = R"(<div class="filter">)";
  for (const Operation operation : {Operation::Update, Operation::Insert, Operation::Delete}) {
    if (std::ranges::count(load.preview.value().changes, operation, &Preview::Change::operation) == 0) continue;
    html += fmt::format(R"(<label class="{0}"><input type="checkbox" value="{0}" checked>{1}</label>)",
                        name_of(operation), count_label(load, std::string(name_of(operation)) + 's'));
  }
  return html + R"(<input type="search" placeholder="Search" aria-label="Search the rows"></div>)";
}

}  // namespace

std::string changes_html(const LoadReport& load) {
  const Preview& preview = load.preview.value();
  std::string html = bars_html(preview, load.counts.changed);
  if (preview.changes.empty()) return html;

  ChangeLister lister(preview);
  std::string rows;
  for (const Preview::Change& change : preview.changes) {
    ListedRow& row = lister.list(change);
    if (load.files.size() != 1) row.line = 0;  // A line does not say of which file it is.
    rows += row_html(lister.columns(), row);
  }
  const std::uint64_t shown = preview.changes.size();
  const std::string left_out =
      preview.all_changes > shown
          ? fmt::format("<small>the first of each kind: {} of {} changes, with {} left out</small> ",
                        with_commas(shown), with_commas(preview.all_changes), with_commas(preview.all_changes - shown))
          : "";
  return html + fmt::format(R"(<div class="changes list"><h3>Rows {}<output></output></h3>{})"
                            R"(<div class="rows" tabindex="0" role="region" aria-label="Rows">{}</div></div>)",
                            left_out, filter_html(load), table_html(lister.columns(), rows));
}

std::string with_commas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

}  // namespace upsert
