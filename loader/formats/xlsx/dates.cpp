#include "loader/formats/xlsx/dates.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "core/calendar.h"
#include "core/text.h"
#include "loader/formats/xlsx/parse_number.h"

namespace upsert {
namespace {

constexpr std::int64_t kSerialsBefore1904 = 1'462;

std::int64_t rounded_to_millisecond(double seconds) { return std::llround(seconds * 1000) * 1000; }

void append_moment(Bytes& out, std::int64_t micros) {
  if (micros % kMicrosPerDay == 0) {
    append_date(out, day_of(micros));
  } else {
    append_timestamp(out, micros);
  }
}

/// The lower-case letters of a format's first section that stand for something, and `[` for each elapsed-time field.
std::string field_letters(std::string_view code) {
  std::string letters;
  for (std::size_t place = 0; place < code.size() && code[place] != ';'; ++place) {
    const char letter = ascii_lower(code[place]);
    if (letter == '\\' || letter == '_' || letter == '*') {
      ++place;
    } else if (letter == '"' || letter == '[') {
      const std::size_t end = std::min(code.find(letter == '"' ? '"' : ']', place + 1), code.size());
      const std::string_view inside = code.substr(place + 1, end - place - 1);
      if (letter == '[' && !inside.empty() && inside.find_first_not_of("hHmMsS") == std::string::npos) letters += '[';
      place = end;
    } else {
      letters += letter;
    }
  }
  return letters;
}

/// `2024-01-31`
std::optional<std::int64_t> iso_day(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const auto year = parse_number<std::uint16_t>(text.substr(0, 4));
  const auto month = parse_number<std::uint8_t>(text.substr(5, 2));
  const auto day = parse_number<std::uint8_t>(text.substr(8, 2));
  return year && month && day ? day_number(*year, *month, *day) : std::nullopt;
}

/// `10:00:00.123`
std::optional<std::int64_t> iso_time_of_day(std::string_view text) {
  if (text.size() < 8 || text[2] != ':' || text[5] != ':') return std::nullopt;
  const auto hour = parse_number<std::uint8_t>(text.substr(0, 2));
  const auto minute = parse_number<std::uint8_t>(text.substr(3, 2));
  const auto second = parse_number<double>(text.substr(6));
  const bool is_valid = hour && minute && second && *hour < 24 && *minute < 60 && *second >= 0 && *second < 60;
  if (!is_valid) return std::nullopt;
  return rounded_to_millisecond((*hour * 60 + *minute) * 60 + *second);
}

}  // namespace

Shown shown_by_builtin_format(std::uint32_t id) {
  const auto within = [id](std::uint32_t first, std::uint32_t last) { return id >= first && id <= last; };
  // The ids from 27 to 36 and from 50 on are those of East Asian and Thai editions.
  if (id == 46 || id == 79) return Shown::Duration;
  if (within(18, 21) || within(32, 33) || within(45, 47)) return Shown::TimeOfDay;
  return within(14, 22) || within(27, 36) || within(50, 58) || within(71, 81) ? Shown::Date : Shown::Number;
}

Shown shown_by_format_code(std::string_view code) {
  const std::string letters = field_letters(code);
  const auto has = [&](std::string_view any) { return letters.find_first_of(any) != std::string::npos; };
  // A digit's place before any field, as in `0.0 m`, makes the letters a unit.
  if (letters.find_first_of("0#?") <= letters.find_first_of("[ymdhs")) return Shown::Number;
  if (has("[")) return Shown::Duration;
  return has("hs") && !has("yd") ? Shown::TimeOfDay : Shown::Date;
}

Cell::Kind append_serial(Bytes& out, double serial, Shown shown, DateSystem system) {
  const bool in_range = std::abs(serial) < kLastSerial + 1;
  const std::int64_t micros = in_range ? rounded_to_millisecond(serial * 86'400) : 0;
  if (in_range && shown == Shown::Duration) {
    if (micros < 0) out.push_back('-');
    append_time_of_day(out, std::abs(micros));
    return Cell::Kind::Bare;
  }
  std::int64_t day = day_of(micros);
  const std::int64_t time = micros - day * kMicrosPerDay;
  if (!in_range || day < 0 || (system == DateSystem::From1900 && day == kFirstSoundSerial - 1)) {
    out.append(fmt::format("the cell is formatted as a date, but {} is none", serial));
    return Cell::Kind::Error;
  }
  if (day == 0 && (shown == Shown::TimeOfDay || system == DateSystem::From1900)) {
    append_time_of_day(out, time);
    return Cell::Kind::Time;
  }
  if (system == DateSystem::From1904) day += kSerialsBefore1904;
  if (day < kFirstSoundSerial) ++day;
  append_moment(out, (day + kSerialEpoch) * kMicrosPerDay + time);
  return Cell::Kind::Time;
}

void append_iso_cell(Bytes& out, std::string_view iso) {
  const std::size_t split = iso.find('T');
  const std::optional<std::int64_t> day = iso_day(iso.substr(0, split));
  const std::optional<std::int64_t> time = iso_time_of_day(iso.substr(split + 1));
  if (day && time) {
    append_moment(out, *day * kMicrosPerDay + *time);
  } else if (time && (split == 0 || split == std::string_view::npos)) {
    append_time_of_day(out, *time);
  } else {
    out.append(iso);
  }
}

}  // namespace upsert
