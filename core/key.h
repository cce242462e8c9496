// A row's key as bytes that are equal exactly when the table's columns say so. They are the cells of its canonical
// values, and so most often just the first of the row's own cells, which costs the spool nothing.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/meaning.h"
#include "core/plan.h"
#include "core/row.h"

namespace upsert {

class KeyEncoder {
 public:
  /// `plan` must outlive the encoder.
  explicit KeyEncoder(const Plan& plan);

  /// Sets the `key` and `hash` of `row` from its `values`, which the folded values follow (see Plan::folded_columns).
  /// The key lives until the next call. Keys that look alike get the same hash, so they meet in one partition.
  void assign(std::span<const Value> values, Row& row);

  /// Whether some keys may look alike without being equal.
  bool has_look_alikes() const { return has_look_alikes_; }

  /// Bytes that are equal for keys that differ only in letter case, outer spaces, a final period, leading zeros,
  /// Unicode form, or '' for NULL: those of the last key assigned.
  std::string_view likeness() const { return likeness_.view(); }

 private:
  void append(const PlanColumn& column, const Value& canonical);

  const Plan* plan_;
  bool has_look_alikes_ = false;
  Meaning meaning_;
  Bytes key_;
  Bytes likeness_;
};

/// Appends one column's part of a key.
void append_key_part(Bytes& out, const Value& canonical, Equality equality);

std::uint64_t hash_bytes(std::string_view bytes);

}  // namespace upsert
