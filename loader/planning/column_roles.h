// The role that the options give each column: constant, scope, not compared, or not updated.
#pragma once

#include <vector>

#include "core/plan/plan.h"
#include "core/values/value.h"
#include "formats/reading/reading.h"
#include "loader/options/options.h"

namespace upsert {

struct ColumnRoles {
  /// One for each table column, as if the file had every column and there were no key.
  std::vector<PlanColumn> columns;
  std::vector<std::size_t> newer;
  std::optional<SoftDelete> soft_delete;
  std::optional<Versioning> history;
};

/// `now` is the run's time. Throws a Failure if a flag names no column, does not suit its column, or contradicts
/// another.
ColumnRoles assign_roles(const Table& table, const LoadOptions& options, const std::vector<std::size_t>& key,
                         const Value& now, const ColumnOracle& oracle);

/// What `--scope` asks of the table's columns. Throws a Failure if a value does not suit its column.
std::vector<Predicate> scope_predicates(const Table& table, const LoadOptions& options, const ColumnOracle& oracle);

/// Converts a `condition` of `option` for `column`. Throws a Failure if it does not suit the column.
Bound bound_of(const Condition& condition, const Column& column, const LoadOptions& options, const ColumnOracle& oracle,
               std::string_view option);

/// The encoded cell that `column` stores for the run's time, `now`. It is no finer than a column of the `other` type
/// can hold.
std::string run_time_for(Column column, const ColumnType& other, const Value& now, const LoadOptions& options,
                         const ColumnOracle& oracle, std::string_view option);

/// The names of the columns to which a flag gives a value.
std::vector<std::string> columns_filled_by_flags(const LoadOptions& options);

/// The encoded cell that `column` would store for the value that `option` gives it. Throws a Failure if it is bad.
std::string convert_option_value(const Column& column, const LoadOptions& options, const ColumnOracle& oracle,
                                 const Cell& cell, std::string_view option);

}  // namespace upsert
