// What a dialect is told about the rows that it reads and writes: a table, columns and predicates. It is plain data, so
// it travels in messages, and it says nothing of why the rows are wanted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/values/condition.h"
#include "core/values/table.h"

namespace upsert {

/// What one column of a row must satisfy.
struct Predicate {
  std::size_t column = 0;  ///< An index into the spec's columns.
  /// The encoded cell that the column must equal, in any spelling. Empty if any value will do.
  std::string equals;
  /// A dialect applies these only as far as its SQL can tell them exactly, so the caller must test them too.
  Bounds bounds;
};

/// Some columns of those rows of a table that satisfy all the `predicates`.
struct ScanSpec {
  Table table;
  std::vector<Column> columns;
  std::size_t key_size = 0;  ///< So many first columns are the key.
  std::vector<Predicate> predicates;
  /// Set if the key's index is partial, and holds only the rows that satisfy the `equals` of this column.
  std::optional<std::size_t> partial_index_on;
  std::string timezone = "UTC";  ///< The zone of the times that are stored without one.

  std::optional<std::size_t> find_column(std::string_view name) const;
  /// The first, or null if the column has none.
  const Predicate* predicate_on(std::size_t column) const;
  /// Whether a predicate allows the column only one value.
  bool is_fixed(std::size_t column) const;

  /// The key columns that the server folds, which means normalises for comparison. A row's values are followed by one
  /// folded value for each of these columns.
  std::vector<std::size_t> folded_columns() const;
  /// Whether an index starts with the key's first `width` columns, apart from columns that are fixed.
  bool has_index_on_first(std::size_t width) const;
};

/// How many of some rows have a value for a column.
enum class Presence : std::uint8_t { Always, Sometimes, Never };
/// One for each column.
using Presences = std::vector<Presence>;

/// The columns whose default some inserts take and others do not.
std::vector<std::size_t> sometimes_defaulted_columns(const ScanSpec& rows, const Presences& presence);

/// How well a key tells rows apart.
enum class KeyKind : std::uint8_t {
  OneRow,
  Shared,    ///< Other rows may have the key of one that is written.
  WholeRow,  ///< The table has no key, so all the values serve as one. Their types need not have an equality.
};

/// Changes to the rows of a table. A change's `cells` and `before` have the columns of `rows`.
struct WriteSpec {
  ScanSpec rows;       ///< The stored rows that updates and deletes may concern.
  Presences presence;  ///< Of the rows that are inserted.
  KeyKind key = KeyKind::OneRow;
  bool addresses_are_stable = true;  ///< Nothing has moved a row since it was read.
  bool inserts_keep_order = false;   ///< If not, inserts that leave out the same columns come together.
};

}  // namespace upsert
