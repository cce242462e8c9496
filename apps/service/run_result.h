// What the service keeps of a run's report: its figures, and each rendering of it.
#pragma once

#include <string>
#include <string_view>

#include "loader/reports/report.h"

namespace upsert {

struct RunLabel {
  std::string id;
  std::string load;
  std::string applies;  ///< The id of the dry run that this run carries out, if any.
};

struct RunResult {
  struct Figures {
    Status status = Status::Failed;
    std::optional<ErrorKind> error;
    double seconds = 0;
    Counts counts;
  };

  Figures figures;
  std::string log_line;
  std::string json;
  std::string html;

  /// The JSON lists up to `show` rows of each kind.
  static RunResult render(const Report& report, const RunLabel& label, std::size_t show);
};

}  // namespace upsert
