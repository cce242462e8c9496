// The order in which `--newer` puts the records of one key.
#pragma once

#include <compare>
#include <span>
#include <string>
#include <string_view>

#include "core/base/bytes.h"
#include "core/plan/plan.h"
#include "core/values/comparer.h"

namespace upsert {

/// A row's version is its values in the plan's `newer` columns. NULL is older than any value.
class VersionOrder {
 public:
  /// `plan` must outlive the object.
  explicit VersionOrder(const Plan& plan) : plan_(&plan), comparer_(plan.timezone) {}

  /// Compares the versions of two rows. They are unordered if the first column that differs holds texts whose bytes
  /// may not tell which is later, as with `9` and `10`. `unclear_column` then says which.
  std::partial_ordering compare(std::span<const Value> left, std::span<const Value> right);
  std::size_t unclear_column() const { return unclear_column_; }

  /// Appends bytes that sort as the values of `column` do.
  void append_rank(Bytes& out, std::size_t column, const Value& value);

  /// Replaces the encoded row `newest`, which may be empty, if the row `cells` is newer.
  void keep_newer(std::string_view cells, std::string& newest);

 private:
  const Plan* plan_;
  ValueComparer comparer_;
  std::size_t unclear_column_ = 0;
  std::vector<Value> left_;
  std::vector<Value> right_;
};

}  // namespace upsert
