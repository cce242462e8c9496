#include "apps/service/run_result.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "loader/reports/json_output.h"
#include "loader/reports/render.h"

namespace upsert {

bool RunTarget::may_overlap(const RunTarget& other) const {
  const auto differ = [](const std::string& one, const std::string& another) {
    return !one.empty() && !another.empty() && one != another;
  };
  // The column's type is not known here, and may take `EU` for `eu`, or `07` for `7`.
  const auto loosely = [](const std::string& value) {
    const std::string folded = fold_unicode(trim(value));
    return folded.substr(std::min(folded.find_first_not_of('0'), folded.size()));
  };
  for (const auto& [column, value] : values) {
    for (const auto& [other_column, other_value] : other.values) {
      if (column == other_column && loosely(value) != loosely(other_value)) return false;
    }
  }
  return !differ(place, other.place) && !differ(database, other.database) && !differ(table, other.table);
}

RunResult RunResult::render(const RunLabel& label, const Report& report, boost::json::object json,
                            const Report& for_page) {
  json["id"] = label.id;
  json["load"] = json_text(label.load);
  json["file"] = label.file;
  if (!label.applies.empty()) json["applies"] = label.applies;
  if (!label.undoes.empty()) json["undoes"] = label.undoes;
  if (!label.target.scope.empty())
    json["scope"] = boost::json::array(label.target.scope.begin(), label.target.scope.end());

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
