// The options of loads and runs. Each function's result writes to its argument, which must outlive it.
#pragma once

#include "loader/options/option.h"

namespace upsert {

OptionGroups declare_load_options(LoadOptions& load);
OptionGroup declare_export_options(ExportOptions& options);

/// How to reach the database and how to report: for every command.
OptionGroup declare_common_options(RunOptions& run);
OptionGroup declare_tuning_options(RunOptions& run);
/// For the commands that change a table, or preview that.
OptionGroup declare_preview_options(RunOptions& run);
/// What a job keeps a record of.
OptionGroup declare_record_options(RunOptions& run);

OptionGroup declare_job_options(std::vector<Assignment>& variables);

/// The first four, as `load` and a job file offer them.
OptionGroups declare_run_options(RunOptions& run);

/// For a command to which one option of a group means nothing.
OptionGroup without(OptionGroup group, std::string_view name);

}  // namespace upsert
