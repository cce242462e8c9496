// --once: what the log table says of a load's files, before the load is planned.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "loader/records/log_table.h"

namespace upsert {

/// Needs none of the load's files. Empty if the load is yet to
/// make the table or one of the columns of its key or scope, in which case no file can have been loaded.
std::optional<LoadIdentity> identify_load(Transaction& transaction, const LoadOptions& options,
                                          const std::optional<Table>& table);

/// Which folders of the load's `parts` give a column. The arguments must outlive the result.
FolderTest folders_that_count(const Table& table, const LoadOptions& options, std::span<const Part> parts);

/// Reads the log in a transaction of its own, which takes no lock. Returns the remote files that it holds for this
/// load, by their versions.
std::multimap<std::string, DeliveredFile> read_logged_versions(const LoadOptions& options, const RunOptions& run,
                                                               const Context& context);

/// The --set values, as a Delivery holds them.
std::string set_values_of(const LoadOptions& options);

}  // namespace upsert
