// What a column accepts, and the form in which it stores it.
#pragma once

#include <cstdint>
#include <optional>

#include "core/values/stored_form.h"

namespace upsert {

enum class Type : std::uint8_t {
  Text,
  Integer,
  Real,
  Decimal,
  Boolean,
  Date,
  Timestamp,  ///< A wall-clock time, with no zone.
  /// A point in time, like PostgreSQL's `timestamptz`.
  Instant,
  Blob,
  Uuid,       ///< Stored as lower-case Text.
  Untyped,    ///< A column that takes numbers and text alike.
  Other,      ///< Only the server knows the stored form, which travels as Text.
  TimeOfDay,  ///< Only for a column that `spells_times`. A database's own type for it is Other.
  // These two only ask for a kind of column. A database describes its own as Other, or as text.
  Json,
  Interval,
};

/// What a column's database can store. A column that lacks a type spells such values as text or as plain numbers.
struct Storable {
  bool any_kind = false;  ///< Whatever its type, the column may hold integers, doubles, text and blobs.
  bool times = true;      ///< Dates, timestamps and times of day.
  bool booleans = true;
  bool uuids = true;
  bool decimals = true;  ///< If not, a decimal is kept as an Integer or a Real.
  bool nan = true;
  bool nul = false;  ///< Text may hold the character NUL.

  bool operator==(const Storable&) const = default;
};

enum class IntervalField : std::uint8_t { Year, Month, Day, Hour, Minute, Second };

struct ColumnType {
  Type type = Type::Text;
  Storable stores;
  int bits = 64;                 ///< The width of an Integer or a Real.
  std::optional<int> precision;  ///< A Decimal's digits, Text's characters, or a time's fractional digits.
  int scale = 0;                 ///< The digits after the point, for a Decimal that has a precision.
  bool padded = false;           ///< Text whose trailing spaces are not part of the value.
  bool prefers_numbers = false;  ///< An Untyped or Blob column that turns text that looks like a number into one.
  bool is_amount = false;        ///< A numeric Other type, in which the server would ignore a decimal comma.
  bool drops_offsets = false;    ///< An Other type that holds times, whose offsets the server would ignore.
  bool as_text = false;          ///< A text column whose values are read as `type`, such as a key that holds dates.
  bool is_json = false;
  bool is_log_position = false;      ///< An Other type whose values are two hexadecimal numbers, as in `16/B374D848`.
  bool names_large_objects = false;  ///< Its numbers may stand for contents that the database keeps elsewhere.
  std::optional<int> rounds_to;      ///< The digits after a point that the server keeps in an Other type.
  IntervalField last_field = IntervalField::Second;  ///< The server drops the finer parts of an interval.
  std::optional<Type> element;                       ///< Set for an array: see core/values/array_text.h.
  /// A text key column that seems to hold dates. If it proves to hold only dates, the file's other spellings of dates
  /// are converted too.
  bool may_hold_dates = false;

  // How the column spells values that it has no type for.
  TimeForm time_form;
  BooleanForm boolean_form;
  std::optional<UuidForm> uuid_form;  ///< Also set for a text column that holds UUIDs.

  /// Whether the column may hold text that is no value of its `type`.
  bool holds_any_text() const { return stores.any_kind || as_text; }
  /// Whether the column keeps times as text or as plain numbers, in its `time_form`.
  bool spells_times() const { return !stores.times || as_text; }
  bool holds_numbers() const { return type == Type::Integer || type == Type::Real || type == Type::Decimal; }
  bool is_clock_or_interval() const { return rounds_to && !is_amount && !element; }
  bool holds_dates() const { return type == Type::Date || type == Type::Timestamp; }

  bool operator==(const ColumnType&) const = default;
};

}  // namespace upsert
