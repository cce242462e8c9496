// The renderings of a report: text for a terminal, JSON for programs, an HTML page, and Markdown.
#pragma once

#include <boost/json/value.hpp>
#include <cstddef>
#include <string>
#include "loader/reports/report.h"

namespace upsert {

/// For standard output: each load's preview, with `show` rows of each kind, its counts, and how the run ended.
/// Empty if the run failed.
std::string results_text(const Report& report, std::size_t show, bool colour);

/// For standard error: the notices, then the problems and what they meant for the database.
std::string remarks_text(const Report& report, bool colour);

/// `stocks selects:12 inserts:5 updates:7 (changed:3 unchanged:4)`
std::string summary_line(const LoadReport& load);
/// Whether the database changed: `committed in 0.02 s: 7 -> 12 rows`.
std::string outcome_line(const Report& report);
/// `orders.csv:3001: column "amount": "12.3O" is not a number`
std::string problem_line(const Problem& problem);
/// The same for a notice, with its hint.
std::string notice_line(const Notice& notice);

/// A preview lists up to `show` rows of each kind.
boost::json::object report_json(const Report& report, std::size_t show);

/// How many changes of each kind the page lists, and so how many a Preview for it should keep.
inline constexpr std::size_t kReportedChanges = 200;

/// For a run that ended in any way. The report is the page's one `<article>`, which the service's page also shows.
std::string html_report(const Report& report);
/// The same for a pull request, in GitHub's flavour of Markdown.
std::string markdown_report(const Report& report);

}  // namespace upsert
