// Values and columns as people really write them. Where a refusal names an option, the test follows that hint.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class WildValues : public LoadTest {
 protected:
  /// The load is refused with a hint that has `flags` in it, and those flags then give `rows`.
  void expect_hint_works(std::string_view contents, const std::string& flags, Rows rows,
                         Where where = Where::current()) {
    db.execute("delete from t");
    expect_refusal(contents, "", {3, {}, {flags.substr(0, flags.find(' '))}}, where);
    EXPECT_EQ(load(contents, flags).exit, 0) << where.line();
    expect_table(std::move(rows), where);
  }
};
ON_BOTH_ENGINES(WildValues);

TEST_P(WildValues, TheFileSettlesItsSpellingWhereverTheDecidingValueStands) {
  db.execute("create table t(k int primary key, day date, n int, price double precision)");
  const std::string filler = for_numbers(2, 9000, "{0}|03/04/2031|1.250|1.250\n");
  const std::string decider = "1|13/04/2031|7|0,5\n";
  for (const std::string& records : {decider + filler, filler + decider}) {
    db.execute("delete from t");
    const std::string notices = expect_load("k|day|n|price\n" + records, "", {.inserts = 9000});
    expect_mentions(notices, {"--decimal-comma", "--date-format 'day=%d/%m/%Y'"});
    expect_rows("select distinct day, n, cast(price as int) from t where k > 1", {"2031-04-03|1250|1250"});
  }
}

TEST_P(WildValues, EachFileSettlesItsOwnSpelling) {
  db.execute("create table t(k int primary key, day date)");
  folder.write("uk.csv", "k,day\n1,01/02/2031\n2,30/01/2031\n");
  folder.write("us.csv", "k,day\n3,01/02/2031\n4,01/30/2031\n");
  expect_success(run("load uk.csv us.csv --table t --json"), {.inserts = 4});
  expect_table({"1|2031-02-01", "2|2031-01-30", "3|2031-01-02", "4|2031-01-30"});
}

TEST_P(WildValues, WhatShowsBothWaysOrNeitherIsRefused) {
  db.execute("create table t(k int primary key, v double precision)");
  expect_refusal("k;v\n1;1,5\n2;2.25\n", "", {3, {2}, {"ambiguous"}});
  expect_hint_works("k;v\n1;3.125\n", "--decimal-comma", {"1|3125"});
  expect_hint_works("k;v\n1;3.125\n", "--decimal-point", {"1|3.125"});
  expect_load("k;v\n1;3.125\n", "", {.unchanged = 1});
  expect_load("k;v\n2;3.125\n3;0.5\n", "", {.inserts = 2});
}

TEST_P(WildValues, NumbersMayHaveTheSignsOfReports) {
  db.execute("create table t(k int primary key, v double precision)");
  expect_load("k,v\n1,\"£2,500.50\"\n2,-£3.5\n3,(£4.5)\n4,£-5.5\n5,6.5-\n6,'-7.5\n7,8'000.5\n8,9.5 £\n", "",
              {.inserts = 8});
  expect_table({"1|2500.5", "2|-3.5", "3|-4.5", "4|-5.5", "5|-6.5", "6|-7.5", "7|8000.5", "8|9.5"});
  expect_refusal("k,v\n1,£1\n2,€1\n3,(-1)\n4,-1-\n5,£\n", "", {3, {3, 4, 5, 6}, {"another currency", "\"(-1)\""}});
  expect_hint_works("k,v\n1,12.5%\n", "--percent fraction", {"1|0.125"});
  expect_hint_works("k,v\n1,12.5%\n", "--percent points", {"1|12.5"});
}

TEST_P(WildValues, APercentageMakesAColumnOfNumbersOnceAFlagExplainsIt) {
  expect_success(load("k,v\n1,5%\n", "--create --key k --percent fraction"), {.inserts = 1});
  expect_table({"1|0.05"});
}

TEST_P(WildValues, AHintAboutOneColumnsDatesLeavesTheOthersAlone) {
  db.execute("create table t(k int primary key, a date, b date)");
  const std::string records = "k,a,b\n1,25.04.2024,04.25.2024\n2,04.03.2024,03.04.2024\n";
  expect_refusal(records, "", {3, {2}, {"b=%m.%d.%Y"}});
  expect_hint_works(records, "--date-format b=%m.%d.%Y", {"1|2024-04-25|2024-04-25", "2|2024-03-04|2024-03-04"});
  expect_refusal("k,a\n1,24/02/05\n", "", {3, {2}, {"a=%d/%m/%y", "a=%y/%m/%d", "2024-02-05"}});
}

TEST_P(WildValues, BooleansAndIntegersStandForEachOther) {
  db.execute("create table t(k int primary key, n int, b boolean)");
  expect_load("k,n,b\n1,TRUE,1.0\n2,false,0.0\n", "", {.inserts = 2});
  expect_rows("select n, cast(b as int) from t", {"1|1", "0|0"});
}

TEST_P(WildValues, AnIdThatASpreadsheetRoundedIsRefusedUnlessItIsStored) {
  db.execute("create table t(k text primary key, n bigint)");
  expect_hint_works("k,n\n7.1234E+11,1\n", "--exact-keys", {"7.1234E+11|1"});
  expect_load("k,n\n7.1234E+11,1\n", "", {.unchanged = 1});
  expect_hint_works("k,n\na,7.1234E+11\n", "--exact-keys", {"a|712340000000"});
  expect_load("k,n\nb,7.1234E+10\nc,1.23456789012E+11\n", "", {.inserts = 2});
}

TEST_P(WildValues, DateFormatsReadWhatPeopleMeanByThem) {
  db.execute("create table t(k int primary key, at timestamp)");
  const auto expect_time = [&](const std::string& text, const std::string& flags, const std::string& time) {
    db.execute("delete from t");
    EXPECT_EQ(load("k,at\n1,\"" + text + "\"\n", flags).exit, 0) << text;
    expect_table({"1|" + time});
  };
  expect_time("5/6/2031 7:08 PM", "--date-format '%d/%m/%Y %H:%M %p'", "2031-06-05 19:08:00");
  expect_time("5/6/2031 12:08 AM", "--date-format '%d/%m/%Y %H:%M %p'", "2031-06-05 00:08:00");
  expect_time("5/6/2031 19:08 PM", "--date-format '%d/%m/%Y %H:%M %p'", "2031-06-05 19:08:00");
  expect_time("5/6/2031 19:08:09", "--date-format %d/%m/%Y", "2031-06-05 19:08:09");
  expect_time("Sept 2031", "--date-format '%b %Y'", "2031-09-01 00:00:00");
  expect_time("5 Sept 2031 1:00\u202FPM", "", "2031-09-05 13:00:00");
  expect_time("2031-06-05 10:00:00 Z", "", "2031-06-05 10:00:00");
  expect_time("2031-06-05 10:00:00 CEST", "--timezone Europe/Paris", "2031-06-05 10:00:00");
  expect_refusal("k,at\n1,2031-06-05 10:00:00 CET\n", "--timezone Europe/Paris", {3, {2}, {"--timezone"}});
  expect_hint_works("k,at\n1,1900000000000\n", "--date-format milliseconds", {"1|2030-03-17 17:46:40"});
  expect_hint_works("k,at\n1,1900000000000000\n", "--date-format microseconds", {"1|2030-03-17 17:46:40"});
  expect_hint_works("k,at\n1,36527\n", "--date-format excel", {"1|2000-01-02 00:00:00"});
}

TEST_P(WildValues, AWorkbooksPlainNumberIsADayInItsOwnDateSystem) {
  db.execute("create table t(k int primary key, day date)");
  const std::string script =
      "import openpyxl\n"
      "from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900\n"
      "for k, epoch in [(1900, CALENDAR_WINDOWS_1900), (1904, CALENDAR_MAC_1904)]:\n"
      "  book = openpyxl.Workbook(); book.epoch = epoch\n"
      "  book.active.append(['k', 'day']); book.active.append([k, 36526]); book.save(f'{k}.xlsx')\n";
  run_program({PACKAGED_PYTHON, "-c", script}, {.folder = folder.path()});
  expect_success(run("load 1900.xlsx 1904.xlsx --table t --json"), {.inserts = 2});
  expect_table({"1900|2000-01-01", "1904|2004-01-02"});
}

TEST_P(WildValues, AWorkbooksPercentagesAreOfferedOnlyTheUnitOfItsCells) {
  db.execute("create table t(k int primary key, share real)");
  const std::string script =
      "import openpyxl\n"
      "book = openpyxl.Workbook()\n"
      "for row in [['k', 'share'], [1, 0.25], [2, '50%']]: book.active.append(row)\n"
      "book.active['B2'].number_format = '0%'; book.save('in.xlsx')\n";
  run_program({PACKAGED_PYTHON, "-c", script}, {.folder = folder.path()});
  const std::string remedies = run("load in.xlsx --table t --json").report().wording("/problems/0/remedies");
  EXPECT_THAT(remedies, testing::AllOf(testing::HasSubstr("fraction"), testing::Not(testing::HasSubstr("points"))));
  expect_success(run("load in.xlsx --table t --json --percent fraction"), {.inserts = 2});
  expect_table({"1|0.25", "2|0.5"});
}

TEST_P(WildValues, AYearOfTwoDigitsMayNeedItsCentury) {
  db.execute("create table t(k int primary key, day date)");
  expect_refusal("k,day\n1,1.2.29\n2,1.2.30\n3,1.2.68\n4,1.2.69\n", "--date-format %d.%m.%y",
                 {3, {3, 4}, {"--first-year"}});
  expect_load("k,day\n1,1.2.39\n2,1.2.40\n", "--date-format %d.%m.%y --first-year 1940", {.inserts = 2});
  expect_table({"1|2039-02-01", "2|1940-02-01"});
}

TEST_P(WildValues, NullMarkersMatchByValueAndByColumn) {
  db.execute("create table t(k text primary key, n int, day date)");
  expect_load("k,n,day\n-99.0,-99.0,\n", "--null -99", {.inserts = 1});
  expect_table({"-99.0|~|~"});
  expect_refusal("k,n,day\nNA,NA,\n", "--null NA", {3, {2}, {"--null 'COLUMN=TEXT'"}});
  expect_hint_works("k,n,day\nNA,NA,\n", "--null n=NA", {"NA|~|~"});
  expect_hint_works("k,n,day\na,1,0000-00-00\n", "--null day=0000-00-00", {"a|1|~"});
  expect_refusal("k,n\na,1\n", "--null nope=NA", {2, {}, {"nope"}});
}

TEST_P(WildValues, ADumpsNullMarkerIsNeverTakenForText) {
  db.execute("create table t(k int primary key, v text)");
  expect_hint_works("k,v\n1,\\N\n", "--null '\\N'", {"1|~"});
  expect_hint_works("k,v\n1,\\N\n", "--type v=text", {"1|\\N"});
  expect_load("k,v\n1,\\N\n2,\"\\N\"\n", "", {.inserts = 1, .unchanged = 1});
}

TEST_P(WildValues, AnEmptyCellMayTakeADefault) {
  db.execute(
      "create table t(k int primary key, n int not null default 5, at timestamp default current_timestamp, v text);"
      "insert into t values (1, 0, '2020-01-01 00:00:00', 'old')");
  expect_load("k,n,at,v\n1,,,\n2,,,\"\"\n", "--default n --default at --default v=none", {.inserts = 1, .changed = 1});
  expect_rows("select k, n, v from t", {"1|5|none", "2|5|"});
  expect_rows("select k from t where at > '2021-01-01'", {"2"});
  expect_refusal("k,v\n1,\n", "--default v", {2, {}, {"no default"}});
}

TEST_P(WildValues, AnAbsentFieldMayBeNullButAColumnThatNoRecordHasStays) {
  db.execute(
      "create table t(a int, b int, v text, kept text, unique (a, b)); insert into t values (1, null, 'old', 'kept')");
  file = "in.jsonl";
  const std::string records = "{\"a\": 1}\n{\"a\": 2, \"b\": 2, \"v\": \"new\"}\n";
  expect_refusal(records, "", {3, {1}, {"--absent null"}});
  expect_load(records, "--absent null", {.inserts = 1, .changed = 1});
  expect_table({"1|~|~|kept", "2|2|new|~"});
}

TEST_P(WildValues, NullIsMatchedInTheFilesOwnSpelling) {
  db.execute("create table t(k int primary key, rain real, note text)");
  expect_load("k;rain\n1;9.999,00\n2;-1,50\n3;4,5\n", "--null 9999 --null rain=-1,5", {.inserts = 3});
  expect_load("4\t1\tNULL\n", "--format copy --columns k,rain,note --null NULL", {.inserts = 1});
  expect_table({"1|~|~", "2|~|~", "3|4.5|~", "4|1|~"});
}

TEST_P(WildValues, ACountOfDaysIsOfferedFromEitherEpoch) {
  db.execute("create table t(k int primary key, day date)");
  expect_refusal("k,day\n1,22312\n", "",
                 {3, {2}, {"day=excel' to read it as 1961-01-31", "day=days' to read it as 2031-02-02"}});
  expect_load("k,day\n1,22312\n2,-1\n", "--date-format days --timezone Asia/Tokyo", {.inserts = 2});
  expect_table({"1|2031-02-02", "2|1969-12-31"});
}

TEST_P(WildValues, AnObjectIsNoTextKey) {
  db.execute("create table t(k text primary key, v text)");
  file = "in.jsonl";
  expect_refusal(R"({"k": {"$oid": "ab"}, "v": {"a": 1}})", "", {3, {1}, {"k.$oid"}});
  expect_load(R"({"k": "ab", "v": {"a": 1}})", "", {.inserts = 1});
}

TEST_P(WildValues, ANoticeCountsWhatAScaleRoundsInEverySlice) {
  db.execute("create table t(k int primary key, price numeric(6, 2))");
  const std::string notices = expect_load("k,price\n0,1.500\n" + for_numbers(1, 200, "{0},$1.005\n"),
                                          "--workers 3 --batch-size 2", {.inserts = 201});
  EXPECT_EQ(notices.find("rounds 200 cells") != std::string::npos, db.is_postgres()) << notices;
}

TEST_P(WildValues, TimesUuidsAndJsonCanBeAskedFor) {
  expect_load("k,opens,spec\nA0EEBC999C0B4EF8BB6D6BB9BD380A11,9:30,[1]\n",
              "--create --key k --type k=uuid --type opens=time --type spec=json", {.inserts = 1});
  expect_table({"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|09:30:00|[1]"});
  if (db.is_postgres())
    expect_rows("select pg_typeof(opens), pg_typeof(spec) from t", {"time without time zone|jsonb"});
}

TEST_P(WildValues, ATotalsRowIsRefusedUnlessItsKeyIsStored) {
  db.execute("create table t(k text primary key, n int)");
  const std::string records = "k,n\nnorth,2\nsouth,3\nTotal,5\n";
  expect_hint_works(records, "--skip-footer 1", {"north|2", "south|3"});
  expect_hint_works(records, "--skip-footer 0", {"north|2", "south|3", "Total|5"});
  expect_load("k,n\nnorth,2\nsouth,4\nTotal,6\n", "", {.changed = 2, .unchanged = 1});
  expect_load("k,n\nnorth,2\nsouth,4\nSum,7\n", "", {.inserts = 1, .unchanged = 2});
}

TEST_P(WildValues, ATotalsRowIsFoundInAnySliceAndInAnAppend) {
  db.execute("create table t(k text, n int)");
  std::string records = "k,n\n";
  for (int i = 0; i < 300; ++i) records += fmt::format("shop {},2\n", i);
  for (const std::string mode : {"--key k", "--mode append", "--mode sync"}) {
    expect_refusal(records + "Total,600\n", mode + " --workers 3 --batch-size 2", {3, {302}, {"--skip-footer 1"}});
  }
}

TEST_P(WildValues, ATotalsRowWithABadKeyIsOneProblem) {
  db.execute("create table t(day date primary key, n int)");
  expect_refusal("day,n\n2031-01-01,2\n2031-01-02,3\nTotal,5\n", "", {3, {4}, {"--skip-footer"}});
}

TEST_P(WildValues, TheHeaderIsTheRowThatNamesTheMostColumns) {
  db.execute("create table t(shop int primary key, first_name text, n int)");
  expect_load("Shop,12\nWeek,9\n\nShop,firstName,n\n12,Ida,1\n", "", {.inserts = 1});
  expect_table({"12|Ida|1"});
  db.execute("delete from t");
  const std::string two_rows = "shop,first_name,n\nnumber,given,count\n12,Ida,1\n";
  expect_refusal(two_rows, "", {3, {}, {"--columns", "--skip-rows 2"}});
  expect_load(two_rows, "--columns shop,first_name,n --skip-rows 2", {.inserts = 1});
}

TEST_P(WildValues, StrictColumnsAllowOnlyWhatIsAccountedFor) {
  db.execute("create table t(k int primary key, v text, made text default 'x')");
  expect_refusal("k,v,more\n1,a,b\n", "--strict-columns", {3, {}, {"more", "--ignore"}});
  expect_refusal("k\n1\n", "--strict-columns", {3, {}, {"\"v\"", "--set"}});
  expect_load("k,more\n1,b\n", "--strict-columns --ignore more --set v=a", {.inserts = 1});
}

TEST_P(WildValues, TheOnlyUniqueIndexIsTheDefaultKey) {
  db.execute(
      "create table t(code text, v int, kept text); create unique index by_code on t(code); insert into t values ('a', "
      "1, 'kept')");
  expect_load("code,v\na,2\n", "", {.changed = 1});
  expect_load("code,v\na,3\n", "--mode sync", {.changed = 1});
  expect_table({"a|3|kept"});
  db.execute("create unique index by_v on t(v)");
  expect_refusal("code,v\na,4\n", "", {2, {}, {"--key"}});
}

}  // namespace
}  // namespace upsert::test
