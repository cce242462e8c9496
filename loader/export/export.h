// Writing one snapshot of a table to a file, or to a folder of partitions.
#pragma once

#include "loader/options/context.h"
#include "loader/options/options.h"
#include "loader/reports/report.h"

namespace upsert {

/// Only reads the database, whatever the intent of `run`. Every failure is in the report, and none is thrown.
Report run_export(const ExportOptions& options, RunOptions run, const Context& context);

}  // namespace upsert
