// Planning the conditions that choose among a file's records.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/reading/reading.h"
#include "loader/options/options.h"

namespace upsert {

/// One test for each column that the options `where` or `delete_when` name. `columns` has one element for each of
/// `table`'s. Throws a Failure if a condition's value does not suit its column.
std::vector<CellTest> plan_cell_tests(const LoadOptions& options, const Table& table,
                                      std::span<const PlanColumn> columns, const ColumnOracle& oracle);

/// Whether a condition names this field.
bool is_tested(const LoadOptions& options, const std::string& field);

/// Whether a condition names the file's column `field`, and no other option does. Such a column only steers the load.
bool is_only_tested(const LoadOptions& options, const std::string& field);

}  // namespace upsert
