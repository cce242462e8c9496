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
  /// `zone` is that of the columns that keep none.
  explicit ValueComparer(const std::string& zone) : zone_(zone) {}

  /// Whether `value` is plainly its own canonical form. If not, it may still be.
  static bool has_one_form(const ColumnType& type, const Value& value) {
    using enum Value::Kind;
    if (value.kind == Integer) return !type.time_form.counts_from_1970();
    if (value.kind == Blob) return type.type == Type::Blob;
    if (value.kind != Text) return value.kind != Real && value.kind != Decimal;
    const std::string_view text = value.bytes;
    if (!type.holds_dates()) return type.type == Type::Text || (type.type == Type::Uuid && !type.emulated);
    if (type.time_form.holds_instants()) return false;
    const bool has_usual_length = type.type == Type::Date ? text.size() == kIsoDateLength
                                                          : text.size() == 19 && text[10] == ' ' && text[16] == ':';
    return has_usual_length && text[4] == '-' && text[7] == '-';
  }

  /// The one form that all forms of `value` share. It lives as long as `value` and until the next call.
  Value canonical(const ColumnType& type, const Value& value) { return canonical(type, value, first_); }

  bool same(const ColumnType& type, const Value& left, const Value& right) {
    return left == right || canonical(type, left, first_) == canonical(type, right, second_);
  }

  /// The time in a stored value of a column that `holds_dates` without a type for them: see TimeForm::holds_instants.
  std::optional<std::int64_t> micros_of(const ColumnType& type, const Value& value) const;

  /// NULL is least. Text goes by its bytes.
  std::weak_ordering compare(const ColumnType& type, const Value& left, const Value& right);

 private:
  Value canonical(const ColumnType& type, const Value& value, Bytes& scratch) const;
  Value canonical_text(const ColumnType& type, const Value& value, Bytes& scratch) const;
  Value canonical_time(const ColumnType& type, const Value& value, Bytes& scratch) const;

  Zone zone_;
  Bytes first_;
  Bytes second_;
};

/// Whether `given` is what remains of the double `stored` in 15 digits, which is how SQLite prints one.
bool is_rounding_of(const Value& given, const Value& stored);

/// `value` for people and files: a four-byte real as the digits that it stands for, and not as the double that holds
/// it.
Value presentable(const ColumnType& type, const Value& value);

}  // namespace upsert
