// The option declarations. The returned options write to the function's argument, which must outlive them.
#pragma once

#include "loader/options/option.h"

namespace upsert {

OptionGroups declare_load_options(LoadOptions& load);
/// Those of a load's options that a copy of a whole database is likely to need.
OptionGroups declare_copy_options(LoadOptions& load);
/// Sets those that a copy takes for granted. Call it once the user's own have been applied.
void imply_copy_options(LoadOptions& load);
OptionGroup declare_export_options(ExportOptions& options);

/// How to reach the database and how to report: for every command.
OptionGroup declare_common_options(RunOptions& run);
OptionGroup declare_tuning_options(RunOptions& run);
/// For the commands that change a table or preview a change.
OptionGroup declare_preview_options(RunOptions& run);
/// The options that choose which records a run keeps.
OptionGroup declare_record_options(RunOptions& run);

/// The SQL that runs around the merges.
OptionGroup declare_sql_options(RunOptions& run);
/// For a command that reads no job file: the values of that SQL's parameters.
OptionGroup with_variables(OptionGroup sql_options, RunOptions& run);

OptionGroup declare_job_options(std::vector<Assignment>& variables);
Option declare_cascade(bool& cascade);
Option declare_only(std::vector<std::string>& names);

/// The common, tuning, preview and record options, as `load` and a job file offer them.
OptionGroups declare_run_options(RunOptions& run);

/// Returns `group` without the option `name`, for a command to which that option does not apply.
OptionGroup without(OptionGroup group, std::string_view name);

}  // namespace upsert
