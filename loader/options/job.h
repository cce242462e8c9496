// Reading a job from its TOML file, and checking a job's options against each other.
#pragma once

#include <string>
#include <vector>
#include "loader/options/options.h"

namespace upsert {

/// `${NAME}` in a value comes from `variables`, or else the environment. `${NAME:-text}` is `text` if NAME is unset or
/// empty, and `$${` is a plain `${`. Paths are relative to the job file's folder. Any mistake throws a Failure of kind
/// Setup with its line number. If `database_is_given`, the file's `db` key is ignored, so the variables in it need not
/// be set. The same goes for the loads that `only` leaves out, if it names any, and for each load's `file` if
/// `files_are_given`.
Job read_job_file(const std::string& path, const std::vector<Assignment>& variables, bool database_is_given,
                  const std::vector<std::string>& only = {}, bool files_are_given = false);

/// Throws a Failure of kind Setup that names both sides of a contradiction.
void validate(const Job& job);

/// The same for a `load` of the job whose `from_tables` have proved to stand for so many `tables`.
void validate_for_tables(const Job& job, const LoadOptions& load, std::size_t tables);

/// Throws a Failure of kind Setup if no database is named.
void require_database(const RunOptions& run);

}  // namespace upsert
