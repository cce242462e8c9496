// Choosing the type of a new column from the type of its source and from the values that came. The two differ where the
// source is SQLite, whose columns hold anything, or where the target is, which lacks some values.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

#include "core/values/column_type.h"
#include "core/values/value.h"

namespace upsert {

class ValueCensus {
 public:
  explicit ValueCensus(ColumnType source) : source_(std::move(source)) {}

  void add(const Value& value);

  /// A type that holds every value without loss, in any database.
  ColumnType result() const;
  /// Whether the source's own type describes all the values.
  bool fits_source() const;

 private:
  Type type_by_values() const;
  bool has_only(std::initializer_list<Value::Kind> kinds) const;

  ColumnType source_;
  std::uint32_t kinds_ = 0;       ///< A bit for each kind of value that has come.
  bool has_rare_values_ = false;  ///< NaN, or a time outside the years 1 to 9999.
};

}  // namespace upsert
