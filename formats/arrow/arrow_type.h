// An Arrow schema, parsed: how an array is laid out, and what its values mean.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/values/column_type.h"
#include "formats/arrow/c_data.h"

namespace upsert {

struct ArrowType {
  enum class Id : std::uint8_t {
    Unreadable,  ///< Each value is an Error cell, so that a load can still ignore the column.
    Null,
    Boolean,
    ByteBoolean,
    Signed,
    Unsigned,
    Real,
    Decimal,
    Text,
    Json,
    Binary,
    Uuid,
    Date,
    TimeOfDay,
    Timestamp,  ///< A wall-clock time, with no zone.
    Instant,
    Duration,
    Interval,
    List,
    Map,
    Struct,
    Union,
    RunEnds,
    Dictionary,  ///< Its children are the type of the indexes, and the type of the values.
  };

  /// How an array says where each of its texts, lists or union members lies.
  enum class Extent : std::uint8_t { Fixed, Offsets, Views };

  Id id = Id::Unreadable;
  int width = 0;  ///< The bytes of a value, or of an offset. For a fixed-size list, the number of its elements.
  Extent extent = Extent::Fixed;
  std::int64_t per_second = 0;  ///< How many of a time's units make a second.
  int precision = 0;
  int scale = 0;
  std::string name;        ///< The field's name.
  std::string type_name;   ///< What a message calls an unreadable type.
  std::vector<int> codes;  ///< A union's type code for each child.
  std::vector<ArrowType> children;
};

/// Never fails: a type that is unknown, malformed or nested too deeply is Unreadable.
ArrowType parse_arrow_type(const ArrowSchema& schema);

/// The type of a column that would keep every value of `type`. For a union, only the values can tell.
std::optional<ColumnType> column_type_for(const ArrowType& type);

}  // namespace upsert
