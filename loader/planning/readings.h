// All that is inferred from a column's stored values, where its declared type leaves their spelling open.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/values/table.h"
#include "formats/reading/reading.h"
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
  /// The values point into the sample, which must outlive them.
  std::vector<Value> values() const;

 private:
  std::string cells_;
};

/// Where one of `columns` has no native type for its values (dates in SQLite, say), makes it follow the format of its
/// stored values. Returns a sample for each table column, empty where none was taken. Text columns of `key` are sampled
/// too.
std::vector<ColumnSample> follow_stored_spellings(PlanningContext& context, Table& table,
                                                  std::span<const std::size_t> columns,
                                                  std::span<const std::size_t> key);

/// Sets `may_hold_dates` if a text key's sample holds only dates. Only `search_columns` can confirm it for all rows.
void suspect_dates(Column& column, const ColumnSample& sample);

/// Whether an index finds a key `column`'s values however they are spelt, and does so quickly.
bool can_look_up(const Column& column, const ColumnSample& sample);

/// An oracle that answers questions about a column by searching `table`. `context` must outlive the oracle.
ColumnOracle search_columns(PlanningContext& context, const Table& table);

}  // namespace upsert
