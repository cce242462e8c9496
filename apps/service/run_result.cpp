#include "apps/service/run_result.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "loader/reports/json_output.h"
#include "loader/reports/render.h"

namespace upsert {

RunResult RunResult::render(const RunLabel& label, const Report& report, boost::json::object json,
                            const Report& for_page) {
  json["id"] = label.id;
  json["load"] = json_text(label.load);
  json["file"] = label.file;
  if (!label.applies.empty()) json["applies"] = label.applies;
  if (!label.undoes.empty()) json["undoes"] = label.undoes;

  const bool has_counts = !report.error && !report.loads.empty();
  std::string line = fmt::format("{} {} {}{}: {}", report.started_text(), label.id, label.load,
                                 label.undoes.empty() ? "" : ", undo of " + label.undoes, outcome_line(report));
  if (has_counts) line += "; " + summary_line(report.loads.front());
  if (!report.problems.empty()) line += "; " + problem_line(report.problems.front());
  return {{.label = label,
           .status = report.status,
           .exit = exit_status(report.error),
           .json = serialise(json),
           .html = ReportHtml::of(for_page)},
          {report.status, report.error, report.seconds, has_counts ? report.loads.front().counts : Counts{}},
          printable(line)};
}

RunResult RunResult::cut_off(const RunLabel& label, Report::Clock::time_point started, ErrorKind kind,
                             const std::string& cause) {
  const bool is_unknown = kind == ErrorKind::CommitUnknown;
  Report report{.status = is_unknown ? Status::Unknown : Status::Failed,
                .error = kind,
                .started = started,
                .database = label.database,
                .problems = {{is_unknown ? "commit-unknown"_code : "interrupted"_code, cause,
                              is_unknown ? "the changes are wholly there or wholly absent; a preview of the "
                                           "same file tells which, unless it is an append"
                                         : ""}},
                .problem_count = 1};
  report.stop_clock();
  return render(label, report, report_json(report, 0), report);
}

}  // namespace upsert
