// Reading a time by one of the user's date formats: a strftime pattern, or the name of a count.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/values/time_spelling.h"

namespace upsert {

/// Whether `format` is `milliseconds`, `microseconds` or `excel`.
bool is_count_format(std::string_view format);

/// A pattern with no time of day also reads text that has one after the date. `%H` beside `%p` is a 12-hour clock, and
/// `Sept` is a month.
std::optional<ClockTime> read_by_format(std::string_view text, const std::string& format);

/// The year of a `time`.
int year_of(const ClockTime& time);

/// `time` in another `year`, or nothing if that year lacks its day.
std::optional<ClockTime> in_year(ClockTime time, int year);

}  // namespace upsert
