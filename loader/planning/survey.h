// Reading a load's files to their ends for their columns and types, where the plan cannot be made from a header alone.
#pragma once

#include <span>
#include <vector>

#include "core/values/conversion.h"
#include "loader/options/options.h"
#include "sources/source.h"

namespace upsert {

/// The columns that `table` lacks and the load would fill: first those in the files, in order, then those that options
/// fill. `key` lists the columns that each file's header must name.
std::vector<NewColumn> survey_new_columns(std::span<const Part> parts, const LoadOptions& options,
                                          const std::vector<std::string>& key, const Table& table);

/// The names, after --rename and --ignore, of all columns that the files have. `key` and `columns` are as for a
/// FileCursor.
std::vector<std::string> survey_names(std::span<const Part> parts, const LoadOptions& options,
                                      const std::vector<std::string>& key,
                                      const std::vector<std::string>& columns = {});

/// What the options say of how the files spell the values of the column called `column`.
Spelling spelling_for(const LoadOptions& options, const std::string& column);

}  // namespace upsert
