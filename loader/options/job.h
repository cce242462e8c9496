// Reading a job from its TOML file, and checking a job's options against each other.
#pragma once

#include <string>
#include <vector>
#include "loader/options/options.h"

namespace upsert {

/// `${NAME}` in a value comes from `variables`, or else the environment, and `$${` is a plain `${`. Paths in the file
/// are taken from its folder. Every fault is a Failure of kind Setup and its line.
/// If `database_is_given` elsewhere, the file's own is not looked at, so its variables need not be set.
Job read_job_file(const std::string& path, const std::vector<Assignment>& variables, bool database_is_given);

/// Throws a Failure of kind Setup that names both sides of a contradiction.
void validate(const Job& job);

/// The same if no database is named.
void require_database(const RunOptions& run);

}  // namespace upsert
