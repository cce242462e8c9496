#include <fmt/core.h>

#include <algorithm>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/conversion.h"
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

}  // namespace

bool Converter::to_time(Value& value) {
  const std::string_view text(cell_.text.data(), cell_.text.size());
  const bool is_iso = spelling_.date_formats.empty() && (is_iso_date(text) || is_iso_timestamp(text));
  if (type_.lacks_own_type()) {
    TimeForm& form = type_.time_form;
    if (is_iso && text.size() == kIsoDateLength && form.date_alone == true && !form.holds_instants()) {
      value = Value::text(text);
      return true;
    }
    if (type_.type == Type::Timestamp && cell_.kind != Cell::Kind::Time) form.follow_file(text, zone_.is_utc());
    if (is_iso && type_.type == Type::Timestamp && form.has_clock && form.is_own_spelling(text)) {
      value = Value::text(text);
      return true;
    }
    if (form.count != TimeForm::Count::None && is_count()) return to_count(value);
    may_be_literal_ |= !is_iso && std::ranges::all_of(text, is_digit);  // 20240131 may be stored as that number.
  }

  value = {kind_of_time(type_.type)};
  if (const auto infinity = is_iso ? std::nullopt : parse_infinity(text)) {
    value.number = *infinity;
    if (type_.lacks_own_type()) value = rendered(value);
    return true;
  }
  const std::optional<ClockTime> time = is_iso ? ClockTime{micros_of_iso(text)} : read_time();
  return time && place_time(*time, value) && (!type_.lacks_own_type() || spell_time(*time, value));
}

bool Converter::is_count() const {
  const auto reads_it = [this](const std::string& format) { return parse_clock_time(cell_.text, format).has_value(); };
  return Decimal::parse(cell_.text) && !parse_clock_time(cell_.text) &&
         std::ranges::none_of(spelling_.date_formats, reads_it);
}

bool Converter::to_count(Value& value) {
  if (type_.time_form.is_plausible(parse_double(cell_.text).value_or(0))) {
    return to_sqlite_number(*Decimal::parse(cell_.text), value);
  }
  return refuse("is a number that may not be in the column's unit of time",
                fmt::format("to store such numbers as they are, give `type` '{}=decimal'"_msg, column_.name));
}

bool Converter::spell_time(const ClockTime& time, Value& value) {
  TimeForm& form = type_.time_form;
  if (form.count == TimeForm::Count::Unknown) {
    return refuse("is a date, but the column holds numbers that are neither seconds nor milliseconds since 1970",
                  fmt::format("write it as such a number, and give `type` '{}=decimal'"_msg, column_.name));
  }
  std::int64_t micros = value.number * (type_.type == Type::Date ? kMicrosPerDay : 1);
  if (form.holds_instants()) {
    repeated_instant_.reset();
    if (!find_instant(time, micros)) return false;
  }
  // Once one value has been spelt, all later values must use the same form.
  form.date_alone = form.date_alone.value_or(false);
  form.has_clock |= form.date_alone == false || micros % kMicrosPerDay != 0;
  value = form.spell_timestamp(micros, stored_, type_.type == Type::Date ? 0 : time.nanos);
  return true;
}

bool Converter::to_time_of_day(Value& value) {
  const std::optional<std::int64_t> micros = parse_time_of_day(cell_.text);
  if (!micros) return refuse("is not a time of day", "write it as 09:30:00, with no offset");
  if (cell_.kind != Cell::Kind::Time) type_.time_form.follow_file(cell_.text, false);
  type_.time_form.has_clock = true;
  value = type_.time_form.spell_time_of_day(*micros, stored_);
  return true;
}

std::optional<ClockTime> Converter::read_time() {
  std::optional<ClockTime> time;
  if (cell_.kind != Cell::Kind::Time) {
    for (const std::string& format : spelling_.date_formats) {
      const auto reading = parse_clock_time(cell_.text, format);
      if (reading && time && reading->micros != time->micros) {
        refuse("is an ambiguous date: two formats read it differently",
               "name a column, as `date-format` COLUMN=FORMAT"_msg);
        return std::nullopt;
      }
      if (reading) time = reading;
    }
  }
  if (!time) time = parse_clock_time(cell_.text);
  if (time) return time;

  std::string hint = std::ranges::none_of(cell_.text, is_digit)
                         ? "if this row is a total at the end, give `skip-footer`"_msg
                         : "if it is one, give its spelling, such as `date-format` '%d/%m/%Y' or '%m/%d/%y'"_msg;
  if (type_.emulated && Decimal::parse(cell_.text)) {
    hint += fmt::format("; to store such numbers as they are, give `type` '{}=decimal'"_msg, column_.name);
  }
  if (type_.as_text) {
    hint += fmt::format("; if the column holds other text too, give `type` '{}=text'"_msg, problem_.column);
  }
  const bool could_be_either = parse_clock_time(cell_.text.substr(0, cell_.text.find(' ')), "%d/%m/%Y") ||
                               parse_clock_time(cell_.text.substr(0, cell_.text.find(' ')), "%m/%d/%Y");
  if (could_be_either && spelling_.date_formats.empty()) {
    refuse("could have its day or its month first", "give `date-format` '%d/%m/%Y' or `date-format` '%m/%d/%Y'"_msg);
  } else {
    refuse(type_.type == Type::Date ? "is not a date" : "is not a date and time", std::move(hint));
  }
  return std::nullopt;
}

bool Converter::find_instant(const ClockTime& time, std::int64_t& instant) {
  const Zone::Lookup found =
      time.offset ? Zone::Lookup{.instant = time.micros - *time.offset} : zone_.look_up(time.micros);
  instant = found.instant;
  if (found.occurs == Zone::Occurs::Once) return true;
  const std::string_view what = found.occurs == Zone::Occurs::Never ? "skips" : "repeats";
  return refuse(fmt::format("is a time that a clock change {} in {}", what, zone_.name()),
                "write it with its offset, or correct `timezone`"_msg);
}

bool Converter::place_time(const ClockTime& time, Value& value) {
  if (type_.type != Type::Instant) {
    value.number = zone_.wall_time(time);
    if (time.offset && zone_.look_up(value.number).occurs == Zone::Occurs::Twice) {
      repeated_instant_ = time.micros - *time.offset;
    }
  } else if (!find_instant(time, value.number)) {
    return false;
  }

  if (type_.type == Type::Date) {
    if (value.number % kMicrosPerDay != 0) {
      return refuse(
          time.offset ? fmt::format("is not midnight in {}, and the column holds dates", zone_.name())
                      : "has a time of day, and the column holds dates",
          type_.as_text ? fmt::format("to keep it as it is, give `type` '{}=text'"_msg, problem_.column) : "");
    }
    value.number /= kMicrosPerDay;
  } else if (type_.precision) {
    value.number = round_micros(value.number, *type_.precision);
  }
  return true;
}

}  // namespace upsert
