// The engine's entry points for a load, an apply and an undo.
#pragma once

#include "loader/options/context.h"
#include "loader/options/options.h"
#include "loader/reports/report.h"

namespace upsert {

/// However the job ends, the report says so, nothing is thrown, and no worker or temporary file is left.
Report run_job(const Job& job, const Context& context);

/// However it ends, the report says so, nothing is thrown, and no worker or temporary file is left.
Report run_replay(const Replay& replay, const Context& context);

}  // namespace upsert
