// Every type and spelling, as tables of what a cell becomes.
#include "core/values/conversion.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>

#include "tests/support/storage.h"

namespace upsert {
namespace {

using namespace std::string_view_literals;
using enum Cell::Kind;

struct Example {
  std::string_view text;
  /// The value's kind and text, or else `!` and some of the refusal's words.
  std::string_view expected;
  Cell::Kind kind = Bare;
};

std::string kind_and_text(const Value& value) {
  constexpr std::array kKinds{"absent",     "null",     "integer ", "real ", "boolean ", "date ",
                              "timestamp ", "instant ", "decimal ", "text ", "blob "};
  return kKinds.at(static_cast<std::size_t>(value.kind)) + to_text(value);
}

void expect_of_column(const Column& column, const Spelling& spelling, std::initializer_list<Example> examples) {
  Converter converter(column, spelling);
  for (const auto& [text, expected, kind] : examples) {
    Value value;
    const bool good = converter.convert({kind, text}, value);
    const std::string outcome =
        good ? kind_and_text(value)
             : spell_options(fmt::format("{}; {}", converter.problem().message, converter.problem().hint.text()),
                             [](std::string_view name) { return fmt::format("--{}", name); });
    if (expected.starts_with('!') && !good) {
      EXPECT_THAT(outcome, testing::HasSubstr(std::string(expected.substr(1))));
    } else {
      EXPECT_EQ(outcome, expected) << "from " << text;
    }
  }
}

void expect(const ColumnType& type, std::initializer_list<Example> examples, const Spelling& spelling = {}) {
  expect_of_column({.name = "c", .type = type, .declared = "its type"}, spelling, examples);
}

TEST(Conversion, OfEmptyCells) {
  expect({}, {{"", "null"},
              {" \t", "null"},
              {"", "text ", Quoted},
              {"", "absent", Absent},
              {"", "null", Null},
              {"NA", "text NA"}});
  expect_of_column({.not_null = true}, {.nulls = {"NA"}}, {{"", "text "}, {"NA", "null"}, {"", "null", Null}});
  expect({}, {{" NA ", "null"}, {"NA", "text NA", Quoted}, {"na", "text na"}}, {.nulls = {"NA"}});
  expect({Type::Integer}, {{"", "null", Quoted}, {"NA", "null", Quoted}, {"no value", "!no value", Error}},
         {.nulls = {"NA"}});
}

TEST(Conversion, OfText) {
  expect({}, {{"\u00A0 a b\t", "text a b"},
              {" a ", "text  a ", Quoted},
              {"1.50", "text 1.50", Number},
              {"[1]", "text [1]", Json},
              {"é", "text é", Binary},
              {"\xff", R"(!"\xff" is not UTF-8)", Binary},
              {"a\0b"sv, "!holds a NUL"}});
  expect({}, {{" a ", "text  a "}}, {.keep_spaces = true});
  expect({.stores = kFourKinds}, {{"a\0b"sv, "text a\0b"sv}});
  expect({.precision = 2},
         {{"éé", "text éé"}, {"abc", R"(!"abc" is too long for its type)"}, {"ab ", "!too long", Quoted}});
  expect({.precision = 2, .padded = true}, {{"ab   ", "text ab", Quoted}});
  expect({Type::Other}, {{" {1} ", "text {1}"}, {" {1} ", "text  {1} ", Quoted}, {"", "text ", Quoted}});
}

TEST(Conversion, OfAWorkbooksNumbers) {
  expect({}, {{"0.30000000000000004", "text 0.3", SheetNumber},
              {"1e+21", "text 1000000000000000000000", SheetNumber},
              {"1.5e-7", "text 0.00000015", SheetNumber},
              {"1.2345678901234568E+18", "text 1234567890123460000", SheetNumber},
              {"-12345678901234567", "text -12345678901234567", SheetNumber},
              {"4111111111111111", "text 4111111111111111", SheetNumber}});
  expect({Type::Integer}, {{"2.9999999999999996", "integer 3", SheetNumber}});
  expect({Type::Integer}, {{"1234567890123456789", "integer 1234567890123456789", SheetNumber}});
  expect({Type::Real}, {{"0.30000000000000004", "real 0.30000000000000004", SheetNumber}});
}

TEST(Conversion, OfIntegers) {
  expect({Type::Integer}, {{"007", "integer 7"},
                           {"+7", "integer 7"},
                           {"\u22127", "integer -7"},
                           {"12.0", "integer 12"},
                           {"1e3", "integer 1000"},
                           {"1,234,567", "integer 1234567"},
                           {"9007199254740993.0", "integer 9007199254740993"},
                           {"-9223372036854775808.0", "integer -9223372036854775808"},
                           {"9223372036854775808", "!out of range for its type"},
                           {"1e999999999", "!out of range"},
                           {"12.5", R"(!"12.5" is not an integer)"},
                           {"1.000", "!--decimal-comma"},
                           {"1.000", "integer 1", Number},
                           {"0x10", "!is not a number"},
                           {"n/a", "!--null"}});
  expect({.type = Type::Integer, .bits = 16}, {{"32767", "integer 32767"},
                                               {"-32768", "integer -32768"},
                                               {"32768", "!out of range"},
                                               {"-32769", "!out of range"}});
}

TEST(Conversion, OfDecimalMarks) {
  const ColumnType decimal{Type::Decimal};
  expect(decimal, {{"1,234.5", "decimal 1234.5"},
                   {"1.234", "decimal 1.234"},
                   {"1,234", "!is an ambiguous number"},
                   {"12,5", "!--decimal-comma to read it as 12.5"},
                   {"1.234,5", "!ambiguous"},
                   {"1,23.4", "!is not a number"},
                   {"12.3O", "!is not a number"}});
  expect(decimal,
         {{"1,234", "decimal 1234"},
          {"1\u202F234.5", "decimal 1234.5"},
          {"12,5", "!not a number"},
          {"0,123", "!not a number"}},
         {.decimal_mark = {DecimalMark::Point}});
  const Spelling comma{.decimal_mark = {DecimalMark::Comma}};
  expect(decimal,
         {{"1.234,5", "decimal 1234.5"},
          {"1.234", "decimal 1234"},
          {"1.5", "!not a number"},
          {"1.234", "decimal 1.234", Number}},
         comma);
  expect({Type::Real}, {{"1.234", "real 1234"}, {"-,5", "real -0.5"}, {"inf", "real Infinity"}}, comma);
  expect({Type::Integer}, {{"1.000", "integer 1000"}, {"1,000", "integer 1"}}, comma);
}

TEST(Conversion, OfReals) {
  expect({Type::Real}, {{"+.5", "real 0.5"},
                        {"1e5", "real 100000"},
                        {"1,234.5", "real 1234.5"},
                        {"nan", "real NaN"},
                        {"-Infinity", "real -Infinity"},
                        {"1e999", "!out of range"},
                        {"1e-999", "!out of range"},
                        {"1e", "!not a number"}});
  expect({.type = Type::Real, .bits = 32}, {{"0.1", "real 0.10000000149011612"}, {"1e39", "!out of range"}});
  expect({.type = Type::Real, .stores = kFourKinds}, {{"NaN", "!not a number that SQLite can store"}});
}

TEST(Conversion, OfDecimals) {
  expect({Type::Decimal}, {{"001.50", "decimal 1.50"},
                           {"-0.0", "decimal 0.0"},
                           {"15e-3", "decimal 0.015"},
                           {"nan", "decimal NaN"},
                           {"-inf", "decimal -Infinity"},
                           {"1e131072", "!out of range"},
                           {"1e-16384", "!out of range"}});
  expect({.type = Type::Decimal, .precision = 4, .scale = 2}, {{"1", "decimal 1.00"},
                                                               {"-1.005", "decimal -1.01"},
                                                               {"-0.004", "decimal 0.00"},
                                                               {"99.994", "decimal 99.99"},
                                                               {"99.995", "!out of range"},
                                                               {"inf", "!out of range"}});
  expect({.type = Type::Decimal, .stores = kFourKinds}, {{"148.00", "integer 148"},
                                                         {"0.1", "real 0.1"},
                                                         {"0.12345678901234567891", "!more digits than SQLite keeps"},
                                                         {"1e400", "!TEXT column"}});
}

TEST(Conversion, OfBooleans) {
  expect({Type::Boolean}, {{"TRUE", "boolean true"},
                           {"t", "boolean true"},
                           {"Yes", "boolean true"},
                           {"y", "boolean true"},
                           {"1", "boolean true"},
                           {"false", "boolean false", Boolean},
                           {"F", "boolean false"},
                           {"no", "boolean false"},
                           {"N", "boolean false"},
                           {"0", "boolean false"},
                           {"2", "!is not a boolean"}});
  expect({.type = Type::Boolean, .stores = kFourKinds}, {{"yes", "integer 1"}, {"no", "integer 0"}});
}

TEST(Conversion, OfBytesAndUuids) {
  expect({Type::Blob}, {{R"(\x00Ff)", R"(blob \x00ff)"},
                        {R"(\x)", R"(blob \x)"},
                        {"\xff", R"(blob \xff)", Binary},
                        {R"(\x0)", "!not a string of bytes"},
                        {R"(\x-1)", "!hexadecimal"},
                        {"00", "!hexadecimal"}});
  constexpr std::string_view kUuid = "text 00112233-4455-6677-8899-aabbccddeeff";
  expect({Type::Uuid}, {{"{00112233-4455-6677-8899-AABBCCDDEEFF}", kUuid},
                        {"00112233445566778899aabbccddeeff", kUuid},
                        {"00112233--4455-6677-8899-aabbccddeeff", "!is not a UUID"},
                        {"00112233445566778899aabbccddeeff-", "!is not a UUID"},
                        {"00112233445566778899aabbccddeef", "!is not a UUID"},
                        {"00112233445566778899aabbccddeefg", "!is not a UUID"}});
}

TEST(Conversion, ForAColumnOfNoType) {
  expect({Type::Untyped}, {{"7", "integer 7"},
                           {"1.5", "real 1.5"},
                           {"007", "text 007"},
                           {"1.50", "text 1.50"},
                           {"7", "text 7", Quoted},
                           {"\xff", R"(blob \xff)", Binary}});
  expect({.type = Type::Untyped, .prefers_numbers = true},
         {{" 007 ", "integer 7", Quoted}, {"1.50", "real 1.5"}, {"7a", "text 7a"}});
}

TEST(Conversion, ForATextColumnThatIsReadAsAnotherType) {
  expect({.type = Type::Integer, .as_text = true}, {{"007", "text 7"}});
  expect({.type = Type::Decimal, .as_text = true}, {{"1,234.50", "text 1234.50"}, {"nan", "text NaN"}});
  expect({.type = Type::Date, .as_text = true}, {{"31.01.2024", "text 2024-01-31"}, {"soon", "!--type 'c=text'"}});
}

TEST(Conversion, OfDates) {
  for (const char* text : {"2024-01-31", "2024/1/31", "20240131", "31.01.2024", "31 Jan 2024", "31-JAN-2024",
                           "January 31, 2024", "2024-01-31T00:00:00", "2024-01-31 00:00Z", "2024-01-30 24:00"}) {
    expect({Type::Date}, {{text, "date 2024-01-31"}});
    expect({.type = Type::Date, .stores = kFourKinds}, {{text, "text 2024-01-31"}});
  }
  expect({Type::Date}, {{"0044-03-15 BC", "date 0044-03-15 BC"},
                        {"-Infinity", "date -infinity"},
                        {"2023-02-29", "!is not a date"},
                        {"0000-01-01", "!is not a date"},
                        {"31.01.24", "!is not a date"},
                        {"2024-01/31", "!is not a date"},
                        {"03/04/2024", "!could have its day or its month first"},
                        {"2024-01-31 10:00", "!has a time of day"},
                        {"2024-01-31 00:00+01", "!is not midnight in UTC"}});
}

TEST(Conversion, OfDateFormats) {
  expect({Type::Date},
         {{"03/04/2024", "date 2024-04-03"},
          {"2024-03-04", "date 2024-03-04"},
          {"03/04/24", "!is not a date"},
          {"30/02/2024", "!is not a date"},
          {"03/04/2024\0x"sv, "!is not a date"}},
         {.date_formats = {{"%d/%m/%Y"}}});
  expect({Type::Date},
         {{"13/04/2024", "date 2024-04-13"},
          {"04/04/2024", "date 2024-04-04"},
          {"03/04/2024", "!two formats read it differently"}},
         {.date_formats = {{"%d/%m/%Y", "%m/%d/%Y"}}});
  expect({Type::Date}, {{"2024-03-04", "date 2024-04-03"}, {"2024-03-04", "date 2024-03-04", Time}},
         {.date_formats = {{"%Y-%d-%m"}}});
}

TEST(Conversion, NeverDropsAZoneThatAFormatReads) {
  expect({Type::Instant},
         {{"3/4/2024 10:00:01.5 +0200", "instant 2024-04-03 08:00:01.5+00:00"},
          {"3/4/2024 10:00 GMT", "instant 2024-04-03 10:00:00+00:00"},
          {"3/4/2024 10:00 EST", "!is not a date and time"},
          {"86400", "instant 1970-01-02 00:00:00+00:00"}},
         {.date_formats = {{"%d/%m/%Y %H:%M:%S.%f %z", "%d/%m/%Y %H:%M %Z", "%s"}}, .timezone = "Asia/Tokyo"});
}

TEST(Conversion, OfTimestamps) {
  expect({Type::Timestamp}, {{"2024-01-31", "timestamp 2024-01-31 00:00:00"},
                             {"20240131T102030", "timestamp 2024-01-31 10:20:30"},
                             {"2024-01-31 12:05 AM", "timestamp 2024-01-31 00:05:00"},
                             {"31 Jan 2024 1:05pm", "timestamp 2024-01-31 13:05:00"},
                             {"2024-01-31 10:00:00,250", "timestamp 2024-01-31 10:00:00.25"},
                             {"2024-01-31 23:59:59.9999999", "timestamp 2024-02-01 00:00:00"},
                             {"2024-01-31 10:00:00.0000005", "timestamp 2024-01-31 10:00:00"},
                             {"2024-01-31T01:00+05:30", "timestamp 2024-01-30 19:30:00"},
                             {"2024-01-31 24:01", "!is not a date and time"},
                             {"2024-01-31 10:60", "!is not a date and time"},
                             {"2024-01-31 10:00 EST", "!--timezone"}});
  expect({.type = Type::Timestamp, .precision = 0}, {{"2024-01-31 10:00:00.5", "timestamp 2024-01-31 10:00:01"}});
}

TEST(Conversion, OfTimesInAZone) {
  const Spelling berlin{.timezone = "Europe/Berlin"};
  expect({Type::Instant},
         {{"2024-07-01 12:00", "instant 2024-07-01 10:00:00+00:00"},
          {"2024-10-27 02:30+02", "instant 2024-10-27 00:30:00+00:00"},
          {"2024-03-31 02:30", "!a clock change skips in Europe/Berlin"},
          {"2024-10-27 02:30", "!a clock change repeats"},
          {"202500-01-01", "instant 202499-12-31 23:00:00+00:00"}},
         berlin);
  expect({Type::Timestamp},
         {{"2024-07-01 10:00Z", "timestamp 2024-07-01 12:00:00"},
          {"2024-03-31 02:30", "timestamp 2024-03-31 02:30:00"},
          {"290000-12-31 23:00-15", "timestamp 290001-01-01 15:00:00"}},
         berlin);
  expect({Type::Date}, {{"2024-06-30T22:00:00Z", "date 2024-07-01"}}, berlin);
}

TEST(Conversion, RemembersWhichInstantARepeatedTimeWas) {
  Converter converter({.type = {Type::Timestamp}}, {.timezone = "Europe/Berlin"});
  const auto instant_behind = [&](std::string_view text) {
    Value value;
    EXPECT_TRUE(converter.convert({Bare, text}, value));
    return converter.repeated_instant();
  };
  EXPECT_EQ(instant_behind("2024-10-27 00:30Z"), parse_clock_time("2024-10-27 00:30")->micros);
  EXPECT_EQ(instant_behind("2024-10-27 01:30Z"), parse_clock_time("2024-10-27 01:30")->micros);
  EXPECT_EQ(instant_behind("2024-10-27 02:30Z"), std::nullopt);
}

}  // namespace
}  // namespace upsert
