// The engine's entry points for a load, an apply and an undo.
#pragma once

#include "loader/options/context.h"
#include "loader/options/options.h"
#include "loader/reports/report.h"

namespace upsert {

/// Runs a job's loads. The report holds the outcome: nothing is thrown, and no worker or temporary file is left.
Report run_job(const Job& job, const Context& context);

/// Runs an apply or an undo, with the same guarantees as `run_job`.
Report run_replay(const Replay& replay, const Context& context);

/// The memory for each of `runs` that are under way at once. Throws a Failure if that is too little for one.
std::uint64_t share_of_memory(const RunOptions& options, std::size_t runs);

}  // namespace upsert
