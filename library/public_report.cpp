#include "library/public_report.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "loader/reports/json_output.h"
#include "loader/reports/render.h"

namespace upsert {
namespace {

Call::Load public_load(const LoadReport& load) {
  const Counts& counts = load.counts;
  return {.table = load.table,
          .selects = counts.records(),
          .inserts = counts.inserts,
          .updates = counts.updates(),
          .changed = counts.changed,
          .unchanged = counts.unchanged,
          .deletes = counts.deletes,
          .duplicates = counts.duplicates,
          .skipped = counts.skipped,
          .rejects = counts.rejects,
          .markers = counts.markers};
}

Call::Problem public_problem(const Problem& problem) {
  Call::Problem result{problem.message, problem.hint.text(), problem.file,
                       problem.line,    problem.column,      problem.code.name};
  for (const Remedy& remedy : problem.hint.remedies) {
    if (remedy.options.empty()) continue;
    auto& options = result.remedies.emplace_back(Call::Remedy{remedy.text}).options;
    for (const auto& [name, value, use] : remedy.options) {
      options.push_back(
          {name, use == OptionValue::Use::Give ? value : std::nullopt, static_cast<Call::Remedy::Use>(use)});
    }
  }
  return result;
}

Call::Report with_notices(const Notices& notices, Call::Report report) {
  std::ranges::transform(notices, std::back_inserter(report.notices), notice_line);
  std::ranges::transform(notices, std::back_inserter(report.notice_details), public_problem);
  return report;
}

std::string without_last_line_end(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

std::string summary_of(Report report) {
  for (LoadReport& load : report.loads) load.preview.reset();
  return without_last_line_end(remarks_text(report, false) + results_text(report, 0, false));
}

Call::Report report_of_inspection(const Inspection& inspection) {
  return with_notices(inspection.notices, {.status = "inspected",
                                           .summary = without_last_line_end(inspection_text(inspection)),
                                           .json = serialise(inspection_json(inspection))});
}

Call::Report report_of_run(Report report, std::size_t show) {
  Call::Report result = with_notices(report.notices, {.status = std::string(name_of(report.status)),
                                                      .exit = exit_status(report.error),

                                                      .json = serialise(report_json(report, show)),
                                                      .html = html_report(report)});
  for (const LoadReport& load : report.loads) result.loads.push_back(public_load(load));
  std::ranges::transform(report.problems, std::back_inserter(result.problems), public_problem);
  result.summary = summary_of(std::move(report));
  return result;
}

}  // namespace

Call::Report public_report(EngineCommand::Result result, std::size_t show) {
  if (const auto* inspection = std::get_if<Inspection>(&result)) return report_of_inspection(*inspection);
  return report_of_run(std::get<Report>(std::move(result)), show);
}

}  // namespace upsert
