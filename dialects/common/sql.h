// The pieces of SQL that all dialects spell alike.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "core/rows/row.h"
#include "core/rows/specs.h"
#include "core/values/table.h"

namespace upsert {

std::string quote_name(std::string_view name, char quote = '"');

/// `piece(0)`, `piece(1)` and so on, `count` of them, with `separator` between.
template <typename Piece>
std::string join_pieces(std::size_t count, std::string_view separator, Piece piece) {
  std::string joined;
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) joined += separator;
    joined += piece(i);
  }
  return joined;
}

/// The SQL for `column`, prefixed by `qualifier`. It is NULL for a column that a preview only pretends to add.
std::string stored_value(const Column& column, std::string_view qualifier = "t.");

/// The indexes of the spec's key columns.
std::vector<std::size_t> key_columns(const ScanSpec& spec);
/// The indexes of the columns for which at least some records have a value.
std::vector<std::size_t> given_columns(const Presences& presence);
/// The columns whose stored values distinguish a row from all others in the table, whatever the predicates say of
/// those.
std::vector<std::size_t> identifying_columns(const WriteSpec& spec);

/// Conditions, each after an AND, that every row within the `bounds` of `column` satisfies. `comparison` spells the
/// test of a bound that is not NULL, or returns nothing if SQL cannot make that test.
std::string bounds_sql(const std::string& column, const Bounds& bounds,
                       const std::function<std::string(const Bound&)>& comparison);

/// The quoted names of some of a spec's columns, with commas.
std::string name_list(const ScanSpec& spec, std::span<const std::size_t> columns);

std::string create_table_sql(std::string_view table_id, std::span<const Column> columns,
                             std::span<const std::string> key);
std::string add_column_sql(const Table& table, const Column& column);
/// The statement that gives `column` the type whose name is put after it.
std::string change_type_sql(const Table& table, const Column& column);

/// The clause that joins `reference`'s table, as `child`, to the table `t`. Empty if `reference` is null.
std::string join_children(const Reference* reference, std::string_view join);

/// Calls `insert` for each group of consecutive `rows` that have one shape, which means that they leave the same
/// columns to their defaults. `insert` is given the columns that do have values. Returns the sum of its results.
std::uint64_t insert_by_shape(const ScanSpec& spec, const Presences& presence, RowStream& rows,
                              const std::function<std::uint64_t(std::span<const std::size_t>, RowStream&)>& insert);

/// Raises the `trigger_use` of each column that the trigger's `source` assigns, either as `new.column := ...` or in an
/// UPDATE of the table.
void note_trigger(Table& table, std::string_view source, bool fires_on_update);

}  // namespace upsert
