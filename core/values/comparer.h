// Comparing stored values by what they mean. A column may hold one value in several forms: 148 and 148.00, or in SQLite
// 2006-01-05 and 2006-01-05T00:00:00.
#pragma once

#include <compare>
#include <string>

#include "core/values/column_type.h"
#include "core/values/time_spelling.h"
#include "core/values/value.h"

namespace upsert {

class ValueComparer {
 public:
  /// `zone` is the time zone assumed for columns that store none.
  explicit ValueComparer(const std::string& zone) : zone_(zone) {}

  /// A fast test: true means that `value` is already in its canonical form. False means that it may or may not be.
  static bool is_known_canonical(const ColumnType& type, const Value& value) {
    using enum Value::Kind;
    if (value.kind == Integer) return !type.time_form.counts_from_1970();
    if (value.kind == Blob) return type.type == Type::Blob;
    if (value.kind != Text) return value.kind != Real && value.kind != Decimal;
    const std::string_view text = value.bytes;
    if (!type.holds_dates()) return type.type == Type::Text || (type.type == Type::Uuid && type.stores.uuids);
    if (type.time_form.holds_instants()) return false;
    const bool has_usual_length = type.type == Type::Date ? text.size() == kIsoDateLength
                                                          : text.size() == 19 && text[10] == ' ' && text[16] == ':';
    return has_usual_length && text[4] == '-' && text[7] == '-';
  }

  /// The canonical form of `value`: the one that all its forms share. The result is valid until the next call, and only
  /// while the bytes of `value` are.
  Value canonical(const ColumnType& type, const Value& value) { return canonical(type, value, first_); }

  bool same(const ColumnType& type, const Value& left, const Value& right) {
    return left == right || canonical(type, left, first_) == canonical(type, right, second_);
  }

  /// The microseconds of a stored value, for a column that `holds_dates` but has no date type. TimeForm::holds_instants
  /// says whether they are in UTC.
  std::optional<std::int64_t> micros_of(const ColumnType& type, const Value& value) const;

  /// Orders two values. NULL sorts first, and text is compared by its bytes.
  std::weak_ordering compare(const ColumnType& type, const Value& left, const Value& right);

 private:
  Value canonical(const ColumnType& type, const Value& value, Bytes& scratch) const;
  Value canonical_text(const ColumnType& type, const Value& value, Bytes& scratch) const;
  Value canonical_time(const ColumnType& type, const Value& value, Bytes& scratch) const;

  Zone zone_;
  Bytes first_;
  Bytes second_;
};

/// Whether a column may hold doubles, some of which need more than 15 digits.
inline bool holds_doubles(const ColumnType& type) {
  if (type.type == Type::Real) return type.bits == 64 && !type.as_text;
  return type.type == Type::Untyped || (type.type == Type::Decimal && !type.stores.decimals);
}

/// `real` rounded to 15 significant digits, in its canonical form.
Value to_15_digits(double real);

/// Whether `given` is the double `stored` rounded to 15 digits, which is how SQLite prints a double.
bool is_rounding_of(const Value& given, const Value& stored);

/// `value` as it should be shown or exported. A four-byte real gets its own shortest digits, not those of the double
/// that holds it.
Value presentable(const ColumnType& type, const Value& value);

}  // namespace upsert
