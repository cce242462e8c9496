// How a cell becomes the value that its column stores.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Values : public LoadTest {
 protected:
  /// Each pair is a cell of a CSV file and what a column of `type` then holds.
  void expect_stored(const std::string& type, const std::vector<std::pair<std::string, std::string>>& cells,
                     const std::string& flags = "", Where where = Where::current()) {
    std::string contents = fresh_column(type);
    Rows rows;
    for (const auto& [cell, stored] : cells) {
      contents += fmt::format("{};{}\n", rows.size(), cell);
      rows.push_back(fmt::format("{}|{}", rows.size(), stored));
    }
    expect_load(contents, flags, {.inserts = std::ssize(cells)}, where);
    expect_rows(type == "boolean" ? "select k, cast(v as int) from t" : "select * from t", rows, where);
  }

  void expect_bad(const std::string& type, const Texts& cells, const Texts& mentions = {},
                  const std::string& flags = "", Where where = Where::current()) {
    std::string contents = fresh_column(type);
    Refusal refusal{.exit = 3, .mentions = mentions};
    for (const std::string& cell : cells) {
      refusal.lines.push_back(std::ssize(refusal.lines) + 2);
      contents += fmt::format("{};{}\n", refusal.lines.back(), cell);
    }
    expect_refusal(contents, flags, refusal, where);
  }

 private:
  /// Returns the header of a file for it.
  std::string fresh_column(const std::string& type) {
    db.execute("drop table if exists t; create table t(k int primary key, v " + type + ")");
    return "k;v\n";
  }
};
ON_BOTH_ENGINES(Values);

TEST_P(Values, IntegersNeverPassThroughADouble) {
  expect_stored("bigint", {{"9007199254740993", "9007199254740993"},
                           {"-9223372036854775808", "-9223372036854775808"},
                           {"9007199254740993.0", "9007199254740993"},
                           {"+4", "4"},
                           {"2.5e2", "250"}});
  expect_bad("bigint", {"9223372036854775808", "0.5", "1e-1", "seven", "0x10", "1 2"});
}

TEST_P(Values, RealsKeepEveryBit) {
  expect_stored("double precision", {{"0.30000000000000004", "0.30000000000000004"},
                                     {"1.7976931348623157e308", "1.7976931348623157e+308"},
                                     {"5e-324", "5e-324"},
                                     {".5", "0.5"}});
  expect_bad("double precision", {"1.2.3", "4O", "1e999", "-"});
}

TEST_P(Values, AnAmbiguousNumberNamesBothFlags) {
  expect_stored("numeric", {{"7,654.25", "7654.25"}, {"1,234,567.5", "1234567.5"}});
  expect_bad("numeric", {"7,654", "3,500"}, {"--decimal-point", "--decimal-comma"});
  expect_bad("int", {"2.000"}, {"--decimal-point", "--decimal-comma"});
  expect_stored("numeric", {{"7,654", "7654"}, {"7 654.5", "7654.5"}}, "--decimal-point");
  expect_stored("numeric", {{"7,654", "7.654"}, {"2.000", "2000"}, {"1 000,5", "1000.5"}}, "--decimal-comma");
  expect_bad("numeric", {"3.5"}, {}, "--decimal-comma");
}

TEST_P(Values, Booleans) {
  expect_stored("boolean", {{"TRUE", "1"},
                            {"t", "1"},
                            {"Yes", "1"},
                            {"y", "1"},
                            {"1", "1"},
                            {"false", "0"},
                            {"F", "0"},
                            {"NO", "0"},
                            {"n", "0"},
                            {"0", "0"}});
  expect_bad("boolean", {"2", "maybe"});
}

TEST_P(Values, Dates) {
  expect_stored("date", {{"2032-02-29", "2032-02-29"},
                         {"2032/03/01", "2032-03-01"},
                         {"02.03.2032", "2032-03-02"},
                         {"3 Mar 2032", "2032-03-03"},
                         {"1899-12-30T00:00:00", "1899-12-30"}});
  expect_bad("date", {"2031-02-29", "2032-13-01", "soon"});
  expect_bad("date", {"05/06/2032"}, {"--date-format"});
  expect_stored("date", {{"05/06/2032", "2032-06-05"}, {"20320607", "2032-06-07"}},
                "--date-format %d/%m/%Y --date-format %Y%m%d");
}

TEST_P(Values, AColumnsOwnDateFormatWins) {
  expect_stored("date", {{"05/06/2032", "2032-05-06"}}, "--date-format %d/%m/%Y --date-format v=%m/%d/%Y");
}

TEST_P(Values, AnOffsetIsNeverDropped) {
  expect_stored("timestamp", {{"2032-01-01 00:30:00+01:00", "2031-12-31 23:30:00"},
                              {"2032-01-01 10:00:00.25Z", "2032-01-01 10:00:00.25"}});
  expect_stored("timestamp",
                {{"2032-07-01 12:00:00Z", "2032-07-01 14:00:00"}, {"2032-03-28 02:30:00", "2032-03-28 02:30:00"}},
                "--timezone Europe/Oslo");
}

TEST_P(Values, TwoInstantsCannotShareAKeyThatKeepsNoZone) {
  db.execute("create table t(at timestamp primary key, v int)");
  expect_refusal("at,v\n2024-10-27T02:30:00+02:00,1\n2024-10-27T02:30:00+01:00,2\n", "--timezone Europe/Oslo",
                 {.exit = 3, .lines = {3}});
}

TEST_P(Values, Bytes) {
  expect_stored(by_engine("blob", "bytea"), {{R"(\x00FF10)", R"(\x00ff10)"}, {R"(\x)", R"(\x)"}});
  expect_bad(by_engine("blob", "bytea"), {R"(\x0)", R"(\xzz)"});
}

TEST_P(Values, TextStaysAsWritten) {
  expect_stored("text", {{"0012", "0012"},
                         {"1.50", "1.50"},
                         {"NULL", "NULL"},
                         {"NA", "NA"},
                         {R"(\.)", R"(\.)"},
                         {R"({"a",b})", R"({"a",b})"},
                         {"\"tab\there\r\nnext\"", "tab\there\r\nnext"},
                         {"日本🙂", "日本🙂"},
                         {std::string(300'000, 'x'), std::string(300'000, 'x')}});
}

TEST_P(Values, OnlyUnquotedCellsLoseTheirOuterSpaces) {
  expect_stored("text", {{"  a b ", "a b"}, {"\" a \"", " a "}});
  expect_stored("text", {{"  a b ", "  a b "}}, "--keep-spaces");
}

TEST_P(Values, EmptyCells) {
  expect_stored("text", {{"", "~"}, {"\"\"", ""}});
  expect_stored("text not null", {{"", ""}});
  expect_stored("int", {{"", "~"}, {"\"\"", "~"}});
  expect_bad("int not null", {""});
}

TEST_P(Values, NullMarkersSpareQuotedText) {
  expect_stored("text", {{"NA", "~"}, {"-", "~"}, {"\"NA\"", "NA"}, {"na", "na"}}, "--null NA --null -");
  expect_stored("int", {{"\"NA\"", "~"}}, "--null NA");
}

TEST_P(Values, AValueIsChangedWhenItsStoredFormDiffers) {
  db.execute(R"(create table t(k int primary key, s text, x double precision);
                insert into t values (1, 'riga', 1), (2, '', 1), (3, null, 1), (4, 'a', 1), (5, 'a', null))");
  expect_load("k,s,x\n1,Riga,1\n2,,1\n3,\"\",1\n4,a,1.000e0\n5,a,0\n", "", {.changed = 4, .unchanged = 1});
}

TEST_P(Values, ADecimalsTrailingZerosAreNoChange) {
  db.execute("create table t(k int primary key, n numeric); insert into t values (1, 1.5)");
  expect_load("k,n\n1,1.50\n", "", {.unchanged = 1});
}

TEST_P(Values, NestedJsonGoesIntoTextCompactly) {
  db.execute("create table t(k int primary key, v text)");
  file = "in.jsonl";
  expect_load(R"({"k": 1, "v": {"a": [1, 2.50, "x y"]}})", "", {.inserts = 1});
  expect_table({R"(1|{"a":[1,2.50,"x y"]})"});
}

TEST_P(Values, TheLocaleAndTheZoneOfTheMachineDoNotMatter) {
  launch.environment.insert({{"TZ", "Pacific/Auckland"},
                             {"LC_ALL", "POSIX"},
                             {"PGTZ", "Asia/Kolkata"},
                             {"PGDATESTYLE", "SQL, DMY"},
                             {"PGCLIENTENCODING", "LATIN1"}});
  expect_stored("timestamp", {{"2032-01-02T03:04:05Z", by_engine("2032-01-02T03:04:05Z", "2032-01-02 03:04:05")}});
  expect_stored("text", {{"Þór", "Þór"}});
}

using PostgresValues = Values;
ON_POSTGRES(PostgresValues);

TEST_P(PostgresValues, DecimalsRoundToTheColumnsScale) {
  expect_stored("numeric(8, 2)",
                {{"1.005", "1.01"}, {"-1.005", "-1.01"}, {"3", "3.00"}, {"-0.001", "0.00"}, {"NaN", "NaN"}});
  expect_stored("numeric",
                {{"123456789012345678901234567890.000000000100", "123456789012345678901234567890.000000000100"}});
  expect_stored("numeric(5, -2)", {{"1250", "1300"}});
  expect_bad("numeric(4, 2)", {"100", "99.995"});
}

TEST_P(PostgresValues, WhatDoesNotFitIsRefusedNeverCut) {
  db.execute("create domain short as varchar(3)");
  expect_stored("varchar(3)", {{"äöü", "äöü"}});
  for (const char* type : {"varchar(3)", "char(3)", "short"}) expect_bad(type, {"four"});
  for (const char* type : {"varchar(3)[]", "short[]"}) expect_bad(type, {"{one,four}"});
  expect_bad("bit(3)", {"1010"});
  expect_bad("smallint", {"32768", "-32769"});
  expect_bad("real", {"1e39"});
  expect_bad("text", {std::string("a\0b", 3)});
}

TEST_P(PostgresValues, TimesBecomeInstantsInTheGivenZone) {
  expect_stored(
      "timestamptz",
      {{"2024-07-01 12:00:00", "2024-07-01 10:00:00+00"}, {"2024-10-27 02:30:00+01", "2024-10-27 01:30:00+00"}},
      "--timezone Europe/Oslo");
  expect_bad("timestamptz", {"2024-03-31 02:30:00", "2024-10-27 02:30:00"}, {}, "--timezone Europe/Oslo");
  expect_stored("timestamp(1)", {{"2024-12-31 23:59:59.96", "2025-01-01 00:00:00"}});
}

TEST_P(PostgresValues, InfinitiesAndNotANumber) {
  for (const char* type : {"real", "double precision", "numeric"}) {
    expect_stored(type, {{"NaN", "NaN"}, {"Infinity", "Infinity"}, {"-infinity", "-Infinity"}, {"0.1", "0.1"}});
  }
  for (const char* type : {"date", "timestamp", "timestamptz"}) {
    expect_stored(type, {{"infinity", "infinity"}, {"-infinity", "-infinity"}});
  }
}

using SqliteValues = Values;
ON_SQLITE(SqliteValues);

TEST_P(SqliteValues, DeclaredLengthsAndScalesMeanNothing) {
  expect_stored("varchar(3)", {{"longer", "longer"}});
  expect_stored("decimal(4, 1)", {{"12345.678", "12345.678"}, {"2.0", "2"}});
}

TEST_P(SqliteValues, ADecimalThatWouldLoseADigitIsRefused) { expect_bad("numeric", {"0.12345678901234567890123"}); }

TEST_P(SqliteValues, StoredDatesMatchByMeaning) {
  db.execute(R"(create table t(k int primary key, day date, at datetime);
                insert into t values (1, '2032-01-02 00:00:00', '2032-01-02T03:04:05.000'))");
  expect_load("k,day,at\n1,2032-01-02,2032-01-02 03:04:05\n", "", {.unchanged = 1});
}

}  // namespace
}  // namespace upsert::test
