// A value in the form in which a column stores it.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/bytes.h"

namespace upsert {

/// A small, self-describing value. It does not own its bytes: whoever hands one out says how long they live.
struct Value {
  enum class Kind : std::uint8_t {
    Absent,  ///< The record says nothing about this column.
    Null,
    // These keep their content in `number`.
    Integer,
    Real,       ///< The bits of a double.
    Boolean,    ///< 0 or 1.
    Date,       ///< Days since 2000-01-01; see core/values/calendar.h.
    Timestamp,  ///< Microseconds since 2000-01-01 00:00 on a wall clock.
    Instant,    ///< Microseconds since 2000-01-01 00:00 in UTC.
    // These keep their content in `bytes`.
    Decimal,  ///< Plain digits such as `-12.50`, or `NaN`, `Infinity`, `-Infinity`.
    Text,
    Blob,
  };

  Kind kind = Kind::Absent;
  std::int64_t number = 0;
  std::string_view bytes;

  static Value null() { return {Kind::Null}; }
  static Value integer(std::int64_t value) { return {Kind::Integer, value}; }
  static Value real(double value) { return {Kind::Real, std::bit_cast<std::int64_t>(value)}; }
  static Value boolean(bool value) { return {Kind::Boolean, value ? 1 : 0}; }
  static Value decimal(std::string_view digits) { return {Kind::Decimal, 0, digits}; }
  static Value text(std::string_view value) { return {Kind::Text, 0, value}; }
  static Value blob(std::string_view value) { return {Kind::Blob, 0, value}; }

  bool is_absent() const { return kind == Kind::Absent; }
  bool is_null() const { return kind == Kind::Null; }
  bool has_content() const { return kind > Kind::Null; }
  bool has_bytes() const { return kind >= Kind::Decimal; }
  double as_real() const { return std::bit_cast<double>(number); }
  /// An Integer or a Real.
  double as_double() const { return kind == Kind::Real ? as_real() : static_cast<double>(number); }

  bool operator==(const Value&) const = default;
};

/// Appends the text that reads back as `value`, here and in PostgreSQL: shortest digits, ISO dates, `true`, `\x00ff`.
/// NULL and an absent value append nothing.
void append_text(Bytes& out, const Value& value);
std::string to_text(const Value& value);

}  // namespace upsert
