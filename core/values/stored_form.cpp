#include "core/values/stored_form.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/time_spelling.h"

namespace upsert {
namespace {

constexpr int kMicroDigits = 6;
constexpr std::string_view kRailsDate = "2000-01-01 ";
constexpr std::array<std::string_view, 5> kTruths{"true", "t", "yes", "y", "1"};
constexpr std::array<std::string_view, 5> kFalsehoods{"false", "f", "no", "n", "0"};

// As seconds, 1e8 is in 1973 and 1e11 is in 5138. As milliseconds, 1e11 is in 1973. The two units therefore do not
// overlap.
constexpr double kFewestSeconds = 1e8;
constexpr double kFewestMilliseconds = 1e11;
constexpr double kMostMilliseconds = 1e14;

template <typename Choice>
class Vote {
 public:
  void add(const Choice& choice) { ++votes_[choice]; }
  std::optional<Choice> winner() const {
    const auto best = std::ranges::max_element(votes_, {}, [](const auto& entry) { return entry.second; });
    return best == votes_.end() ? std::nullopt : std::optional(best->first);
  }

 private:
  std::map<Choice, std::size_t> votes_;
};

/// The parts of an ISO date, time of day, or both. The figures themselves are not checked.
struct IsoParts {
  bool has_date = false;
  char separator = ' ';
  std::string_view clock;  ///< Up to the fraction. Empty after a date alone.
  std::string_view fraction;
  std::string_view suffix;

  static std::optional<IsoParts> of(std::string_view text) {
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

  bool is_whole_second() const { return fraction.find_first_not_of('0') == std::string_view::npos; }
  bool is_midnight() const { return is_whole_second() && clock.find_first_not_of("0:") == std::string_view::npos; }
  /// The width of the fraction if it seems fixed, or else 0. A writer that trims zeros may give `.25`, whereas writers
  /// of a fixed width use thousandths or finer.
  int fixed_digits() const {
    const bool is_fixed = fraction.size() % 3 == 0 || fraction.size() > kMicroDigits || fraction.ends_with('0');
    return is_fixed ? static_cast<int>(fraction.size()) : 0;
  }
};

/// The offset that `suffix` gives a time, or nothing if it gives none.
std::optional<std::int64_t> offset_of(std::string_view suffix) {
  const std::optional<ClockTime> time = parse_clock_time("2000-01-01 00:00:00" + std::string(suffix));
  return time ? time->offset : std::nullopt;
}

TimeForm::Count count_of_size(double greatest) {
  using enum TimeForm::Count;
  if (greatest < kFewestSeconds || greatest >= kMostMilliseconds) return Unknown;
  return greatest < kFewestMilliseconds ? Seconds : Milliseconds;
}

double size_of(const Value& number) {
  return std::abs(number.kind == Value::Kind::Real ? number.as_real() : static_cast<double>(number.number));
}

bool mostly_counts_midnights(const TimeForm& form, std::span<const Value> stored) {
  Vote<bool> is_midnight;
  for (const Value& value : stored) {
    if (size_of(value) > 1) is_midnight.add(form.micros_of_count(value.number).value_or(1) % kMicrosPerDay == 0);
  }
  return is_midnight.winner() == true;
}

/// Tallies what the stored texts show of their column's TimeForm.
struct TimeVotes {
  Vote<bool> date_alone;
  Vote<char> separator;
  Vote<std::string_view> suffix;
  Vote<bool> is_dated;
  Vote<bool> omits_seconds;
  Vote<bool> pads_fraction;
  Vote<int> digits;
  Vote<bool> is_midnight;

  void add(const IsoParts& parts) {
    if (parts.is_midnight()) date_alone.add(parts.clock.empty());
    is_midnight.add(parts.is_midnight());
    if (parts.clock.empty()) return;
    separator.add(parts.separator);
    suffix.add(parts.suffix);
    is_dated.add(parts.has_date);
    omits_seconds.add(parts.clock.size() == 5);
    if (parts.is_whole_second()) pads_fraction.add(!parts.fraction.empty());
    if (!parts.fraction.empty()) digits.add(parts.fixed_digits());
  }
};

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

void TimeForm::follow_stored(std::span<const Value> stored) {
  TimeVotes votes;
  Vote<bool> holds_numbers;
  double greatest = 0;
  for (const Value& value : stored) {
    const bool is_number = value.kind == Value::Kind::Integer || value.kind == Value::Kind::Real;
    const std::optional<IsoParts> parts = value.kind == Value::Kind::Text ? IsoParts::of(value.bytes) : std::nullopt;
    if (is_number && size_of(value) <= 1) continue;  // 0 and -1 stand for "never", whatever the column's form.
    if (is_number || parts) holds_numbers.add(is_number);
    if (is_number) greatest = std::max(greatest, size_of(value));
    if (parts) votes.add(*parts);
  }
  if (holds_numbers.winner() == true) {
    *this = {.count = count_of_size(greatest), .date_alone = false, .has_clock = true};
    holds_utc_days = mostly_counts_midnights(*this, stored);
    return;
  }
  if (votes.date_alone.winner()) date_alone = votes.date_alone.winner();
  if (!votes.separator.winner()) return;
  date_alone = votes.date_alone.winner().value_or(false);
  separator = *votes.separator.winner();
  is_dated = *votes.is_dated.winner();
  omits_seconds = *votes.omits_seconds.winner();
  const std::optional<std::int64_t> ahead = offset_of(*votes.suffix.winner());
  suffix = ahead ? *votes.suffix.winner() : "";
  offset = ahead.value_or(0);
  holds_utc_days = ahead == 0 && votes.is_midnight.winner() == true;
  // Python and Ruby leave out a fraction of zero, and write any other with six digits.
  digits = votes.digits.winner().value_or(kMicroDigits);
  pads_fraction = votes.pads_fraction.winner().value_or(has_clock ? pads_fraction : true) && digits > 0;
  has_clock = true;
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
  if (zone_is_utc && offset_of(parts->suffix) == 0 && parts->suffix != " Z") form.suffix = parts->suffix;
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

BooleanForm BooleanForm::of(std::span<const Value> stored) {
  Vote<std::pair<std::string, std::string>> pairs;
  for (const Value& value : stored) {
    if (value.kind == Value::Kind::Integer) pairs.add({});
    if (value.kind != Value::Kind::Text || !parse_boolean(value.bytes)) continue;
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
    pairs.add({in_its_case(kTruths.at(place)), in_its_case(kFalsehoods.at(place))});
  }
  const auto [yes, no] = pairs.winner().value_or(std::pair<std::string, std::string>());
  return {yes, no};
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

std::optional<UuidForm> UuidForm::of(std::span<const Value> stored) {
  Vote<UuidForm> forms;
  Bytes bytes;
  for (const Value& value : stored) {
    if (const std::optional<UuidForm> form = read(value, bytes)) forms.add(*form);
  }
  return forms.winner();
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
