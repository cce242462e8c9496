// Everything that the workers need to know about one load. A plan does not change once the load has started.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "core/plan/rules.h"
#include "core/rows/partitioner.h"
#include "core/values/table.h"

namespace upsert {

/// Which of several records with one key is loaded.
enum class Duplicates : std::uint8_t { Last, First, Error };

/// How many of a load's records have a value for a column.
enum class Presence : std::uint8_t { Always, Sometimes, Never };
/// One for each of a plan's columns.
using Presences = std::vector<Presence>;

/// A column's part in a load. A key column is neither compared nor updated.
struct Role {
  bool compared = false;  ///< A difference here makes the row changed.
  bool updated = false;   ///< Written when the row has changed.
};

struct PlanColumn {
  Column column;
  Role role;
  std::string constant;   ///< One encoded cell for the records that have none of their own, or empty.
  bool scoped = false;    ///< Only rows that hold `constant` belong to the load.
  bool is_filled = true;  ///< False for a column that is only read, so that a deleted row can be recorded whole.
  std::optional<std::int64_t> above;  ///< Only rows whose value here is greater are read.
  std::string null_counts_as;         ///< In an undo, the encoded default of a column that was added since the load.

  const ColumnType& type() const { return column.type; }
  const std::string& name() const { return column.name; }
};

struct SoftDelete {
  std::size_t column = 0;  ///< Its constant is the value of a live row.
  std::string mark;        ///< One encoded cell.
};

/// Every row of a load, from the file or the table, has one cell for each of `columns`, the key's first.
struct Plan {
  Table table;
  std::vector<PlanColumn> columns;
  std::size_t key_size = 0;

  Rules rules;
  Duplicates duplicates = Duplicates::Last;
  bool keyless = false;              ///< The "key" is the whole row, and its repeats are kept.
  bool multiple_matches = false;     ///< A key may match several rows.
  bool exact_keys = false;           ///< Look-alikes are not looked for.
  bool counts_equal_rows = true;     ///< In a replay: a key must have as many rows as a change's `copies` says.
  std::optional<std::size_t> newer;  ///< The column by whose value a stored row may be newer than its record.
  std::optional<SoftDelete> soft_delete;
  std::string timezone = "UTC";

  bool may_look_up = false;  ///< An index finds each key, and the load needs no other rows.
  bool key_is_indexed = false;
  bool key_is_unique = false;  ///< By an index.
  bool addresses_hold = true;  ///< Nothing moves a row between the select and the write.
  FanOut fan_out;

  /// The index in `columns` of the one that a foreign key calls `name`.
  std::optional<std::size_t> find_column(std::string_view name) const;

  /// A soft delete also writes to rows that the file does not name, and several of those may share a key.
  bool key_names_one_row() const { return !keyless && !multiple_matches && !soft_delete; }

  /// The presence of rows that have a value for every column that is filled.
  Presences planned_presence() const;

  /// Whether inserts must keep the file's order. If not, they are sorted by key, which makes index updates about twice
  /// as fast.
  bool inserts_in_file_order(const Presences& presence) const;

  /// The key columns that the server folds. A row's values are followed by one folded value for each.
  std::vector<std::size_t> folded_columns() const;
  /// Whether the file's rows must pass through the server to get their stored form or their key.
  bool needs_server() const;
  /// The columns whose default some inserts take and others do not.
  std::vector<std::size_t> sometimes_defaulted_columns(const Presences& presence) const;
};

/// `sku "A-1", bin NULL`, for the key among `cells`.
std::string describe_key(const Plan& plan, std::string_view cells);

/// The same for the first few of all the values.
std::string describe_row(const Plan& plan, std::string_view cells);

}  // namespace upsert
