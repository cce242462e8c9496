#include "core/values/calendar.h"

namespace upsert {
namespace {

/// Appends `number` with at least `width` digits.
void append_padded(Bytes& out, std::int64_t number, int width) {
  int digits = 1;
  for (std::int64_t rest = number / 10; rest > 0; rest /= 10) ++digits;
  digits = std::max(digits, width);
  char* start = out.extend(static_cast<std::size_t>(digits));
  for (; digits > 0; number /= 10) start[--digits] = static_cast<char>('0' + number % 10);
}

/// Appends `mark`, and `number`, which is below 100, with two digits.
void append_field(Bytes& out, char mark, std::int64_t number) {
  char* start = out.extend(3);
  start[0] = mark;
  start[1] = static_cast<char>('0' + number / 10);
  start[2] = static_cast<char>('0' + number % 10);
}

/// Appends the date and returns the era that must follow the whole value.
std::string_view append_day(Bytes& out, std::int64_t day) {
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(day % kDaysPerCycle + kUnixDaysBeforeEpoch))};
  const std::int64_t year = static_cast<int>(date.year()) + day / kDaysPerCycle * 400;
  append_padded(out, year > 0 ? year : 1 - year, 4);
  append_field(out, '-', static_cast<unsigned>(date.month()));
  append_field(out, '-', static_cast<unsigned>(date.day()));
  return year > 0 ? "" : " BC";
}

std::string_view infinity(std::int64_t time) { return time == kEndOfTime ? "infinity" : "-infinity"; }

}  // namespace

void append_time_of_day(Bytes& out, std::int64_t micros) {
  const std::int64_t seconds = micros / kMicrosPerSecond;
  append_padded(out, seconds / 3600, 2);
  append_field(out, ':', seconds / 60 % 60);
  append_field(out, ':', seconds % 60);
  if (micros % kMicrosPerSecond == 0) return;
  out.push_back('.');
  append_padded(out, micros % kMicrosPerSecond, 6);
  out.truncate(out.view().find_last_not_of('0') + 1);
}

void append_date(Bytes& out, std::int64_t day) {
  out.append(is_finite_time(day) ? append_day(out, day) : infinity(day));
}

void append_timestamp(Bytes& out, std::int64_t micros, std::string_view zone) {
  if (!is_finite_time(micros)) {
    out.append(infinity(micros));
    return;
  }
  const std::int64_t day = day_of(micros);
  const std::string_view era = append_day(out, day);
  out.push_back(' ');
  append_time_of_day(out, micros - day * kMicrosPerDay);
  out.append(zone);
  out.append(era);
}

}  // namespace upsert
