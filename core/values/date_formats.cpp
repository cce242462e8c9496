#include "core/values/date_formats.h"

#include <cmath>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/decimal.h"
#include "core/values/number_spelling.h"

#include <boost/container_hash/hash.hpp>

namespace upsert {
namespace {

constexpr absl::CivilDay kFirstDay(2000, 1, 1);

template <typename... Codes>
bool has_code(std::string_view format, Codes... codes) {
  return (... || (format.find(codes) != std::string_view::npos));
}

std::string with_replaced(std::string text, std::string_view old_part, std::string_view new_part) {
  const std::size_t at = text.find(old_part);
  return at == std::string::npos ? text : text.replace(at, old_part.size(), new_part);
}

/// Days since 1899-12-30. Serials before March 1900 are refused, since spreadsheets disagree on them.
std::optional<ClockTime> read_serial(std::string_view text) {
  const double serial = parse_double(text).value_or(0);
  if (std::isnan(serial) || serial < kFirstSoundSerial || serial >= kLastSerial + 1) return std::nullopt;
  // A spreadsheet keeps no finer time than a millisecond, so the digits past that are the noise of a double.
  return ClockTime{std::llround((serial + kSerialEpoch) * (kMicrosPerDay / 1000.0)) * 1000};
}

std::optional<ClockTime> read_count_since_1970(std::string_view text, std::int64_t micros_per_unit) {
  constexpr std::int64_t kMicrosToYear10000 = 253'402'300'800'000'000;
  constexpr std::int64_t kMicrosToYear1 = -62'135'596'800'000'000;
  const std::optional<Decimal> number = Decimal::parse(text);
  const std::optional<std::int64_t> count = number ? number->to_integer() : std::nullopt;
  if (!count || *count >= kMicrosToYear10000 / micros_per_unit || *count < kMicrosToYear1 / micros_per_unit)
    return std::nullopt;
  return ClockTime{*count * micros_per_unit - kUnixDaysBeforeEpoch * kMicrosPerDay, 0};
}

std::optional<ClockTime> read_date_then_time(std::string_view text, const std::string& format) {
  const std::size_t colon = text.find(':');
  const std::size_t gap = colon == std::string_view::npos ? colon : text.find_last_of(" T", colon);
  if (gap == std::string_view::npos) return std::nullopt;
  std::string_view date = text.substr(0, gap);
  if (date.ends_with(',')) date.remove_suffix(1);
  const std::optional<ClockTime> day = parse_clock_time(date, format);
  std::optional<ClockTime> time = parse_clock_time("2000-01-01T" + std::string(text.substr(gap + 1)));
  if (!day || !time) return std::nullopt;
  time->micros += day->micros;
  return time;
}

std::optional<ClockTime> read_by_pattern(std::string_view text, const std::string& format) {
  std::string respelt(text);
  if (const std::size_t month = ascii_lower(text).find("sept"); month != std::string::npos) {
    if (!equal_ignoring_ascii_case(text.substr(month, 5), "septe")) respelt.erase(month + 3, 1);
  }
  std::optional<ClockTime> time;
  if (has_code(format, "%p")) {  // strptime would ignore the PM after an hour that %H has read.
    const std::string long_form = with_replaced(with_replaced(format, "%T", "%H:%M:%S"), "%R", "%H:%M");
    time = parse_clock_time(respelt, with_replaced(long_form, "%H", "%I"));
    // An hour that no 12-hour clock shows can mean only itself, unless its AM or PM contradicts it.
    const std::optional<ClockTime> literal = time ? std::nullopt : parse_clock_time(respelt, format);
    const bool says_afternoon = ascii_lower(text).find("pm") != std::string::npos;
    if (literal && says_afternoon == (literal->micros - day_of(literal->micros) * kMicrosPerDay >= kMicrosPerDay / 2))
      time = literal;
  } else {
    time = parse_clock_time(respelt, format);
  }
  if (!time && !has_code(format, "%H", "%I", "%T", "%R", "%s")) time = read_date_then_time(respelt, format);
  if (time) time->has_short_year = has_code(format, "%y", "%D") && !has_code(format, "%C");
  return time;
}

}  // namespace

bool is_count_format(std::string_view format) {
  return format == "days" || format == "milliseconds" || format == "microseconds" || format == "excel";
}

std::optional<ClockTime> read_by_format(std::string_view text, std::string_view format) {
  if (format == "excel") return read_serial(text);
  if (format == "days") {  // A day is the same in every zone.
    const std::optional<ClockTime> day = read_count_since_1970(text, kMicrosPerDay);
    return day ? std::optional(ClockTime{day->micros}) : std::nullopt;
  }
  if (is_count_format(format)) return read_count_since_1970(text, format == "milliseconds" ? 1000 : 1);

  // A pattern takes long to apply, and a file has the same dates again and again.
  struct Remembered {
    std::string text;
    std::string format;
    std::optional<ClockTime> time;
  };
  constexpr std::size_t kLongestRemembered = 32;
  if (text.size() > kLongestRemembered) return read_by_pattern(text, std::string(format));
  thread_local std::vector<Remembered> recent(8192);
  Remembered& reading =
      recent[boost::hash_value(std::pair<std::string_view, std::string_view>(text, format)) % recent.size()];
  if (reading.text != text || reading.format != format)
    reading = {std::string(text), std::string(format), read_by_pattern(text, std::string(format))};
  return reading.time;
}

int year_of(const ClockTime& time) { return static_cast<int>((kFirstDay + day_of(time.micros)).year()); }

std::optional<ClockTime> in_year(ClockTime time, int year) {
  const absl::CivilDay date = kFirstDay + day_of(time.micros);
  const std::optional<std::int64_t> day = day_number(year, date.month(), date.day());
  if (!day) return std::nullopt;
  time.micros += (*day - day_of(time.micros)) * kMicrosPerDay;
  return time;
}

}  // namespace upsert
