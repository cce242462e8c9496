#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/conversion.h"
#include "core/values/date_formats.h"
#include "core/values/number_spelling.h"

namespace upsert {
namespace {

/// Rounds as PostgreSQL rounds a timestamp to its column's fractional `digits`.
std::int64_t round_micros(std::int64_t micros, int digits) {
  std::int64_t unit = 1;
  for (int i = digits; i < 6; ++i) unit *= 10;
  const std::int64_t size = (std::abs(micros) + unit / 2) / unit * unit;
  return micros < 0 ? -size : size;
}

std::optional<std::int64_t> parse_infinity(std::string_view text) {
  if (equal_ignoring_ascii_case(text, "infinity")) return kEndOfTime;
  if (equal_ignoring_ascii_case(text, "-infinity")) return kStartOfTime;
  return std::nullopt;
}

Value::Kind kind_of_time(Type type) {
  if (type == Type::Date) return Value::Kind::Date;
  return type == Type::Timestamp ? Value::Kind::Timestamp : Value::Kind::Instant;
}

/// Some systems put a no-break space before AM or PM.
std::string with_plain_spaces(std::string_view text) {
  std::string plain(text);
  for (const std::string_view space : {"\u202F", "\u00A0"}) {
    for (std::size_t at = 0; (at = plain.find(space, at)) != std::string::npos;) plain.replace(at, space.size(), " ");
  }
  return plain;
}

/// The abbreviation of a zone with which `text` ends, or an empty view.
std::string_view zone_letters_of(std::string_view text) {
  const std::string_view word = text.substr(text.rfind(' ') + 1);
  const bool fits = word.size() >= 3 && word.size() <= 5 && text.find(':') != std::string_view::npos;
  return fits && std::ranges::all_of(word, [](char c) { return c >= 'A' && c <= 'Z'; }) ? word : "";
}

/// Whether a workbook's plain number is most likely a day's serial, from 1927 to 2119.
bool is_likely_serial(const Cell& cell) {
  const double number = cell.kind == Cell::Kind::SheetNumber ? parse_double(cell.text).value_or(0) : 0;
  return number >= 10'000 && number <= 80'000;
}

/// The formats that may have written `text`. For a count, they are the units in which it is a time of recent decades.
std::vector<std::string_view> likely_formats(std::string_view text) {
  if (!std::ranges::all_of(text, is_digit)) {
    std::vector<std::string_view> formats(kUsualDateFormats.begin(), kUsualDateFormats.end());
    formats.insert(formats.end(), {"%y/%m/%d", "%y.%m.%d"});
    return formats;
  }
  switch (text.size()) {
    case 5: return {"excel", "days"};
    case 10: return {"%s"};
    case 13: return {"milliseconds"};
    case 16: return {"microseconds"};
    default: return {};
  }
}

/// Offers each of `formats` that reads `text` as a time that a column of `type` can hold. A format is for all
/// columns unless `prefix` names one.
Hint offer_formats(std::span<const std::string_view> formats, std::string_view text, Type type,
                   std::string_view prefix = "") {
  Hint hint;
  for (const std::string_view format : formats) {
    const std::optional<ClockTime> time = read_by_format(text, format);
    const bool is_day = time && time->micros % kMicrosPerDay == 0;
    if (!time || (!is_day && type == Type::Date)) continue;
    const Value read{time->offset ? Value::Kind::Instant : Value::Kind::Timestamp, time->micros};
    hint += offer({"date-format", fmt::format("{}{}", prefix, format)}, "give {} to read it as {}",
                  to_text(is_day ? Value{Value::Kind::Date, day_of(time->micros)} : read));
  }
  return hint;
}

}  // namespace

void Converter::follow_cell(bool zone_is_utc) {
  if (cell_.kind == Cell::Kind::Time) return;
  if (std::optional<TimeForm> form = type_.time_form.following(cell_.text, zone_is_utc))
    raise(Question::Topic::StoredForm).type.time_form = std::move(*form);
}

bool Converter::to_time(Value& value) {
  const std::string_view text(cell_.text.data(), cell_.text.size());
  const bool is_iso =
      spelling_.date_formats.value.empty() && !changes_zone_ && (is_iso_date(text) || is_iso_timestamp(text));
  if (type_.spells_times()) {
    const TimeForm& form = type_.time_form;
    if (is_iso && text.size() == kIsoDateLength && form.date_alone == true && !form.holds_instants()) {
      value = Value::text(text);
      return true;
    }
    if (type_.type == Type::Timestamp) follow_cell(stored_zone_.is_utc());
    if (is_iso && type_.type == Type::Timestamp && form.has_clock && form.is_own_spelling(text)) {
      value = Value::text(text);
      return true;
    }
    if (form.count != TimeForm::Count::None && is_count()) return to_count(value);
    may_be_literal_ |= !is_iso && (spelling_.date_formats.was_found() ||
                                   std::ranges::all_of(text, is_digit));  // 20240131 may be stored as that number.
  }

  value = {kind_of_time(type_.type)};
  if (const auto infinity = is_iso ? std::nullopt : parse_infinity(text)) {
    value.number = *infinity;
    if (type_.spells_times()) value = rendered(value);
    return true;
  }
  const std::optional<ClockTime> time = is_iso ? ClockTime{micros_of_iso(text)} : read_time();
  return time && place_time(*time, value) && (!type_.spells_times() || spell_time(*time, value));
}

bool Converter::is_count() const {
  const auto reads_it = [this](const std::string& format) { return read_by_format(cell_.text, format).has_value(); };
  return Decimal::parse(cell_.text) && !parse_clock_time(cell_.text) && !is_likely_serial(cell_) &&
         std::ranges::none_of(spelling_.date_formats.value, reads_it);
}

bool Converter::to_count(Value& value) {
  if (type_.time_form.is_plausible(parse_double(cell_.text).value_or(0))) {
    return to_integer_or_real(*Decimal::parse(cell_.text), value);
  }
  return refuse("unknown-time-unit"_code, "is a number that may not be in the column's unit of time",
                offer(for_column("type", "decimal"), "to store such numbers as they are, give {}"));
}

bool Converter::spell_time(const ClockTime& time, Value& value) {
  const TimeForm& form = suggested_type().time_form;
  if (form.count == TimeForm::Count::Unknown) {
    return refuse("unknown-time-unit"_code,
                  "is a date, but the column holds numbers that are neither seconds nor milliseconds since 1970",
                  offer(for_column("type", "decimal"), "write it as such a number, and give {}"));
  }
  std::int64_t micros = value.number * (type_.type == Type::Date ? kMicrosPerDay : 1);
  const bool is_day = type_.type == Type::Date || (!time.offset && time.micros % kMicrosPerDay == 0 &&
                                                   cell_.text.find(':') == std::string_view::npos);
  if (form.holds_utc_days && is_day) {
    if (!time.offset) micros = time.micros;
  } else if (form.holds_instants()) {
    repeated_instant_.reset();
    if (!find_instant(time, micros)) return false;
  }
  // Once one value has been spelt, all later values must use the same form.
  if (!form.date_alone || (!form.has_clock && (form.date_alone == false || micros % kMicrosPerDay != 0))) {
    TimeForm& settled = raise(Question::Topic::StoredForm).type.time_form;
    settled.date_alone = settled.date_alone.value_or(false);
    settled.has_clock = true;
  }
  value = suggested_type().time_form.spell_timestamp(micros, stored_, type_.type == Type::Date ? 0 : time.nanos);
  return true;
}

/// A count in a stated unit is the time since midnight, or the length of an interval.
void Converter::spell_counted_clock() {
  for (const std::string& format : spelling_.date_formats.value) {
    const bool is_unit = format == "milliseconds" || format == "microseconds";
    if (const std::optional<ClockTime> time = is_unit ? read_by_format(cell_.text, format) : std::nullopt) {
      const std::int64_t micros = time->micros + kUnixDaysBeforeEpoch * kMicrosPerDay;
      respelt_.clear();
      if (micros < 0) respelt_.push_back('-');
      append_time_of_day(respelt_, std::abs(micros));
      cell_ = {Cell::Kind::Quoted, respelt_.view()};
      return;
    }
  }
}

bool Converter::to_time_of_day(Value& value) {
  spell_counted_clock();
  const std::optional<std::int64_t> micros = parse_time_of_day(cell_.text);
  if (!micros) return refuse("not-a-time"_code, "is not a time of day", "write it as 09:30:00, with no offset");
  follow_cell(false);
  if (!suggested_type().time_form.has_clock) raise(Question::Topic::StoredForm).type.time_form.has_clock = true;
  value = suggested_type().time_form.spell_time_of_day(*micros, stored_);
  return true;
}

/// Sets `problem_` if it returns nothing.
std::optional<ClockTime> Converter::read_time() {
  const bool is_ascii = std::ranges::all_of(cell_.text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
  const std::string respelt = is_ascii ? "" : with_plain_spaces(cell_.text);
  const std::string_view text = is_ascii ? cell_.text : respelt;
  problem_.message.clear();
  std::optional<ClockTime> time = read_any_spelling(text);
  if (const std::string_view letters = time ? "" : zone_letters_of(text); !letters.empty()) {
    time = read_any_spelling(text.substr(0, text.size() - letters.size() - 1));
    const std::optional<std::int64_t> offset = time ? zone_.offset_named(letters, time->micros) : std::nullopt;
    if (time && (time->offset || !offset)) {
      refuse("unknown-zone"_code,
             fmt::format("is in {}, which is not the time of {} on that day", letters, zone_.name()),
             offer(any_value("timezone"), "give {} the place that it means, such as America/Los_Angeles"));
      return std::nullopt;
    }
    if (time) time->offset = offset;
  }
  if (!time && problem_.message.empty()) refuse_time();
  return time;
}

/// Sets `problem_` only if `text` is ambiguous.
std::optional<ClockTime> Converter::read_any_spelling(std::string_view text) {
  std::optional<ClockTime> time;
  for (const std::string& format : spelling_.date_formats.value) {
    const auto reading = cell_.kind == Cell::Kind::Time ? std::nullopt : read_by_format(text, format);
    if (reading && time && reading->micros != time->micros) {
      refuse("conflicting-date-formats"_code, "is an ambiguous date: two formats read it differently",
             offer(any_value("date-format", column_.name + "=FORMAT"), "give each column its own, as in {}"));
      return std::nullopt;
    }
    if (reading) time = reading;
  }
  if (time) return !time->has_short_year || place_century(*time) ? time : std::nullopt;
  if (!is_likely_serial(cell_)) return parse_clock_time(text);
  may_be_literal_ |= type_.holds_any_text();
  time = read_by_format(text, "excel");
  if (time && spelling_.counts_days_from_1904) time->micros += kDaysFrom1900To1904 * kMicrosPerDay;
  return time;
}

bool Converter::place_century(ClockTime& time) {
  constexpr int kFirstDoubtfulYear = 2030;
  const int year = year_of(time);
  if (!spelling_.first_year) {
    return year < kFirstDoubtfulYear ||
           refuse("ambiguous-year"_code, fmt::format("could be in {} or in {}", year - 100, year),
                  offer(any_value("first-year"),
                        "give {} the earliest year that the file can mean, such as 1930 or 1970"));
  }
  const int first = *spelling_.first_year;
  const std::optional<ClockTime> placed = in_year(time, first + ((year - first) % 100 + 100) % 100);
  if (placed) time = *placed;
  return placed || refuse("not-a-date"_code, "is not a date");
}

void Converter::refuse_time() {
  const auto reads_it = [this](std::string_view format) { return read_by_format(cell_.text, format).has_value(); };
  if (spelling_.date_formats.value.empty() && std::ranges::any_of(kSlashedDateFormats, reads_it)) {
    if (spelling_.date_formats.is_open()) raise(Question::Topic::DateOrder);
    refuse("ambiguous-date"_code, "could have its day or its month first",
           offer_formats(kSlashedDateFormats, cell_.text, type_.type));
    return;
  }
  refuse("not-a-date"_code, type_.type == Type::Date ? "is not a date" : "is not a date and time", hint_for_time());
}

Hint Converter::hint_for_time() const {
  // Other columns may be read rightly as they are, and this format would change them.
  Hint hint = offer_formats(likely_formats(cell_.text), cell_.text, type_.type, column_.name + "=");
  if (cell_.text.starts_with("0000-00-00") || std::ranges::none_of(cell_.text, is_digit)) {
    hint = offer(for_column("null", cell_.text), "if it stands for no date, give {}");
  } else if (hint.remedies.empty()) {
    hint = offer(any_value("date-format"), "if it is one, give {} its spelling, such as '%d/%m/%Y' or '%m/%d/%y'");
  }
  if (type_.stores.any_kind && Decimal::parse(cell_.text))
    hint += offer(for_column("type", "decimal"), "to store such numbers as they are, give {}");
  if (type_.as_text) hint += offer(for_column("type", "text"), "if the column holds other text too, give {}");
  return hint;
}

bool Converter::find_instant(const ClockTime& time, std::int64_t& instant) {
  const Zone::Lookup found =
      time.offset ? Zone::Lookup{.instant = time.micros - *time.offset} : zone_.look_up(time.micros);
  instant = found.instant;
  if (found.occurs == Zone::Occurs::Once) return true;
  const std::string_view what = found.occurs == Zone::Occurs::Never ? "skips" : "repeats";
  return refuse("clock-change"_code, fmt::format("is a time that a clock change {} in {}", what, zone_.name()),
                offer(any_value("timezone"), "write it with its offset, or correct {}"));
}

bool Converter::place_time(const ClockTime& time, Value& value) {
  if (changes_zone_ && !time.offset) {
    std::int64_t instant = 0;
    return find_instant(time, instant) && place_time({instant, 0}, value);
  }
  if (type_.type != Type::Instant) {
    const Zone& zone = type_.type == Type::Date ? zone_ : stored_zone_;
    value.number = zone.wall_time(time);
    if (time.offset && zone.look_up(value.number).occurs == Zone::Occurs::Twice) {
      repeated_instant_ = time.micros - *time.offset;
    }
  } else if (!find_instant(time, value.number)) {
    return false;
  }

  if (type_.type == Type::Date) {
    if (value.number % kMicrosPerDay != 0) {
      return refuse("time-in-date"_code,
                    time.offset ? fmt::format("is not midnight in {}, and the column holds dates", zone_.name())
                                : "has a time of day, and the column holds dates",
                    type_.as_text ? offer(for_column("type", "text"), "to keep it as it is, give {}") : Hint());
    }
    value.number /= kMicrosPerDay;
  } else if (type_.precision) {
    value.number = round_micros(value.number, *type_.precision);
  }
  return true;
}

}  // namespace upsert
