// What the values of one column of a source database ask of a column that is to hold them. That may differ from their
// declared type: SQLite's columns hold anything, SQLite lacks some values, and a narrow column may do for a wide one's.
#pragma once

#include <cstdint>

#include "core/values/column_type.h"
#include "core/values/value.h"

namespace upsert {

/// Plain data, which only `add` is to change.
struct ValueCensus {
  ColumnType source;
  std::uint32_t kinds = 0;       ///< A bit for each kind of value that has come.
  bool has_rare_values = false;  ///< NaN, or a time outside the years 1 to 9999.
  bool needs_doubles = false;
  std::uint64_t magnitudes = 0;  ///< The bits that any integer needs, apart from its sign.
  std::size_t most_characters = 0;
  std::size_t most_whole_digits = 0;
  std::size_t most_decimals = 0;  ///< Of a decimal or of a time's seconds, without trailing zeros.

  void add(const Value& value);

  bool has_nulls() const;
  /// A type that holds every value without loss, in any database.
  ColumnType lossless_type() const;
  /// The narrowest type of that family that holds these very values.
  ColumnType narrowest_type() const;
  /// Whether the source's own type describes all the values.
  bool fits_source() const;
};

}  // namespace upsert
