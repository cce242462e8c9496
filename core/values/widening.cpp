#include "core/values/widening.h"

#include <algorithm>

namespace upsert {
namespace {

/// An unset precision is no limit.
std::optional<int> greater_limit(std::optional<int> one, std::optional<int> other) {
  return one && other ? std::max(one, other) : std::nullopt;
}

void widen_decimal(ColumnType& type, const ColumnType& other) {
  constexpr int kMostStatedDigits = 1000;
  if (!type.precision) return;
  const int scale = std::max(type.scale, other.scale);
  const int digits = std::max(*type.precision - type.scale, other.precision.value_or(0) - other.scale) + scale;
  const bool is_limited = other.precision && digits <= kMostStatedDigits;
  type.precision = is_limited ? std::optional(digits) : std::nullopt;
  type.scale = is_limited ? scale : 0;
}

}  // namespace

std::optional<ColumnType> widened(const ColumnType& type, const ColumnType& other) {
  if (type.type != other.type || type.stores.any_kind) return std::nullopt;
  ColumnType wider = type;
  switch (type.type) {
    case Type::Integer:
    case Type::Real: wider.bits = std::max(type.bits, other.bits); break;
    case Type::Decimal: widen_decimal(wider, other); break;
    case Type::Text:
    case Type::Timestamp:
    case Type::Instant: wider.precision = greater_limit(type.precision, other.precision); break;
    default: break;
  }
  return wider == type ? std::nullopt : std::optional(wider);
}

}  // namespace upsert
