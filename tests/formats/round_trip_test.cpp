// Whatever a table holds, loading its export back changes nothing. The seeds are fixed, so a failure repeats.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <deque>
#include <random>

#include "core/values/calendar.h"
#include "tests/formats/files.h"
#include "tests/support/storage.h"

namespace upsert::test {
namespace {

using namespace std::string_view_literals;

constexpr std::array kAwkwardPieces{
    "a"sv,      "007"sv, " "sv,    "\t"sv, ","sv,      ";"sv,      R"(")"sv,       R"(\)"sv,   "\n"sv,
    "\r"sv,     "\0"sv,  "\x1B"sv, "é"sv,  "\u00A0"sv, "\uFEFF"sv, "\U0001F600"sv, "\uFFFF"sv, "_x0041_"sv,
    "_x0041"sv, "<r>"sv, "</r>"sv, "&"sv,  "="sv,      "null"sv,   "}"sv,          "]"sv};

/// Makes values as their columns store them, and owns their bytes.
class RandomValues {
 public:
  explicit RandomValues(std::uint64_t seed) : random_(seed) {}

  Value next(const ColumnType& type) {
    if (below(8) == 0) return Value::null();
    const Value value = content(type);
    if (!type.stores.any_kind) return value;
    if (type.type == Type::Boolean) return Value::integer(value.number);
    return type.type == Type::Date || type.type == Type::Timestamp ? Value::text(keep(to_text(value))) : value;
  }

 private:
  Value content(const ColumnType& type) {
    switch (type.type) {
      case Type::Integer: return Value::integer(static_cast<std::int64_t>(random_()) >> (64 - 1 - below(type.bits)));
      case Type::Real: return real(type.bits);
      case Type::Decimal: return decimal(type);
      case Type::Boolean: return Value::boolean(below(2) == 0);
      case Type::Date: return time(Value::Kind::Date, 1);
      case Type::Timestamp: return time(Value::Kind::Timestamp, kMicrosPerDay);
      case Type::Instant: return time(Value::Kind::Instant, kMicrosPerDay);
      case Type::Blob: return Value::blob(keep(text() + std::string(static_cast<std::size_t>(below(2)), '\xFF')));
      default: return Value::text(keep(text()));
    }
  }

  Value real(int bits) {
    double number =
        below(2) == 0 ? std::bit_cast<double>(random_()) : static_cast<double>(below(2'000'000) - 999) / 100;
    if (std::isnan(number) || below(20) == 0) number = -HUGE_VAL;
    return Value::real(bits == 32 && std::isfinite(number) ? static_cast<float>(std::fmod(number, 1e30)) : number);
  }

  Value decimal(const ColumnType& type) {
    if (type.stores.any_kind) {
      return below(2) == 0 ? Value::integer(below(1000)) : Value::real(static_cast<double>(below(1000)) + 0.25);
    }
    std::string digits = fmt::format("{}{}.", below(2) == 0 ? "-" : "", 1 + (random_() >> (1 + below(63))));
    for (std::int64_t left = type.precision ? type.scale : 1 + below(20); left > 0; --left) {
      digits += std::to_string(below(10));
    }
    return Value::decimal(keep(digits));
  }

  Value time(Value::Kind kind, std::int64_t units_per_day) {
    constexpr std::array<std::int64_t, 4> kGrains{1, 1000, kMicrosPerSecond, kMicrosPerDay};
    if (below(30) == 0) return {kind, below(2) == 0 ? kEndOfTime : kStartOfTime};
    const std::int64_t grain = kGrains.at(static_cast<std::size_t>(below(4)));
    const std::int64_t day = below(2) == 0 ? below(80'000) - 40'000 : below(3'900'000) - 800'000;
    return {kind, day * units_per_day + below(units_per_day) / grain * grain};
  }

  std::string text() {
    std::string pieces;
    for (std::int64_t left = below(5); left > 0; --left) pieces += kAwkwardPieces.at(random_() % kAwkwardPieces.size());
    return pieces;
  }

  std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(bound));
  }
  std::string_view keep(std::string bytes) { return kept_.emplace_back(std::move(bytes)); }

  std::mt19937_64 random_;
  std::deque<std::string> kept_;
};

class RoundTrip : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, RoundTrip,
                         testing::Values("csv", "tsv", "csv.gz", "copy", "jsonl", "json", "json.zst", "xlsx"));

TEST_P(RoundTrip, ChangesNothing) { expect_random_round_trips("out." + GetParam()); }

}  // namespace

void expect_random_round_trips(const std::string& name) {
  const std::vector<Field> fields{
      {"text, \"quoted\"", ColumnType{.stores = kFourKinds}},
      {"smallint", ColumnType{.type = Type::Integer, .bits = 16}},
      {"int", ColumnType{.type = Type::Integer, .bits = 32}},
      {"bigint", ColumnType{Type::Integer}},
      {"float", ColumnType{.type = Type::Real, .bits = 32}},
      {"double", ColumnType{Type::Real}},
      {"money", ColumnType{.type = Type::Decimal, .precision = 30, .scale = 2}},
      {"wide", ColumnType{.type = Type::Decimal, .precision = 60, .scale = 20}},
      {"numeric", ColumnType{Type::Decimal}},
      {"boolean", ColumnType{Type::Boolean}},
      {"date", ColumnType{Type::Date}},
      {"timestamp", ColumnType{Type::Timestamp}},
      {"instant", ColumnType{Type::Instant}},
      {"bytes", ColumnType{Type::Blob}},
      {"sqlite numeric", ColumnType{.type = Type::Decimal, .stores = kFourKinds}},
      {"sqlite boolean", ColumnType{.type = Type::Boolean, .stores = kFourKinds}},
      {"sqlite date", ColumnType{.type = Type::Date, .stores = kFourKinds}},
      {"sqlite timestamp", ColumnType{.type = Type::Timestamp,
                                      .stores = kFourKinds,
                                      .time_form = {.date_alone = false, .digits = 0, .has_clock = true}}},
  };
  // Short tables leave more columns clean enough for a typed format; long ones cross the buffers' ends.
  for (const std::size_t length : {1U, 2U, 3U, 10U, 5000U}) {
    RandomValues values(length);
    Table rows(length);
    for (std::vector<Value>& row : rows) {
      for (const Field& field : fields) row.push_back(values.next(*field.type));
    }
    expect_round_trip(name, fields, rows);
  }
}

}  // namespace upsert::test
