// A table as a dialect describes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/values/column_type.h"

namespace upsert {

/// When two values of a column are the same key.
enum class Equality : std::uint8_t {
  Exact,
  IgnoringAsciiCase,
  IgnoringTrailingSpaces,
  FoldedByServer,  ///< Values are equal if the server folds (normalises) them to the same text.
  Unknown,         ///< The comparison cannot be reproduced outside the database.
};

/// What a table's triggers seem to do to a column, judging by their source.
enum class TriggerUse : std::uint8_t {
  None,
  /// A trigger may set the column's value.
  Fills,
  Renews,  ///< A trigger renews the value on every update, as with `updated_at`, so it is not the user's data.
};

struct Column {
  std::string name;
  ColumnType type;
  Equality equality = Equality::Exact;
  std::string odd_collation;  ///< The collation's name, if the collation is why `equality` is Unknown.
  std::string declared;       ///< The type in the dialect's own words.
  std::string base_type;      ///< `declared` without domains and lengths, where the dialect tells them apart.
  bool not_null = false;
  bool has_default = false;  ///< Leaving it out of an insert may give something other than NULL.
  bool is_id = false;        ///< The default is an increasing number, such as a sequence's.
  bool reuses_ids = false;   ///< That number is one more than the greatest stored, and so may be a deleted row's.
  bool generated = false;
  bool readable = true;  ///< The current database role may read the column.
  TriggerUse trigger_use = TriggerUse::None;
  bool exists = true;  ///< False for a column that a read-only run only pretends to have added.
};

/// An index that is not partial. Only the columns before its first expression are listed.
struct Index {
  std::vector<std::size_t> columns;
  std::vector<Equality> equalities;
  bool unique = false;
};

/// A unique index on only those rows in which one column holds one value.
struct PartialIndex {
  Index index;
  std::string column;                ///< In lower case.
  std::optional<std::string> value;  ///< As the index's SQL spells it, without quotes. Empty for NULL.
};

/// One column of one of a table's own foreign keys, and the name of the column that it refers to.
struct ParentColumn {
  std::string column;
  std::string table_id;
  std::string referenced;  ///< Empty if the key refers to the primary key without naming it.
};

/// A foreign key that refers to a table, and the table that has it.
struct Reference {
  enum class OnDelete : std::uint8_t { Refuse, Alter, Delete };
  std::string table_id;
  std::string table_name;
  std::vector<std::string> columns;  ///< Empty if it is unknown which rows a delete would affect.
  std::vector<std::string> referenced_columns;
  OnDelete on_delete = OnDelete::Delete;
};

struct Table {
  std::string id;    ///< The quoted name, ready for SQL. Equal for all spellings of one table.
  std::string name;  ///< As messages show it.
  std::string schema;
  std::vector<Column> columns;
  std::vector<std::size_t> primary_key;
  std::vector<Index> indexes;
  std::vector<PartialIndex> partial_indexes;
  std::size_t unique_constraints = 0;  ///< Includes partial, expression and exclusion constraints.
  std::vector<std::string> parents;    ///< The ids of the tables that its foreign keys refer to.
  std::vector<ParentColumn> parent_columns;
  std::vector<Reference> cascades;  ///< Other tables' foreign keys that pass this table's deletes on.
  std::vector<Reference> self_references;

  /// The SQL that gives a row's address. Empty if rows have none, as in a view.
  std::vector<std::string> address;
  /// Whether this is a plain table: one where a write does what it says and nothing else. A plain table is not a view,
  /// and has no trigger, rule, row security or cascade onto itself.
  bool plain = true;
  bool hides_defaults = false;  ///< What fills a column that an insert leaves out is not known, as in a view.
  bool counts_may_lie = false;  ///< A view's trigger or rule may report a row that it did not store.
  /// Whether inserting the visible columns would fail to restore a deleted row, because the row has hidden values or
  /// lives in another table. Rows whose address starts with `whole_rows_address` are exempt.
  bool hides_columns = false;
  std::string whole_rows_address;
  bool excludes_heirs = false;       ///< Set by its reader, to leave out the rows of tables that inherit from it.
  bool hides_rows = false;           ///< Row security applies to this role.
  bool lacks_snapshots = false;      ///< A scan sees its rows as they are then, and not as the transaction does.
  std::uint64_t estimated_rows = 0;  ///< From what the database knows without reading the rows.
  /// Flags that are private to the dialect that described the table.
  std::uint32_t traits = 0;
  bool exists = true;

  bool refers_to_itself() const { return !self_references.empty(); }
  bool cascades_to_itself() const;
  /// Whether `column` by itself is the primary key or has a unique index.
  bool is_unique_alone(const Column& column) const;
};

/// A column to be made. The dialect chooses the nearest type that it has.
struct NewColumn {
  std::string name;
  ColumnType type;
};

}  // namespace upsert
