// Encodes keys as bytes, for matching, hashing and sorting. Two encoded keys are equal exactly when the table's columns
// treat them as equal. An encoded key is the cells of the key's canonical values. It is usually a prefix of the row's
// own cells, and then takes no extra space in the spool.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>
#include "core/base/bytes.h"
#include "core/plan/plan.h"
#include "core/rows/row.h"
#include "core/values/comparer.h"
#include "core/values/value.h"

namespace upsert {

class KeyEncoder {
 public:
  KeyEncoder(const ScanSpec& rows, bool refuses_look_alikes);
  explicit KeyEncoder(const Plan& plan) : KeyEncoder(plan.scan_spec(), plan.refuses_look_alikes()) {}

  /// Sets the `key` and `hash` of `row`. `values` holds the row's values and then its folded values (see
  /// ScanSpec::folded_columns). The key is valid until the next call. Look-alike keys get the same hash, so they land
  /// in the same partition.
  void assign(std::span<const Value> values, Row& row);

  /// Like `assign`, and also sets the `cells` of `row`. That is faster than doing the two apart.
  void encode(std::span<const Value> values, Row& row);

  /// Whether look-alikes are refused, and the keys can have any.
  bool has_look_alikes() const { return has_look_alikes_; }

  /// Bytes that are equal for keys that look alike (see core/rows/look_alikes.h), or that differ only in '' for NULL.
  /// `values` start with the key's.
  std::string likeness(std::span<const Value> values);

 private:
  /// Sets the row's hash. Returns false if the key is just its values' cells, and otherwise puts the key in `key_`.
  bool hash_and_canonicalise(std::span<const Value> values, Row& row);
  bool folds_letters(const Column& column) const;
  /// The result is valid until the next call.
  Value likeness_of_part(const Column& column, const Value& canonical);
  Value coarse_likeness(const Column& column, const Value& canonical);
  Value likeness_of_converted_text(const Column& column, const Value& text);

  std::vector<Column> key_columns_;
  std::size_t width_;  ///< The number of columns in a row.
  bool has_look_alikes_ = false;
  ValueComparer comparer_;
  Bytes key_;
  Bytes cells_;
  Bytes scratch_;
  std::string respelt_;
};

/// Whether two different values of this type can be look-alikes.
bool may_look_alike(const ColumnType& type);

/// Bytes that are equal for values that `column` treats as the same key. The server is not asked, so for a column that
/// the server folds, only the case of ASCII letters is folded.
std::string key_part(ValueComparer& comparer, const Column& column, const Value& value);

/// Appends one column's part of a key.
void append_key_part(Bytes& out, const Value& canonical, Equality equality);

std::uint64_t hash_bytes(std::string_view bytes);

/// Appends a sort key for `value`, to be compared as bytes. Different values give different bytes, and no sort key is a
/// prefix of another, so those of several columns can be concatenated.
void append_sort_key(Bytes& out, const Value& value);

/// Calls `append_sort_key` for each cell of the encoded `key`.
void append_key_order(Bytes& out, std::string_view key);

}  // namespace upsert
