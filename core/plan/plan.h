// Everything that the workers need to know about one load. A plan does not change once the load has started.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "core/plan/rules.h"
#include "core/rows/partitioner.h"
#include "core/rows/specs.h"
#include "core/values/comparer.h"
#include "core/values/condition.h"
#include "core/values/table.h"

namespace upsert {

/// Which of several records with one key is loaded.
enum class Duplicates : std::uint8_t { Last, First, Error };

/// A column's part in a load. A key column is neither compared nor updated.
struct Role {
  bool compared = false;  ///< A difference here makes the row changed.
  bool updated = false;   ///< Written when the row has changed.
};

/// A column is given a natural key, and stores the id of the row of another table that has that key.
struct IdSource {
  Table table;
  Column by;
  Column id;
  bool may_look_up = false;  ///< An index finds the rows by their natural key.
  /// If the table keeps history, the column of ends. Only the versions that hold the encoded `open_end` there count.
  std::optional<Column> end;
  std::string open_end;
};

struct PlanColumn {
  Column column;
  Role role;
  std::string constant;        ///< One encoded cell for the records that have none of their own, or empty.
  bool scoped = false;         ///< Only rows that hold `constant` belong to the load.
  bool is_filled = true;       ///< False for a column that is only read, so that a deleted row can be recorded whole.
  Bounds bounds;               ///< Only rows that satisfy these belong to the load.
  std::string null_counts_as;  ///< In an undo, the encoded default of a column that was added since the load.

  /// The encoded cell that an empty cell stands for, if not NULL. An absent one leaves the column to its default.
  std::string empty_means;
  /// The encoded cell that a row gets if the first record after its delete lacks this field. Empty if that cannot be
  /// known, as with a default that varies, and the row then keeps its value.
  std::string restarts_from;
  std::vector<std::string> unchanged;  ///< A cell with one of these texts counts as absent.

  std::optional<IdSource> id_source;
  bool absent_is_null = false;  ///< A JSON record that lacks this field sets it to NULL.
  bool has_stated_type = false;
  bool gets_run_time = false;  ///< Its `constant`, or a soft delete's mark in it, is the time of the run.

  /// The column by whose type a file's cells are converted.
  const Column& read_as() const { return id_source ? id_source->by : column; }
  bool confines() const { return scoped || !bounds.empty(); }
  const ColumnType& type() const { return column.type; }
  const std::string& name() const { return column.name; }
};

struct SoftDelete {
  std::size_t column = 0;  ///< The index of the column that marks deleted rows. Its `constant` is a live row's value.
  std::string mark;        ///< The value that marks a row as deleted, as one encoded cell.
};

/// The columns in which a load keeps every version of a row: see core/plan/history.h. Their constants are the values of
/// a new version. In a load, `to` is scoped, so the load sees only the current versions.
struct Versioning {
  std::size_t from = 0;
  std::size_t to = 0;
  std::optional<std::size_t> current;
  // The encoded cells that close a version.
  std::string closed_at;
  std::string not_current;
  bool has_own_times = false;  ///< Each record brings its `from`, in place of that column's constant.
};

/// The conditions that a record's cell must satisfy. The table need not have the `column`.
struct CellTest {
  Column column;
  Bounds bounds;
  bool finds_markers = false;  ///< If not, the test chooses the records to load.
  std::string field;           ///< The name that the user gave, which may be the file's own for a renamed column.
  /// If neither the table nor the user gives the column a type, its conditions, by which a typed cell is judged.
  std::vector<Condition> untyped;
};

/// The column of the key that a new row may leave for the table to fill: see workers/steps/new_rows.h.
struct GeneratedId {
  std::size_t column = 0;
  std::int64_t previewed = INT64_MIN;  ///< In a replay: the table's greatest id when the changes were found.
};

/// Every row of a load, from the file or the table, has one cell for each of `columns`. The first `key_size` columns
/// are the key.
struct Plan {
  Table table;
  std::vector<PlanColumn> columns;
  std::size_t key_size = 0;
  /// If not 0, the load is confined to the values that the records have in this many first columns of the key.
  std::size_t group_size = 0;
  std::vector<CellTest> tests;
  std::vector<std::string> conditions;  ///< Those that tell this load from another in the log, as the user wrote them.

  Rules rules;
  Duplicates duplicates = Duplicates::Last;
  bool keyless = false;           ///< The whole row serves as the key, and duplicate rows are kept.
  bool multiple_matches = false;  ///< A key may match several rows.
  bool exact_values = false;      ///< The records are a database's rows, whose empty text is never a blank cell.
  bool exact_keys = false;        ///< Skips the check for look-alike keys (see core/rows/look_alikes.h).
  bool counts_equal_rows = true;  ///< In a replay: a key must have as many rows as a change's `copies` says.
  /// The columns of a row's version, in the order in which they are compared. A record that is older than its row is
  /// skipped.
  std::vector<std::size_t> newer;
  /// A marker for a key that has no row inserts one that is marked or closed already, to keep its version.
  bool keeps_early_markers = false;
  std::optional<SoftDelete> soft_delete;
  std::optional<Versioning> history;
  bool has_base = false;  ///< Only what differs from a base is loaded: see workers/steps/edits.h.
  std::optional<GeneratedId> generated_id;
  std::string timezone = "UTC";

  bool may_look_up = false;  ///< The keys may be looked up in an index, since the load needs no other rows.
  bool key_is_indexed = false;
  bool key_is_unique = false;         ///< A unique index enforces the key.
  bool key_index_is_partial = false;  ///< The key's index holds only the current versions.
  bool addresses_are_stable = true;   ///< Nothing moves a row between the select and the write.
  FanOut fan_out;

  std::optional<std::size_t> find_column(std::string_view name) const;

  /// The load's columns, of the rows in its scope.
  ScanSpec scan_spec() const;
  WriteSpec write_spec(const Presences& presence) const;

  bool refuses_look_alikes() const { return !exact_keys && !keyless; }

  /// The column that could be the `generated_id`, if the load had a base.
  std::optional<std::size_t> find_generated_id() const;
  /// The plan must have a `generated_id`.
  Value generated_id_in(std::string_view cells) const;
  bool lacks_id(std::string_view cells) const { return generated_id && generated_id_in(cells).is_absent(); }
  /// Whether some of the records that `presence` describes may lack their id.
  bool leaves_ids_to_table(const Presences& presence) const {
    return generated_id && presence[generated_id->column] != Presence::Always;
  }

  bool is_mark_column(std::size_t column) const { return soft_delete && soft_delete->column == column; }
  /// Whether `value`, in the column of the soft delete, says that its row is deleted.
  bool is_mark(ValueComparer& comparer, const Value& value) const;

  /// Whether a key identifies a single row to write. That is false with a soft delete, which also writes to rows that
  /// the file does not name, and several of those rows may share a key.
  bool key_names_one_row() const { return !keyless && !multiple_matches && !soft_delete; }

  bool is_version_column(std::size_t column) const { return std::ranges::find(newer, column) != newer.end(); }
  bool has_own_times() const { return history && history->has_own_times; }

  /// Whether a column is scoped by the user, and not only to select the current versions.
  bool has_stated_scope(std::size_t column) const {
    return columns[column].scoped && (!history || history->to != column);
  }

  /// The columns whose stored values a record has if it changes nothing, so that a row's digest should cover them.
  std::vector<std::size_t> digested_columns() const;

  /// Whether a new version takes this column's value from the old one, if the record has none.
  bool copies_to_versions(const Column& column) const;

  /// The presences that result if every record has a value for every column that `is_filled`.
  Presences planned_presence() const;

  /// Whether inserts must keep the file's order. If not, they are sorted by key, which makes index updates about twice
  /// as fast.
  bool inserts_in_file_order(const Presences& presence) const;

  /// Whether the file's rows must pass through the server to get their stored form, their ids or their key.
  bool needs_server() const;
};

/// The key among `cells`, as messages show it: `sku "A-1", bin NULL`.
std::string describe_key(const Plan& plan, std::string_view cells);
std::string describe_key(const ScanSpec& rows, std::string_view cells);

/// Like `describe_key`, but shows the first few values of the whole row.
std::string describe_row(const Plan& plan, std::string_view cells);

}  // namespace upsert
