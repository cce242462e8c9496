#include "core/values/time_spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "core/base/installation.h"
#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/number_spelling.h"

namespace upsert {
namespace {

constexpr std::int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
constexpr std::int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
constexpr absl::CivilSecond kEpoch(2000, 1, 1);
constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};

using Micros = std::chrono::microseconds;
constexpr absl::Time kEpochInUtc = absl::FromUnixSeconds(kUnixDaysBeforeEpoch * kMicrosPerDay / kMicrosPerSecond);

/// Consumes the parts of a date from the front of a text. Once a part is missing, the scanner stays failed.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  std::optional<ClockTime> scan() {
    scan_date();
    ClockTime time;
    if (take('T') || take('t') || (rest_.size() > 1 && is_digit(rest_[1]) && take(' '))) {
      time.micros = scan_time_of_day();
      time.nanos = nanos_;
      time.offset = scan_offset();
    }
    require(year_ >= 1);
    const bool before_christ = take_word(" bc");
    require(rest_.empty() && year_ <= (before_christ ? 4713 : 290'000));
    const auto day = valid_ ? day_number(before_christ ? 1 - year_ : year_, month_, day_) : std::nullopt;
    if (!day) return std::nullopt;
    time.micros += *day * kMicrosPerDay;
    return time;
  }

  std::optional<std::int64_t> scan_clock() {
    take_word("2000-01-01 ");
    const std::int64_t micros = scan_time_of_day();
    return valid_ && rest_.empty() ? std::optional(micros) : std::nullopt;
  }

 private:
  void require(bool condition) { valid_ = valid_ && condition; }

  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take_word(std::string_view word) {
    if (!equal_ignoring_ascii_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::size_t digits_ahead() const {
    return static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_digit) - rest_.begin());
  }

  int number(std::size_t fewest, std::size_t most) {
    int value = 0;
    std::size_t count = 0;
    for (; count < most && count < rest_.size() && is_digit(rest_[count]); ++count) {
      value = value * 10 + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    require(count >= fewest);
    return value;
  }

  int month_name() {
    for (std::size_t i = 0; i < kMonths.size(); ++i) {
      const bool is_september = kMonths[i].starts_with("sep");
      if (take_word(kMonths[i]) || (is_september && take_word("sept")) || take_word(kMonths[i].substr(0, 3)))
        return static_cast<int>(i) + 1;
    }
    return 0;
  }

  void scan_date() {
    const std::size_t digits = digits_ahead();
    if (digits == 8) {
      year_ = number(4, 4);
      month_ = number(2, 2);
      day_ = number(2, 2);
    } else if (digits >= 4) {
      year_ = number(4, 6);
      const char separator = rest_.empty() ? '\0' : rest_.front();
      require(take('-') || take('/') || take('.'));
      month_ = number(1, 2);
      require(take(separator));
      day_ = number(1, 2);
    } else if (digits == 0) {
      month_ = month_name();
      require(take(' '));
      day_ = number(1, 2);
      take(',');
      require(take(' '));
      year_ = number(4, 4);
    } else {
      day_ = number(1, 2);
      const bool dotted = take('.');
      require(dotted || take(' ') || take('-'));
      month_ = dotted ? number(1, 2) : month_name();
      require(dotted ? take('.') : take(' ') || take('-'));
      year_ = number(4, 4);
    }
  }

  std::int64_t scan_time_of_day() {
    const bool compact = digits_ahead() == 6;
    int hour = number(1, 2);
    require(compact || take(':'));
    const int minute = number(2, 2);
    const bool has_seconds = compact || take(':');
    const int second = has_seconds ? number(2, 2) : 0;
    const std::int64_t fraction = has_seconds && (take('.') || take(',')) ? scan_fraction() : 0;
    if (const bool afternoon = take_word(" pm") || take_word("pm"); afternoon || take_word(" am") || take_word("am")) {
      require(hour >= 1 && hour <= 12);
      hour = hour % 12 + (afternoon ? 12 : 0);
    }
    const std::int64_t micros =
        hour * kMicrosPerHour + minute * kMicrosPerMinute + second * kMicrosPerSecond + fraction;
    require(minute < 60 && second < 60 && micros <= kMicrosPerDay);
    return micros;
  }

  std::int64_t scan_fraction() {
    const std::size_t digits = digits_ahead();
    if (digits > 6) {  // PostgreSQL rounds by way of a double, and a key must come out as it would have stored it.
      std::array<char, 32> fraction{'.'};
      const std::size_t length = 1 + rest_.copy(&fraction[1], std::min(digits, fraction.size() - 1));
      rest_.remove_prefix(digits);
      const double seconds = parse_double({fraction.data(), length}).value_or(0);
      const std::int64_t micros = std::llrint(seconds * kMicrosPerSecond);
      nanos_ = static_cast<int>(std::llrint(seconds * 1e9) - micros * 1000);
      return micros;
    }
    std::int64_t micros = number(1, 6);
    for (std::size_t i = digits; i < 6; ++i) micros *= 10;
    return micros;
  }

  std::optional<std::int64_t> scan_offset() {
    if (rest_.empty()) return std::nullopt;
    if (take('Z') || take('z') || take_word(" z") || take_word(" utc") || take_word(" gmt")) return 0;
    if (rest_.starts_with(" +") || rest_.starts_with(" -")) take(' ');
    const bool behind = take('-');
    if (!behind && !take('+')) return std::nullopt;
    const int hours = number(2, 2);
    const int minutes = take(':') || digits_ahead() > 0 ? number(2, 2) : 0;
    const int seconds = take(':') ? number(2, 2) : 0;
    require(hours < 16 && minutes < 60 && seconds < 60);
    return (behind ? -1 : 1) * (hours * kMicrosPerHour + minutes * kMicrosPerMinute + seconds * kMicrosPerSecond);
  }

  std::string_view rest_;
  bool valid_ = true;
  int year_ = 0;
  int month_ = 0;
  int day_ = 0;
  int nanos_ = 0;
};

/// The two-digit number at `at`. For non-digits, the result is so negative that no year built from it is positive.
int two_digits(std::string_view text, std::size_t at) {
  return is_digit(text[at]) && is_digit(text[at + 1]) ? (text[at] - '0') * 10 + (text[at + 1] - '0') : -10'000;
}

std::int64_t whole_seconds(std::int64_t micros) {
  return std::chrono::floor<std::chrono::seconds>(Micros(micros)).count();
}

std::int64_t micros_since_epoch(absl::Time time) {
  return absl::ToUnixMicros(time) - kUnixDaysBeforeEpoch * kMicrosPerDay;
}

/// The system's zones come first, since they are kept up to date. The archive and the wheel also bring their own.
bool load_zone(const std::string& name, absl::TimeZone& zone) {
  if (absl::LoadTimeZone(name, &zone)) return true;
  const std::optional<std::string> folder = find_installed({"../share/upsert/zoneinfo"});
  return folder && absl::LoadTimeZone(*folder + '/' + name, &zone);
}

}  // namespace

std::optional<ClockTime> parse_clock_time(std::string_view text) { return TimeScanner(text).scan(); }

std::optional<ClockTime> parse_clock_time(std::string_view text, const std::string& format) {
  // Abseil has its own names for the two fields that strftime lacks or cuts short.
  std::string pattern = format;
  if (const std::size_t at = pattern.find("%S.%f"); at != std::string::npos) pattern.replace(at, 5, "%E*S");
  if (const std::size_t at = pattern.find("%z"); at != std::string::npos) pattern.replace(at, 2, "%Ez");
  // Abseil would skip any zone name, and stop at a NUL. Names such as CST mean several zones, so only UTC and GMT are
  // accepted.
  const std::size_t zone_name = pattern.find("%Z");
  const bool has_offset = pattern.find("%Ez") != std::string::npos || pattern.find("%s") != std::string::npos;
  if (zone_name != std::string::npos && !has_offset) {
    pattern.replace(zone_name, 2, text.find("GMT") == std::string_view::npos ? "UTC" : "GMT");
  }
  if (text.find('\0') != std::string_view::npos) return std::nullopt;
  absl::Time parsed;
  if (!absl::ParseTime(pattern, std::string(text), &parsed, nullptr)) return std::nullopt;
  // `%Y` would take the `24` of `03/04/24` for a year of the first century.
  const absl::civil_year_t year = absl::ToCivilYear(parsed, absl::UTCTimeZone()).year();
  if (year < 1000 || year > 9999) return std::nullopt;
  const bool is_instant = has_offset || zone_name != std::string::npos;
  return ClockTime{micros_since_epoch(parsed), is_instant ? std::optional<std::int64_t>(0) : std::nullopt};
}

std::optional<std::int64_t> parse_time_of_day(std::string_view text) { return TimeScanner(text).scan_clock(); }

bool is_iso_date(std::string_view text) {
  if (text.size() != kIsoDateLength || text[4] != '-' || text[7] != '-') return false;
  const int year = two_digits(text, 0) * 100 + two_digits(text, 2);
  const int month = two_digits(text, 5);
  const int day = two_digits(text, 8);
  const bool is_in_any_year = month >= 1 && month <= 12 && day >= 1 && day <= 28;
  return year >= 1 && (is_in_any_year || day_number(year, month, day).has_value());
}

bool is_iso_timestamp(std::string_view text) {
  const auto is_below = [&](std::size_t at, unsigned limit) {
    return static_cast<unsigned>(two_digits(text, at)) < limit;
  };
  return text.size() == 19 && (text[10] == ' ' || text[10] == 'T') && text[13] == ':' && text[16] == ':' &&
         is_below(11, 24) && is_below(14, 60) && is_below(17, 60) && is_iso_date(text.substr(0, kIsoDateLength));
}

std::int64_t micros_of_iso(std::string_view text) {
  const int year = two_digits(text, 0) * 100 + two_digits(text, 2);
  const std::int64_t midnight = day_number(year, two_digits(text, 5), two_digits(text, 8)).value_or(0) * kMicrosPerDay;
  if (text.size() == kIsoDateLength) return midnight;
  return midnight + two_digits(text, 11) * kMicrosPerHour + two_digits(text, 14) * kMicrosPerMinute +
         two_digits(text, 17) * kMicrosPerSecond;
}

Zone::Zone(const std::string& name) : name_(name), is_utc_(name == "UTC") {
  // Abseil also takes paths, and names such as `libc:localtime` whose meaning depends on the machine.
  const bool is_portable =
      !name.starts_with('/') && name != "localtime" && name.find_first_of(":.") == std::string::npos;
  if (!is_utc_ && (!is_portable || !load_zone(name, zone_))) {
    throw setup_error("bad-option"_code, fmt::format("there is no time zone {}", in_quotes(name)),
                      offer(any_value("timezone"), "give {} a name such as Europe/Berlin"));
  }
}

std::int64_t Zone::wall_time(const ClockTime& time) const {
  if (!time.offset) return time.micros;
  const std::int64_t instant = time.micros - *time.offset;
  if (is_utc_) return instant;
  return instant + zone_.At(kEpochInUtc + absl::Seconds(whole_seconds(instant))).offset * kMicrosPerSecond;
}

std::optional<std::int64_t> Zone::offset_named(std::string_view letters, std::int64_t micros) const {
  const absl::CivilSecond shown = kEpoch + whole_seconds(micros);
  const absl::TimeZone::TimeInfo found = zone_.At(shown);
  for (const auto& instant : {found.pre, found.post}) {
    const absl::TimeZone::CivilInfo local = zone_.At(instant);
    if (local.cs == shown && letters == local.zone_abbr) return local.offset * kMicrosPerSecond;
  }
  return std::nullopt;
}

Zone::Lookup Zone::look_up(std::int64_t micros) const {
  if (is_utc_) return {Occurs::Once, micros};
  const std::int64_t seconds = whole_seconds(micros);
  const absl::TimeZone::TimeInfo found = zone_.At(kEpoch + seconds);
  if (found.kind == absl::TimeZone::TimeInfo::SKIPPED) return {Occurs::Never};
  if (found.kind == absl::TimeZone::TimeInfo::REPEATED) return {Occurs::Twice};
  return {Occurs::Once, micros_since_epoch(found.pre) + (micros - seconds * kMicrosPerSecond)};
}

}  // namespace upsert
