// The quick readings of the commonest spellings, held to the general ones.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "core/rows/row.h"
#include "core/values/conversion.h"
#include "tests/support/storage.h"

namespace upsert {
namespace {

std::string outcome_of(Converter& converter, std::string_view text) {
  Value value;
  return converter.convert({Cell::Kind::Bare, text}, value) ? encode_cell(value) : "refused";
}

// An exponent of zero changes no number, but keeps it from the short cut.
TEST(Conversion, OfPlainNumbersAgreesWithTheGeneralReading) {
  std::mt19937_64 random(11);
  const auto digits = [&](std::uint64_t most) {
    std::string text(1 + random() % most, '0');
    for (char& digit : text) digit = "0001234567899"[random() % 13];
    return text;
  };
  for (const ColumnType& type :
       std::initializer_list<ColumnType>{{.type = Type::Integer, .bits = 16},
                                         {Type::Integer},
                                         {.type = Type::Real, .bits = 32},
                                         {Type::Real},
                                         {Type::Decimal},
                                         {.type = Type::Decimal, .stores = kFourKinds},
                                         {.type = Type::Decimal, .precision = 5, .scale = 2},
                                         {.type = Type::Decimal, .precision = 2, .scale = 2}}) {
    Converter converter({.type = type}, {.decimal_mark = {DecimalMark::Point}});
    for (int i = 0; i < 20'000; ++i) {
      std::string text = (random() % 3 == 0 ? "-" : "") + digits(i % 2 == 0 ? 4 : 17);
      if (random() % 3 != 0) text += "." + digits(i % 4 < 2 ? 3 : 15);
      ASSERT_EQ(outcome_of(converter, text), outcome_of(converter, text + "e0")) << text;
    }
  }
}

// Slashes do the same for a date.
TEST(Conversion, OfIsoTimesAgreesWithTheGeneralReading) {
  std::mt19937 random(12);
  for (const ColumnType& type : std::initializer_list<ColumnType>{
           {Type::Date},
           {Type::Timestamp},
           {Type::Instant},
           {.type = Type::Date, .stores = kFourKinds},
           {.type = Type::Timestamp, .stores = kFourKinds, .time_form = {.date_alone = true, .has_clock = true}},
           {.type = Type::Timestamp,
            .stores = kFourKinds,
            .time_form = {.date_alone = false, .has_clock = true, .separator = 'T'}}}) {
    Converter converter({.type = type}, {.timezone = "Europe/Berlin"});
    for (int i = 0; i < 20'000; ++i) {
      std::string text =
          fmt::format("{:04}-{:02}-{:02}", random() % 4 * 1000 + random() % 30, random() % 14, random() % 33);
      if (i % 3 != 0) {
        text +=
            fmt::format("{}{:02}:{:02}:{:02}", " T"[random() % 2], random() % 26, random() % 2 * 59, random() % 3 * 30);
      }
      if (i % 10 == 0) text[text.size() - 1 - random() % 2] = 'x';
      std::string slashed = text;
      std::ranges::replace(slashed, '-', '/');
      ASSERT_EQ(outcome_of(converter, text), outcome_of(converter, slashed)) << text;
    }
  }
}

}  // namespace
}  // namespace upsert
