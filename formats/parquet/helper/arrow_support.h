// Turns Arrow's error results into exceptions, and relates Parquet's times to those of core/values/calendar.h.
#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <cstdint>
#include <limits>
#include <new>
#include <stdexcept>
#include <utility>

#include "core/values/calendar.h"

namespace upsert {

inline constexpr std::int64_t kUnixMicrosBeforeEpoch = kUnixDaysBeforeEpoch * kMicrosPerDay;

// Parquet has no infinite times. These and their negatives are what DuckDB writes and reads for them.
inline constexpr std::int32_t kInfiniteParquetDay = std::numeric_limits<std::int32_t>::max();
inline constexpr std::int64_t kInfiniteParquetTime = std::numeric_limits<std::int64_t>::max();

inline void check(const arrow::Status& status) {
  if (status.ok()) return;
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  throw std::runtime_error(status.message());
}

template <typename Value>
Value checked(arrow::Result<Value> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace upsert
