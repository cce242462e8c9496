#include "loader/service/run_result.h"

#include <fmt/core.h>

#include <cstring>

#include "core/text.h"
#include "loader/reports/html_report.h"
#include "loader/reports/json_report.h"
#include "loader/reports/text_report.h"

namespace upsert {

RunResult RunResult::render(const Report& report, const RunLabel& label, std::size_t show) {
  boost::json::object object = report_json(report, show);
  object["id"] = label.id;
  object["load"] = json_text(label.load);
  if (!label.applies.empty()) object["applies"] = label.applies;

  const bool has_counts = report.exit == Exit::Ok && !report.loads.empty();
  std::string line = fmt::format("{} {} {}: {}", report.started_text(), label.id, label.load, outcome_line(report));
  if (has_counts) line += "; " + summary_line(report.loads.front());
  if (!report.problems.empty()) line += "; " + problem_line(report.problems.front());
  return {{report.status, report.exit, report.seconds, has_counts ? report.loads.front().counts : Counts{}},
          printable(line),
          serialise(object),
          html_report(report)};
}

// Only the last part can hold a line end.
std::string RunResult::encode() const {
  return fmt::format("{}{}\n{}\n{}", std::string_view(reinterpret_cast<const char*>(&figures), sizeof figures),
                     log_line, json, html);
}

RunResult RunResult::decode(std::string_view bytes) {
  RunResult result;
  const std::string_view texts = bytes.substr(sizeof result.figures);
  std::memcpy(&result.figures, bytes.data(), sizeof result.figures);
  const std::size_t json_start = texts.find('\n') + 1;
  const std::size_t html_start = texts.find('\n', json_start) + 1;
  result.log_line = texts.substr(0, json_start - 1);
  result.json = texts.substr(json_start, html_start - 1 - json_start);
  result.html = texts.substr(html_start);
  return result;
}

}  // namespace upsert
