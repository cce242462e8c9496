#include "formats/arrow/scalars.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <ranges>
#include <span>

#include "core/values/comparer.h"

namespace upsert {
namespace {

static_assert(std::endian::native == std::endian::little, "a decimal's bytes are read with the lowest first");

constexpr Cell kTimeOutOfRange{Cell::Kind::Error, "the time is out of range"};

/// Gives nothing for a count so large that no database takes it.
std::optional<std::int64_t> to_micros(Ticks time) {
  const auto [count, per_second] = time;
  if (per_second > kMicrosPerSecond) {
    return count / 1000 + (count % 1000 >= 500 ? 1 : 0) - (count % 1000 < -500 ? 1 : 0);
  }
  const std::int64_t factor = kMicrosPerSecond / per_second;
  if (count > kEndOfTime / factor || count < kStartOfTime / 2 / factor) return std::nullopt;
  return count * factor;
}

void negate_limbs(std::span<std::uint32_t> limbs) {
  for (bool carries = true; std::uint32_t& limb : limbs) {
    limb = ~limb + (carries ? 1 : 0);
    carries = carries && limb == 0;
  }
}

/// The decimal digits of the unsigned integer in `limbs`, which is used up. They lie at the end of `room`.
std::string_view digits_of_limbs(std::span<std::uint32_t> limbs, std::span<char> room) {
  constexpr std::uint64_t kNineDigits = 1'000'000'000;
  char* const end = room.data() + room.size();
  char* start = end;
  for (;;) {
    while (!limbs.empty() && limbs.back() == 0) limbs = limbs.first(limbs.size() - 1);
    if (limbs.empty()) break;
    std::uint64_t rest = 0;
    for (std::uint32_t& limb : std::views::reverse(limbs)) {
      rest = rest << 32U | limb;
      limb = static_cast<std::uint32_t>(rest / kNineDigits);
      rest %= kNineDigits;
    }
    for (int digit = 0; digit < 9; ++digit, rest /= 10) *--start = static_cast<char>('0' + rest % 10);
  }
  return {std::find_if(start, end, [](char digit) { return digit != '0'; }), end};
}

void append_zeros(Bytes& out, std::size_t count) { std::fill_n(out.extend(count), count, '0'); }

}  // namespace

Cell spell_unsigned(std::uint64_t integer, Bytes& scratch) {
  const fmt::format_int digits(integer);
  return spelt(Cell::Kind::Number, Value::decimal({digits.data(), digits.size()}), scratch);
}

Cell spell_float(float real, Bytes& scratch) {
  return spelt(Cell::Kind::Float, presentable({.type = Type::Real, .bits = 32}, Value::real(real)), scratch);
}

Cell spell_half_float(std::uint16_t bits, Bytes& scratch) {
  const int exponent = bits >> 10 & 0x1F;
  const int fraction = bits & 0x3FF;
  float size = std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 0x400), std::max(exponent, 1) - 25);
  if (exponent == 0x1F) size = fraction == 0 ? INFINITY : NAN;
  return spell_float(bits >> 15 != 0 ? -size : size, scratch);
}

Cell spell_decimal(std::string_view bytes, int scale, Bytes& scratch) {
  std::array<std::uint32_t, 8> widest{};
  std::memcpy(widest.data(), bytes.data(), bytes.size());
  const std::span<std::uint32_t> limbs = std::span(widest).first(bytes.size() / sizeof(std::uint32_t));
  if (limbs.back() >> 31U != 0) {
    scratch.push_back('-');
    negate_limbs(limbs);
  }
  std::array<char, 81> room{};
  const std::string_view digits = digits_of_limbs(limbs, room);
  const auto places = static_cast<std::size_t>(std::max(scale, 0));
  const std::size_t whole = digits.size() - std::min(places, digits.size());
  scratch.append(whole > 0 ? digits.substr(0, whole) : "0");
  if (scale < 0 && whole > 0) append_zeros(scratch, static_cast<std::size_t>(-scale));
  if (places > 0) {
    scratch.push_back('.');
    append_zeros(scratch, places - (digits.size() - whole));
    scratch.append(digits.substr(whole));
  }
  return {Cell::Kind::Number, scratch.view()};
}

Cell spell_date(std::int64_t day, Bytes& scratch) {
  Value date{Value::Kind::Date, day - kUnixDaysBeforeEpoch};
  if (day == kInfiniteArrowDay || day == -kInfiniteArrowDay) date.number = day > 0 ? kEndOfTime : kStartOfTime;
  return spelt(Cell::Kind::Time, date, scratch);
}

Cell spell_timestamp(Value::Kind kind, Ticks time, Bytes& scratch) {
  // In nanoseconds these counts are real times, which pandas uses as its bounds.
  if (time.per_second <= kMicrosPerSecond && (time.count == kInfiniteArrowTime || time.count == -kInfiniteArrowTime)) {
    return spelt(Cell::Kind::Time, {kind, time.count > 0 ? kEndOfTime : kStartOfTime}, scratch);
  }
  const std::optional<std::int64_t> micros = to_micros(time);
  return micros ? spelt(Cell::Kind::Time, {kind, *micros - kUnixMicrosBeforeEpoch}, scratch) : kTimeOutOfRange;
}

Cell spell_time_of_day(Ticks time, Bytes& scratch) {
  const std::optional<std::int64_t> micros = to_micros(time);
  if (!micros || *micros < 0) return kTimeOutOfRange;
  append_time_of_day(scratch, *micros);
  return {Cell::Kind::Time, scratch.view()};
}

Cell spell_interval(std::int32_t months, std::int32_t days, Ticks time, Bytes& scratch) {
  const std::optional<std::int64_t> micros = to_micros(time);
  if (!micros) return kTimeOutOfRange;
  // After a negative part, a positive one gets its sign too. Otherwise the SQL standard would make it negative.
  const auto start_part = [&](std::int64_t amount) {
    if (!scratch.empty()) scratch.push_back(' ');
    if (amount < 0 || scratch.view().find('-') != std::string_view::npos) scratch.push_back(amount < 0 ? '-' : '+');
    return std::abs(amount);
  };
  if (months != 0) scratch.append(fmt::format("{} mon{}", start_part(months), months == 1 ? "" : "s"));
  if (days != 0) scratch.append(fmt::format("{} day{}", start_part(days), days == 1 ? "" : "s"));
  if (*micros != 0 || scratch.empty()) append_time_of_day(scratch, start_part(*micros));
  return {Cell::Kind::Quoted, scratch.view()};
}

}  // namespace upsert
