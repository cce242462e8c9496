#include "loader/reports/render.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "loader/reports/html_page.h"
#include "loader/reports/problem_groups.h"

namespace upsert {
namespace {

std::string tables_of(const Report& report) {
  std::string tables;
  for (const LoadReport& load : report.loads) tables.append(tables.empty() ? "" : ", ").append(load.table);
  return tables.empty() ? "upsert" : tables;
}

std::string heading_html(const Report& report) {
  return fmt::format(R"(<header><h1>{0} <span class="status {1}">{1}</span></h1><p class="outcome">{2}</p>)"
                     R"(<p class="aside">{3}{4}<time>{5}</time></p></header>)",
                     html_text(tables_of(report)), name_of(report.status), html_text(outcome_line(report)),
                     html_text(report.database), report.database.empty() ? "" : " · ", report.started_text());
}

std::string problems_html(const Report& report) {
  if (report.problems.empty()) return {};
  std::string html = R"(<section class="problems"><h2>Problems</h2><ul>)";
  const std::vector<ProblemGroup> groups = group_problems(report.problems);
  std::string_view last_hint;
  for (const ProblemGroup& group : groups) {
    html += "<li>" + html_text(problem_line(*group.listed.front()));
    if (group.count > 1) html += fmt::format("<p>{}</p>", html_text(others_line(group)));
    for (const std::string& hint : group.hints) {
      if (std::exchange(last_hint, hint) != hint) html += fmt::format(R"(<p class="aside">{}</p>)", html_text(hint));
    }
    html += "</li>\n";
  }
  if (const std::uint64_t rest = count_ungrouped(groups, report.problem_count); rest > 0) {
    html += fmt::format("<li>and {} more</li>", with_commas(rest));
  }
  return html + "</ul></section>\n";
}

std::string notices_html(const Report& report) {
  if (report.notices.empty()) return {};
  std::string html = R"(<section class="notices"><h2>Notices</h2><ul>)";
  for (const Notice& notice : report.notices) html += fmt::format("<li>{}</li>\n", html_text(notice_line(notice)));
  return html + "</ul></section>\n";
}

std::string counts_html(const LoadReport& load) {
  constexpr std::array<std::string_view, 5> kAlwaysShown{"selects", "inserts", "changed", "unchanged", "deletes"};
  std::string html = R"(<dl class="counts">)";
  for (const auto& [name, count] : named_counts(load.counts)) {
    if (name == "updates" || (count == 0 && std::ranges::count(kAlwaysShown, name) == 0)) continue;
    html += fmt::format(R"(<div class="{}"><dt>{}</dt><dd>{}</dd></div>)", count > 0 ? name : "none",
                        count_label(load, name), with_commas(count));
  }
  return html + "</dl>\n";
}

std::string load_html(const LoadReport& load, bool is_refused) {
  const std::string files = fmt::to_string(fmt::join(load.files, ", "));
  std::string html = fmt::format(R"(<section class="load"><h2><span class="source">{} →</span> {}</h2>)",
                                 html_text(files), html_text(load.table));
  if (is_refused) html += R"(<p class="aside">The load was refused. This is what it would have done.</p>)";
  html += counts_html(load);
  if (load.preview) html += changes_html(load);
  return html + "</section>\n";
}

}  // namespace

ReportHtml ReportHtml::of(const Report& report) {
  ReportHtml html{.title = fmt::format("{}: {}", tables_of(report), name_of(report.status)),
                  .opening = heading_html(report) + problems_html(report) + notices_html(report)};
  for (const LoadReport& load : report.loads) {
    // After any other failure, the counts are of work that was cut short.
    const bool is_refused = report.error == ErrorKind::Guard && load.preview;
    if (!report.error || is_refused) html.loads += load_html(load, is_refused);
  }
  if (report.changes_file) {
    html.closing =
        fmt::format(R"(<p class="aside">Every change is recorded in {}</p>)", html_text(*report.changes_file));
  }
  return html;
}

std::string ReportHtml::page() const {
  return html_page(
      {.title = title,
       .body = fmt::format(R"(<main><article class="report">{}{}{}</article></main>)", opening, loads, closing)});
}

std::string html_report(const Report& report) { return ReportHtml::of(report).page(); }

}  // namespace upsert
