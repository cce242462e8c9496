// Reading a time by one of the user's date formats: a strftime pattern, or the name of a count.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "core/values/time_spelling.h"

namespace upsert {

// A serial is a spreadsheet's count of days.

/// The day number (see core/values/calendar.h) of 1899-12-30, from which the 1900 system's serials count since March
/// 1900.
inline constexpr std::int64_t kSerialEpoch = -36'526;
/// The serial of 1900-03-01. Spreadsheets disagree on earlier serials, since Excel has a 29 February 1900.
inline constexpr std::int64_t kFirstSoundSerial = 61;
inline constexpr std::int64_t kLastSerial = 2'958'465;  ///< 9999-12-31.
/// How many days later a serial is in a workbook that counts from 1904.
inline constexpr std::int64_t kDaysFrom1900To1904 = 1462;

/// The ways in which people write a date whose year comes last.
inline constexpr auto kUsualDateFormats =
    std::to_array<std::string_view>({"%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d.%m.%Y", "%m.%d.%Y",
                                     "%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%m.%d.%y", "%d-%b-%y"});
/// Those between which a load chooses by itself.
inline constexpr auto kSlashedDateFormats = std::span(kUsualDateFormats).first<2>();

/// Whether `format` is `days`, `milliseconds`, `microseconds` or `excel`.
bool is_count_format(std::string_view format);

/// A pattern with no time of day also reads text that has one after the date. `%H` beside `%p` is a 12-hour clock, and
/// `Sept` is a month.
std::optional<ClockTime> read_by_format(std::string_view text, std::string_view format);

/// The year of a `time`.
int year_of(const ClockTime& time);

/// `time` in another `year`, or nothing if that year lacks its day.
std::optional<ClockTime> in_year(ClockTime time, int year);

}  // namespace upsert
