// A row's key as bytes that are equal exactly when the table's columns say so. They are the cells of its canonical
// values, and so most often just the first of the row's own cells, which costs the spool nothing.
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
  /// `plan` must outlive the encoder.
  explicit KeyEncoder(const Plan& plan);

  /// Sets the `key` and `hash` of `row` from its `values`, which the folded values follow (see Plan::folded_columns).
  /// The key lives until the next call. Keys that look alike get the same hash, so they meet in one partition.
  void assign(std::span<const Value> values, Row& row);

  /// Whether the plan refuses look-alikes, and its keys can have any.
  bool has_look_alikes() const { return has_look_alikes_; }

  /// For the last key assigned: bytes that are equal for keys that look alike (see core/rows/look_alikes.h), or that
  /// differ only in '' for NULL.
  std::string_view likeness() const { return likeness_.view(); }

 private:
  void append(const PlanColumn& column, const Value& canonical);

  const Plan* plan_;
  bool has_look_alikes_ = false;
  ValueComparer comparer_;
  Bytes key_;
  Bytes likeness_;
};

/// Whether different values of such a column can look alike.
bool may_look_alike(const ColumnType& type);

/// Bytes that are equal for values that `column` takes for one key. The server is not asked, so of its folding only
/// that of ASCII letters is applied.
std::string key_part(ValueComparer& comparer, const Column& column, const Value& value);

/// Appends one column's part of a key.
void append_key_part(Bytes& out, const Value& canonical, Equality equality);

std::uint64_t hash_bytes(std::string_view bytes);

/// Different values give different bytes, and none begins with another's, so the columns of a key may follow each
/// other.
void append_order(Bytes& out, const Value& value);

/// The same for each cell of `key`: see core/plan/key.h.
void append_key_order(Bytes& out, std::string_view key);

}  // namespace upsert
