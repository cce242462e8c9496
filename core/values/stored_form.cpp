#include "core/values/stored_form.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/time_spelling.h"

namespace upsert {
namespace {

constexpr std::string_view kRailsDate = "2000-01-01 ";
constexpr std::array<std::string_view, 5> kTruths{"true", "t", "yes", "y", "1"};
constexpr std::array<std::string_view, 5> kFalsehoods{"false", "f", "no", "n", "0"};

// As seconds, 1e8 is in 1973 and 1e11 is in 5138. As milliseconds, 1e11 is in 1973. The two units therefore do not
// overlap.
constexpr double kFewestSeconds = 1e8;
constexpr double kFewestMilliseconds = 1e11;
constexpr double kMostMilliseconds = 1e14;

/// `nanos` are from 0 to 999.
void append_clock(Bytes& out, const TimeForm& form, std::int64_t micros, int nanos = 0) {
  const std::size_t start = out.size();
  append_time_of_day(out, nanos == 0 ? micros : micros - micros % kMicrosPerSecond);
  if (nanos != 0) {
    const std::string fraction = fmt::format(".{:06}{:03}", micros % kMicrosPerSecond, nanos);
    out.append(std::string_view(fraction).substr(0, fraction.find_last_not_of('0') + 1));
  }
  const int written = std::max(static_cast<int>(out.size() - start) - 9, 0);
  if (written == 0 && !form.pads_fraction) {
    if (form.omits_seconds && out.view().ends_with(":00")) out.truncate(out.size() - 3);
    return;
  }
  if (written == 0) out.push_back('.');
  for (int digit = written; digit < form.digits.value_or(0); ++digit) out.push_back('0');
}

std::int64_t micros_per_count(TimeForm::Count count) {
  return count == TimeForm::Count::Seconds ? kMicrosPerSecond : kMicrosPerSecond / 1000;
}

bool is_upper(char c) { return c != ascii_lower(c); }
bool is_lower(char c) { return c != ascii_upper(c); }

}  // namespace

std::optional<IsoParts> IsoParts::of(std::string_view text) {
  IsoParts parts{.has_date = text.size() >= kIsoDateLength && text[4] == '-' && text[7] == '-'};
  if (parts.has_date) {
    if (text.size() == kIsoDateLength) return parts;
    parts.separator = text[kIsoDateLength];
    text.remove_prefix(kIsoDateLength + 1);
  }
  if (text.size() < 5 || text[2] != ':' || (parts.separator != ' ' && parts.separator != 'T')) return std::nullopt;
  parts.clock = text.substr(0, text.size() >= 8 && text[5] == ':' ? 8 : 5);
  text.remove_prefix(parts.clock.size());
  if (text.starts_with('.')) {
    parts.fraction = text.substr(1, text.find_first_not_of("0123456789", 1) - 1);
    text.remove_prefix(parts.fraction.size() + 1);
  }
  parts.suffix = text;
  return parts;
}

int IsoParts::fixed_digits() const {
  const bool is_fixed = fraction.size() % 3 == 0 || fraction.size() > kMicroDigits || fraction.ends_with('0');
  return is_fixed ? static_cast<int>(fraction.size()) : 0;
}

std::optional<std::int64_t> IsoParts::offset() const {
  const std::optional<ClockTime> time = parse_clock_time("2000-01-01 00:00:00" + std::string(suffix));
  return time ? time->offset : std::nullopt;
}

TimeForm::Count TimeForm::count_of_size(double greatest) {
  using enum Count;
  if (greatest < kFewestSeconds || greatest >= kMostMilliseconds) return Unknown;
  return greatest < kFewestMilliseconds ? Seconds : Milliseconds;
}

std::optional<TimeForm> TimeForm::following(std::string_view text, bool zone_is_utc) const {
  const std::optional<IsoParts> parts = has_clock && digits ? std::nullopt : IsoParts::of(text);
  if (!parts) return std::nullopt;
  const bool shows_digits = !digits && !parts->fraction.empty();
  const bool shows_clock = !has_clock && !parts->clock.empty();
  if (date_alone && !shows_digits && !shows_clock) return std::nullopt;
  TimeForm form = *this;
  form.date_alone = date_alone.value_or(parts->clock.empty());
  if (shows_digits) form.digits = parts->fixed_digits();
  if (!shows_clock) return form;
  form.has_clock = true;
  form.separator = parts->separator;
  form.pads_fraction = !parts->fraction.empty() && form.digits > 0;
  if (zone_is_utc && parts->offset() == 0 && parts->suffix != " Z") form.suffix = parts->suffix;
  return form;
}

bool TimeForm::is_plausible(double number) const {
  return counts_from_1970() && count_of_size(std::abs(number)) == count;
}

std::optional<std::int64_t> TimeForm::micros_of_count(std::int64_t number) const {
  constexpr std::int64_t kMostMicros = 4'000'000'000'000'000'000;
  const std::int64_t unit = micros_per_count(count);
  if (!counts_from_1970() || number > kMostMicros / unit || number < -kMostMicros / unit) return std::nullopt;
  return number * unit - kUnixDaysBeforeEpoch * kMicrosPerDay;
}

std::int64_t TimeForm::resolution() const {
  if (counts_from_1970()) return micros_per_count(count);
  std::int64_t step = 1;
  for (int digit = digits.value_or(0); digit > 0 && digit < kMicroDigits; ++digit) step *= 10;
  return step;
}

Value TimeForm::spell_timestamp(std::int64_t micros, Bytes& scratch, int nanos) const {
  scratch.clear();
  if (nanos < 0) {
    --micros;
    nanos += 1000;
  }
  if (const std::int64_t unit = micros_per_count(count); counts_from_1970() && micros % unit == 0 && nanos == 0) {
    return Value::integer(micros / unit + kUnixDaysBeforeEpoch * kMicrosPerDay / unit);
  }
  micros += offset;
  const std::int64_t day = day_of(micros);
  append_date(scratch, day);
  if (scratch.size() != kIsoDateLength) {  // No form is known for an era or a year of five digits.
    scratch.clear();
    date_alone == true && micros == day* kMicrosPerDay ? append_date(scratch, day)
                                                       : append_timestamp(scratch, micros, suffix);
  } else if (date_alone != true || micros != day * kMicrosPerDay || nanos != 0 || !suffix.empty()) {
    scratch.push_back(separator);
    append_clock(scratch, *this, micros - day * kMicrosPerDay, nanos);
    scratch.append(counts_from_1970() ? "Z" : suffix);
  }
  return Value::text(scratch.view());
}

Value TimeForm::spell_time_of_day(std::int64_t micros, Bytes& scratch) const {
  scratch.clear();
  if (is_dated) scratch.append(kRailsDate);
  append_clock(scratch, *this, micros);
  return Value::text(scratch.view());
}

bool TimeForm::is_own_spelling(std::string_view text) const {
  const std::optional<IsoParts> parts = IsoParts::of(text);
  if (!parts || !parts->has_date || count != Count::None || parts->suffix != suffix) return false;
  if (date_alone == true && suffix.empty() && parts->is_midnight()) return parts->clock.empty();
  const auto width = static_cast<std::size_t>(parts->is_whole_second() && !pads_fraction ? 0 : digits.value_or(0));
  const bool fraction_fits =
      parts->fraction.size() == width || (parts->fraction.size() > width && !parts->fraction.ends_with('0'));
  return fraction_fits && parts->fraction.size() <= kMicroDigits && parts->separator == separator &&
         parts->clock.size() == 8 && !omits_seconds && !parts->clock.starts_with("24");
}

std::optional<bool> parse_boolean(std::string_view text) {
  const auto is_text = [text](std::string_view word) { return equal_ignoring_ascii_case(text, word); };
  if (std::ranges::any_of(kTruths, is_text)) return true;
  return std::ranges::any_of(kFalsehoods, is_text) ? std::optional(false) : std::nullopt;
}

std::optional<BooleanForm> BooleanForm::read(const Value& value) {
  if (value.kind == Value::Kind::Integer) return BooleanForm();
  if (value.kind != Value::Kind::Text || !parse_boolean(value.bytes)) return std::nullopt;
  const std::string word = ascii_lower(value.bytes);
  std::size_t place = 0;
  while (kTruths.at(place) != word && kFalsehoods.at(place) != word) ++place;
  const auto in_its_case = [&](std::string_view lower) {
    std::string cased(lower);
    for (std::size_t i = 0; i < cased.size(); ++i) {
      if (is_upper(i == 0 ? value.bytes.front() : value.bytes.back())) cased[i] = ascii_upper(cased[i]);
    }
    return cased;
  };
  return BooleanForm{in_its_case(kTruths.at(place)), in_its_case(kFalsehoods.at(place))};
}

std::vector<UuidForm> UuidForm::all() {
  std::vector<UuidForm> forms{{.as_blob = true}};
  for (unsigned bits = 0; bits < 8; ++bits) forms.push_back({(bits & 1U) != 0, (bits & 2U) != 0, (bits & 4U) != 0});
  return forms;
}

std::optional<UuidForm> UuidForm::read(const Value& value, Bytes& bytes) {
  constexpr std::size_t kSize = 16;
  std::string_view text = value.bytes;
  bytes.clear();
  if (value.kind == Value::Kind::Blob && text.size() == kSize) {
    bytes.append(text);
    return UuidForm{.as_blob = true};
  }
  UuidForm form{.braces = text.starts_with('{') && text.ends_with('}')};
  if (form.braces) text = text.substr(1, text.size() - 2);
  form.dashes = text.size() == 2 * kSize + 4;
  if (value.kind != Value::Kind::Text || (!form.dashes && text.size() != 2 * kSize)) return std::nullopt;
  form.upper_case = std::ranges::any_of(text, is_upper);
  if (form.upper_case && std::ranges::any_of(text, is_lower)) return std::nullopt;
  for (const std::size_t digits : {8U, 4U, 4U, 4U, 12U}) {
    if (!append_unhexed(bytes, text.substr(0, digits))) return std::nullopt;
    text.remove_prefix(digits);
    if (!form.dashes || text.empty()) continue;
    if (!text.starts_with('-')) return std::nullopt;
    text.remove_prefix(1);
  }
  return form;
}

Value UuidForm::spell(std::string_view bytes, Bytes& scratch) const {
  if (as_blob) return Value::blob(bytes);
  scratch.clear();
  if (braces) scratch.push_back('{');
  dashes ? append_uuid(scratch, bytes) : append_hex(scratch, bytes);
  if (braces) scratch.push_back('}');
  for (char& c : std::span(scratch.data(), upper_case ? scratch.size() : 0)) c = ascii_upper(c);
  return Value::text(scratch.view());
}

}  // namespace upsert
