#include "formats/reading/type_guess.h"

#include <gtest/gtest.h>

namespace upsert {
namespace {

using Texts = std::vector<std::string_view>;
using enum Type;

struct Source {
  Cell::Kind kind = Cell::Kind::Bare;
  bool typed = false;
  bool is_key = false;
  Spelling spelling;
};

ColumnType guess(const Texts& texts, const Source& source = {}) {
  TypeGuess guess(source.spelling, source.is_key);
  for (const std::string_view text : texts) guess.add({source.kind, text}, source.typed);
  return guess.result();
}

/// Each of `columns` gets `type`, in whichever order its values come.
void expect_guess(Type type, const std::vector<Texts>& columns, const Source& source = {}) {
  for (const Texts& texts : columns) {
    EXPECT_EQ(guess(texts, source).type, type) << testing::PrintToString(texts);
    EXPECT_EQ(guess({texts.rbegin(), texts.rend()}, source).type, type) << testing::PrintToString(texts);
  }
}

TEST(TypeGuess, ChoosesTheNarrowestTypeThatHoldsEveryValue) {
  expect_guess(Boolean, {{"true", "FALSE", ""}});
  expect_guess(Integer, {{"0", "1"}, {" -7 ", "9223372036854775807"}, {"20240131"}});
  expect_guess(Decimal, {{"1", "2.50"}, {"1,234.5"}, {"0.12345678901234567890"}});
  expect_guess(Real, {{"1.5", "2.5e-3"}, {"6.02e23", "0"}, {"0.30000000000000004"}});
  expect_guess(Date, {{"2024-01-31", "31 Jan 2024"}});
  expect_guess(Timestamp, {{"2024-01-31", "2024-01-31 00:00"}, {"31.01.2024 10:00:00.123456"}});
  expect_guess(Instant, {{"2024-01-31 10:00", "2024-01-31T10:00:00Z"}});
  EXPECT_EQ(guess({"12.50", "-12345.678"}).precision, 8);
}

TEST(TypeGuess, LeavesAsTextWhatWouldNotSurvive) {
  expect_guess(Text, {{},
                      {""},
                      {"1", "00501"},
                      {"+4930"},
                      {"030 123 456"},
                      {"1E3"},
                      {"1."},
                      {"-0"},
                      {"1,234"},
                      {"yes", "no"},
                      {"true", "1"},
                      {"9223372036854775808"},
                      {"1.5e999"},
                      {"1.23456789e-320"},
                      {"1.00000000000000001e5"},
                      {"NaN"},
                      {"infinity"},
                      {"03/04/2024"},
                      {"2024-01-31", "7"},
                      {"2024-01-31 10:00:00.1234567"},
                      {"2024-01-31 10:00:00,1234567"}});
  expect_guess(Text, {{"1.1", "1.10"}}, {.is_key = true});
  expect_guess(Text, {{" 7"}}, {.kind = Cell::Kind::Quoted});
}

TEST(TypeGuess, FollowsTheFilesSpelling) {
  expect_guess(Integer, {{"NA", "1 234", "1.234"}},
               {.spelling = {.nulls = {"NA"}, .decimal_mark = {DecimalMark::Comma}}});
  expect_guess(Date, {{"03/04/2024"}}, {.spelling = {.date_formats = {{"%d/%m/%Y"}}}});
  expect_guess(Instant, {{"03/04/2024 10:00 +0200"}}, {.spelling = {.date_formats = {{"%d/%m/%Y %H:%M %z"}}}});
}

TEST(TypeGuess, KeepsTheTypesOfATypedFormat) {
  expect_guess(Text, {{"7"}, {"true"}, {"2024-01-31"}}, {.kind = Cell::Kind::Quoted, .typed = true});
  expect_guess(Real, {{"1e3"}, {"1", "NaN"}, {"1.2345678901234567e+30"}}, {.kind = Cell::Kind::Number, .typed = true});
  expect_guess(Real, {{"1", "2.5"}, {"1e+20"}}, {.kind = Cell::Kind::SheetNumber, .typed = true});
  expect_guess(Date, {{"2024-01-31"}}, {.kind = Cell::Kind::Time, .typed = true});
  expect_guess(Blob, {{"7"}}, {.kind = Cell::Kind::Binary, .typed = true});
}

}  // namespace
}  // namespace upsert
