// How a column spells the values for which its database has no type, as SQLite has none for times, booleans and UUIDs.
//
// Applications compare such values as text, so their queries would miss a row that is spelt differently. A new value
// therefore takes the spelling of the values that its column already holds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/values/value.h"

namespace upsert {

inline constexpr int kMicroDigits = 6;

/// The parts of an ISO date, time of day, or both. The figures themselves are not checked.
struct IsoParts {
  bool has_date = false;
  char separator = ' ';
  std::string_view clock;  ///< Up to the fraction. Empty after a date alone.
  std::string_view fraction;
  std::string_view suffix;

  static std::optional<IsoParts> of(std::string_view text);

  bool is_whole_second() const { return fraction.find_first_not_of('0') == std::string_view::npos; }
  bool is_midnight() const { return is_whole_second() && clock.find_first_not_of("0:") == std::string_view::npos; }
  /// The width of the fraction if it seems fixed, or else 0. A writer that trims zeros may give `.25`, whereas writers
  /// of a fixed width use thousandths or finer.
  int fixed_digits() const;
  /// The offset that the suffix gives, if any.
  std::optional<std::int64_t> offset() const;
};

/// The spelling of a column's dates, timestamps or times of day. An optional member is unset until a stored value or
/// the file settles it.
struct TimeForm {
  enum class Count : std::uint8_t {
    None,  ///< The column holds text.
    Seconds,
    Milliseconds,
    Unknown,  ///< The column holds other numbers, such as Julian days.
  };

  Count count = Count::None;       ///< The unit, if the column holds numbers that count from 1970.
  std::optional<bool> date_alone;  ///< Whether midnight is written with no time of day.
  std::optional<int> digits;       ///< The fewest digits of a fraction.
  bool has_clock = false;          ///< Whether the members below are settled.
  char separator = ' ';
  bool omits_seconds = false;  ///< Seconds are left out when they are zero.
  bool pads_fraction = false;  ///< A fraction of zero is written too.
  bool is_dated = false;       ///< A time of day follows the date 2000-01-01, as Rails writes it.
  std::string suffix;          ///< Such as `Z` or `+00:00`.
  std::int64_t offset = 0;     ///< The microseconds by which that suffix is ahead of UTC.

  /// Most stored instants are midnight in UTC, so they stand for days, whatever the file's time zone.
  bool holds_utc_days = false;

  /// The unit in which `greatest` is a time of these centuries.
  static Count count_of_size(double greatest);
  /// This form with the unsettled members that a file's `text` shows, or nothing if it shows none or is not in ISO
  /// form. An offset is adopted only if it is zero and `zone_is_utc`, since any other offset is converted.
  std::optional<TimeForm> following(std::string_view text, bool zone_is_utc) const;

  bool counts_from_1970() const { return count == Count::Seconds || count == Count::Milliseconds; }
  /// Whether the stored values identify their time zone. If so, the functions below take microseconds in UTC. If not,
  /// they take wall-clock microseconds.
  bool holds_instants() const { return counts_from_1970() || !suffix.empty(); }
  /// Whether `number` has the magnitude of this column's counts, and so is not in another unit.
  bool is_plausible(double number) const;
  /// The microseconds, as in core/values/calendar.h, that a stored count stands for.
  std::optional<std::int64_t> micros_of_count(std::int64_t number) const;
  /// The finest step, in microseconds, that the column's values show.
  std::int64_t resolution() const;

  /// These two spell a time in this form. They lose no precision: a time that does not fit the form is written in full.
  /// The result may refer to `scratch`.
  Value spell_timestamp(std::int64_t micros, Bytes& scratch, int nanos = 0) const;
  Value spell_time_of_day(std::int64_t micros, Bytes& scratch) const;
  /// Whether `spell_timestamp` would reproduce `text` exactly. This is much faster than calling it and comparing.
  bool is_own_spelling(std::string_view text) const;

  bool operator==(const TimeForm&) const = default;
};

/// The spelling of a column's booleans.
struct BooleanForm {
  std::string yes;  ///< `yes` and `no` are both empty if the column stores the integers 1 and 0.
  std::string no;

  /// The form in which `value` spells a boolean, if it does.
  static std::optional<BooleanForm> read(const Value& value);
  /// The result refers to this form.
  Value spell(bool truth) const { return yes.empty() ? Value::integer(truth ? 1 : 0) : Value::text(truth ? yes : no); }

  auto operator<=>(const BooleanForm&) const = default;
};

/// Parses true or false, t or f, yes or no, y or n, 1 or 0, in any letter case.
std::optional<bool> parse_boolean(std::string_view text);

/// The spelling of a column's UUIDs.
struct UuidForm {
  bool dashes = true;
  bool upper_case = false;
  bool braces = false;
  bool as_blob = false;

  /// Every form that `read` knows.
  static std::vector<UuidForm> all();
  /// Returns the form in which `value` spells a UUID, and replaces `bytes` with the UUID's 16 bytes. Returns nothing if
  /// `value` is in no known form.
  static std::optional<UuidForm> read(const Value& value, Bytes& bytes);

  /// The result refers to `bytes` or `scratch`.
  Value spell(std::string_view bytes, Bytes& scratch) const;

  auto operator<=>(const UuidForm&) const = default;
};

}  // namespace upsert
