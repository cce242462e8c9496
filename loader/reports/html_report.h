// A report as one self-contained page. It is whole without JavaScript, which adds only the filter.
#pragma once

#include <cstddef>
#include <string>

#include "loader/reports/report.h"

namespace upsert {

/// How many changes of each kind the page lists, and so how many a Preview for it should keep.
inline constexpr std::size_t kReportedChanges = 200;

/// For a run that ended in any way. The report is the page's one `<article>`, which the service's page also shows.
std::string html_report(const Report& report);

}  // namespace upsert
