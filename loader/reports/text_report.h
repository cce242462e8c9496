// A report as a terminal or a log shows it. Users' text cannot steer the terminal.
#pragma once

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

}  // namespace upsert
