// A value as a file holds it, before a column's type has given it a stored form.
#pragma once

#include <cstdint>
#include <string_view>

namespace upsert {

/// Every format hands over text, so that all of them share one conversion. The kind says how far to trust its spelling.
struct Cell {
  enum class Kind : std::uint8_t {
    Absent,  ///< This record lacks the field.
    Null,    ///< JSON's or Parquet's null.
    Bare,    ///< An unquoted CSV cell or a workbook's text, not yet trimmed. An empty cell is Bare with no text.
    Quoted,  ///< Text that stays as written: a quoted CSV cell, a JSON or Parquet string.
    Number,  ///< Exact digits with `.` for the point and perhaps an exponent; or `NaN`, `Infinity`, `-Infinity`.
    Float,   ///< A typed source's floating-point number, spelt like a Number with the fewest digits that identify it.
    SheetNumber,  ///< A workbook's double, spelt like a Number. Only 15 of its digits are significant.
    Boolean,      ///< `true` or `false`.
    Time,         ///< An ISO date, time of day, or date and time; with an offset if it is an instant.
    Json,         ///< A nested value, as compact JSON.
    Binary,       ///< Raw bytes. Every other kind is valid UTF-8.
    Error,        ///< The cell has no usable value. The text says why, worded as a Problem's message.
  };

  Kind kind = Kind::Absent;
  std::string_view text;

  bool is_number() const { return kind == Kind::Number || kind == Kind::Float || kind == Kind::SheetNumber; }
  bool is_text() const { return kind == Kind::Bare || kind == Kind::Quoted; }
};

}  // namespace upsert
