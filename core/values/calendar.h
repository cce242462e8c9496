// Dates and times as numbers, and their ISO text. The numbers are PostgreSQL's: they count from 2000-01-01, and the
// extremes stand for -infinity and infinity.
#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "core/base/bytes.h"

namespace upsert {

inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;
/// The days from 1970-01-01 to 2000-01-01.
inline constexpr std::int64_t kUnixDaysBeforeEpoch = 10'957;
/// The days in 400 years. std::chrono's years end at 32767 and PostgreSQL's go further, so whole cycles are taken out
/// before std::chrono is used and added back afterwards.
inline constexpr std::int64_t kDaysPerCycle = 146'097;
inline constexpr std::int64_t kEndOfTime = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t kStartOfTime = std::numeric_limits<std::int64_t>::min();

inline bool is_finite_time(std::int64_t time) { return time != kEndOfTime && time != kStartOfTime; }

/// The day number of a calendar date, if there is such a date. Year 0 is 1 BC.
inline std::optional<std::int64_t> day_number(int year, int month, int day) {
  if (month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year % 400) / month / day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() - kUnixDaysBeforeEpoch +
         std::int64_t{year / 400} * kDaysPerCycle;
}

/// The day on which `micros` falls.
inline std::int64_t day_of(std::int64_t micros) {
  return micros / kMicrosPerDay - (micros % kMicrosPerDay < 0 ? 1 : 0);
}

/// `10:00:00`, then a fraction if there is one.
void append_time_of_day(Bytes& out, std::int64_t micros);
/// `2006-01-05`
void append_date(Bytes& out, std::int64_t day);
/// `2006-01-05 10:00:00`, then a fraction if there is one, then `zone`.
void append_timestamp(Bytes& out, std::int64_t micros, std::string_view zone = {});

}  // namespace upsert
