// How a column's values are read and spelt, where its declared type does not say it all.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/values/conversion.h"
#include "core/values/table.h"
#include "loader/planning/planning_context.h"

namespace upsert {

/// Makes `column` read its values as `type`, as --type asks. Throws a Failure if the column could not store them.
void read_as(Column& column, Type type);

/// A few of a column's stored values.
class ColumnSample {
 public:
  ColumnSample() = default;
  explicit ColumnSample(std::string cells) : cells_(std::move(cells)) {}

  bool empty() const { return cells_.empty(); }
  /// They refer to the sample.
  std::vector<Value> values() const;

 private:
  std::string cells_;
};

/// Gives those of the table's `columns` that have no type for their values the spelling of the stored ones. Returns a
/// sample for each of the table's columns, which is empty unless it was taken. Text columns of the `key` get one too.
std::vector<ColumnSample> follow_stored_spellings(PlanningContext& context, Table& table,
                                                  std::span<const std::size_t> columns,
                                                  std::span<const std::size_t> key);

/// Notes whether a text key may hold nothing but dates. Only `search_columns` can be sure of it.
void suspect_dates(Column& column, const ColumnSample& sample);

/// Whether an index finds a key `column`'s values however they are spelt, and does so quickly.
bool can_look_up(const Column& column, const ColumnSample& sample);

/// Answers questions on `table` by searching it. `context` must outlive the result.
ColumnOracle search_columns(PlanningContext& context, const Table& table);

}  // namespace upsert
