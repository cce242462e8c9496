// --create: a table made to fit a file.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

using Create = LoadTest;
ON_BOTH_ENGINES(Create);

TEST_P(Create, GivesEachColumnTheTypeThatAllItsValuesSurvive) {
  expect_load("k,n,x,flag,day,at,word\n1,10,0.5,true,2030-01-02,2030-01-02 03:04:05,yes\n2,,2,false,,,no\n",
              "--key k --create", {.inserts = 2});
  expect_rows("select k + 1, n + 1, cast(x * 2 as int), cast(flag as int), day, at, word from t",
              {"2|11|1|1|2030-01-02|2030-01-02 03:04:05|yes", "3|~|4|0|~|~|no"});
  expect_refusal("k,n,x,flag,day,at,word\n3,a,1,,,,\n4,1,a,,,,\n5,1,1,a,,,\n6,1,1,,a,,\n7,1,1,,,a,\n8,1,1,,,,a\n",
                 "--key k", {.exit = 3, .lines = {2, 3, 4, 5, 6}});
}

TEST_P(Create, OneLateValueKeepsAColumnText) {
  const std::string contents =
      "k,zip,big\n" + for_numbers(1, 30'000, "{0},90210,1\n") + "0,02134,123456789012345678901234567890\n";
  expect_success(load(contents, "--key k --create"), {.inserts = 30'001});
  expect_rows("select distinct zip, big from t", {"90210|1", "02134|123456789012345678901234567890"});
}

TEST_P(Create, ATypedFormatKeepsItsTypes) {
  file = "in.jsonl";
  expect_load(R"({"k": 1, "code": "42", "n": 42})", "--key k --create", {.inserts = 1});
  expect_rows(by_engine("select typeof(code), typeof(n) from t", "select pg_typeof(code), pg_typeof(n) from t"),
              {by_engine("text|integer", "text|bigint")});
}

TEST_P(Create, TypeOverridesTheGuess) {
  expect_load("k,a,b\n1,007,5\n", "--key k --create --type a=integer --type b=text", {.inserts = 1});
  expect_load("k,a,b\n2,8,five\n", "--key k", {.inserts = 1});
  expect_table({"1|7|5", "2|8|five"});
}

TEST_P(Create, PutsAUniqueIndexOnTheKey) {
  expect_load("a,b\n1,1\n1,2\n", "--key a,b --create", {.inserts = 2});
  db.execute("insert into t values (2, 1)");
  EXPECT_THROW(db.execute("insert into t values (1, 2)"), std::runtime_error);
}

TEST_P(Create, ListsTheFilesColumnsForAMisspeltKey) {
  expect_refusal("Date,Country\n1,a\n", "--key Date,Contry --create",
                 {.exit = 3, .mentions = {"Contry", R"(its columns are "Date", "Country")"}});
}

TEST_P(Create, LeavesAnExistingTableAsItIs) {
  db.execute("create table t(k text)");
  expect_load("k,extra\n01,a\n", "--key k --create", {.inserts = 1});
  expect_table({"01"});
}

TEST_P(Create, AFailedLoadMakesNoTable) {
  expect_refusal("k,v\n1,a\n2\n", "--key k --create", {.exit = 3, .lines = {3}});
}

TEST_P(Create, ReadsAPipeOnlyOnce) {
  launch.input = "k,v\n1,a\n2,b\n";
  expect_run("load - --table t --key k --create --json", {.inserts = 2});
}

using CreateOnSqlite = LoadTest;
ON_SQLITE(CreateOnSqlite);

TEST_P(CreateOnSqlite, OnlyACommittedLoadMakesTheFile) {
  url = "new.db";
  expect_success(load("k\n1\n", "--key k --create --dry-run"), {.inserts = 1});
  expect_success(run("diff in.csv --table t --key k --create --json"), {.inserts = 1});
  expect_failure(load("k,v\n1\n", "--key k --create"), {.exit = 3});
  EXPECT_EQ(folder.entries(), Texts{"in.csv"});
  expect_success(load("k\n1\n", "--key k --create"), {.inserts = 1});
  EXPECT_EQ(open_sqlite(folder.path("new.db"))->value("select k from t"), "1");
}

using CreateOnPostgres = LoadTest;
ON_POSTGRES(CreateOnPostgres);

TEST_P(CreateOnPostgres, RefusesANameThatWouldBeCutOrIsReserved) {
  for (const std::string& name : {std::string(64, 'n'), std::string("xmin")}) {
    const Outcome outcome = load("k," + name + "\n1,a\n", "--key k --create");
    EXPECT_THAT(outcome.exit, testing::AnyOf(2, 3)) << outcome;
    expect_mentions(outcome.report().wording("/problems"), {name.substr(0, 30)});
  }
  EXPECT_EQ(db.snapshot(), Rows{});
}

}  // namespace
}  // namespace upsert::test
