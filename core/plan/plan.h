// Everything that the workers need to know about one load.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "core/rows/partitioner.h"
#include "core/values/table.h"

namespace upsert {

enum class Mode : std::uint8_t {
  Upsert,
  Insert,
  Update,
  Sync,
  Append,
  Replay,  ///< Each record is a recorded change: see workers/steps/replay.h.
};
enum class Duplicates : std::uint8_t { Last, First, Error };

/// How many of a load's records have a value for a column.
enum class Presence : std::uint8_t { Always, Sometimes, Never };

/// A column's part in a load. A key column is neither compared nor updated.
struct Role {
  bool compared = false;  ///< A difference here makes the row changed.
  bool updated = false;   ///< Written when the row has changed.
};

struct PlanColumn {
  Column column;
  Role role;
  std::string constant;  ///< One encoded cell for the records that have none of their own, or empty.
  bool scoped = false;   ///< Only rows that hold `constant` belong to the load.
  Presence presence = Presence::Always;
  std::optional<std::int64_t> above;  ///< Only rows whose value here is greater are read.
  std::string null_counts_as;         ///< In an undo, the encoded default of a column that was added since the load.

  const ColumnType& type() const { return column.type; }
  const std::string& name() const { return column.name; }
};

struct SoftDelete {
  std::size_t column = 0;  ///< Its constant is the value of a live row.
  std::string mark;        ///< One encoded cell.
};

/// The last cell of a file whose last line has no line end.
struct CutCell {
  std::uint64_t record = 0;
  std::size_t column = 0;
  std::string text;
};

/// What the split has learnt of the files, and the match needs to know.
struct FileTraits {
  bool has_literals = false;     ///< See core/rows/literals.h.
  bool may_round_reals = false;  ///< They are delimited text, in which SQLite's shell gives a double only 15 digits.
  bool may_hide_blank_rows = false;  ///< A stored row with no values would have been passed over as a blank line.
  std::vector<CutCell> cut_cells;    ///< In file order.
};

/// Every row of a load, from the file or the table, has one cell for each of `columns`, the key's first.
struct Plan {
  Table table;
  std::vector<PlanColumn> columns;
  std::size_t key_size = 0;

  Mode mode = Mode::Upsert;
  Duplicates duplicates = Duplicates::Last;
  bool keyless = false;           ///< The "key" is the whole row, and its repeats are kept.
  bool multiple_matches = false;  ///< A key may match several rows.
  bool exact_keys = false;        ///< Look-alikes are not looked for.
  std::optional<std::size_t> newer;
  std::optional<SoftDelete> soft_delete;
  std::string timezone = "UTC";

  bool may_look_up = false;  ///< An index finds each key, and the load needs no other rows.
  bool key_is_indexed = false;
  bool key_is_unique = false;  ///< By an index.
  bool addresses_hold = true;  ///< Nothing moves a row between the select and the write.
  FanOut fan_out;
  FileTraits files;

  /// The index in `columns` of the one that a foreign key calls `name`.
  std::optional<std::size_t> find_column(std::string_view name) const;

  bool inserts_new_keys() const { return mode != Mode::Update; }
  /// A soft delete also writes to rows that the file does not name, and those may well be twins.
  bool key_names_one_row() const { return !keyless && !multiple_matches && !soft_delete; }

  /// Otherwise they go in key order, which an index takes about twice as fast.
  bool inserts_in_file_order() const;

  /// The key columns that the server folds. A row's values are followed by one folded value for each.
  std::vector<std::size_t> folded_columns() const;
  /// Whether the file's rows must pass through the server to get their stored form or their key.
  bool needs_server() const;
  /// The columns whose default some inserts take and others do not.
  std::vector<std::size_t> sometimes_defaulted_columns() const;
};

/// `sku "A-1", bin NULL`, for the key among `cells`.
std::string describe_key(const Plan& plan, std::string_view cells);

/// The same for the first few of all the values.
std::string describe_row(const Plan& plan, std::string_view cells);

}  // namespace upsert
