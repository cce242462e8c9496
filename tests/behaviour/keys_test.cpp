// When a record and a row are the same.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

using Keys = LoadTest;
ON_BOTH_ENGINES(Keys);

TEST_P(Keys, DefaultToThePrimaryKeyAndAreNeverGuessed) {
  db.execute("create table t(id int, v text); create index by_id on t(id)");
  expect_refusal("id,v\n1,a\n", "", {.exit = 2, .mentions = {"--key"}});
  db.execute(
      "drop table t; create table t(v text, b int, a int, primary key (a, b)); insert into t values ('x', 1, 2)");
  expect_load("a,b,v\n2,1,y\n1,2,z\n", "", {.inserts = 1, .changed = 1});
}

TEST_P(Keys, OneOfSeveralUniqueIndexesIsNamedInTheHint) {
  db.execute(R"(create table t(v text, day int, "item no" int, unique (day, "item no"));
                create unique index by_some_v on t(v) where v > 'm')");
  expect_refusal("v,day,item no\na,1,1\n", "", {.exit = 2, .mentions = {"give --key 'day,item no'"}});
}

TEST_P(Keys, AUniqueIndexIsNamedIfTheFileLacksThePrimaryKey) {
  db.execute("create table t(id int primary key default 1, code text unique, v text)");
  expect_refusal("code,v\n7,a\n", "", {.exit = 3, .mentions = {"no column \"id\"", "give --key code"}});
  expect_load("code,v\n7,a\n", "--key code", {.inserts = 1});
}

TEST_P(Keys, AreGivenByCommasRepeatsOrTheAlias) {
  db.execute("create table t(a int, b int, v text); insert into t values (1, 1, 'x')");
  for (const char* flags : {"--key a,b", "--key b --key a", "--primary-key A,B"}) {
    expect_success(load("a,b,v\n1,1,y\n1,2,y\n", std::string("--dry-run ") + flags), {.inserts = 1, .changed = 1});
  }
}

TEST_P(Keys, MustBeInTheTableAndInTheFile) {
  db.execute("create table t(sku text, v int)");
  expect_refusal("code,v\na,1\n", "--key code", {.exit = 2, .mentions = {"code"}});
  expect_refusal("code,v\na,1\n", "--key sku", {.exit = 3, .mentions = {"sku"}});
}

TEST_P(Keys, AreEqualWhenTheColumnSaysSo) {
  db.execute(R"(create table t(i int, n numeric, r double precision, d date, b boolean, v text);
                insert into t values (7, 148, 0, '2031-05-09', true, 'old'))");
  expect_load("i,n,r,d,b,v\n007,148.00,-0.0,9 May 2031,Y,new\n", "--key i,n,r,d,b", {.changed = 1});
  expect_rows("select i, n, r, d, v from t", {"7|148|0|2031-05-09|new"});
}

TEST_P(Keys, AScopeIgnoresCaseWhereItsColumnDoes) {
  db.execute(by_engine("create table t(site text collate nocase, k int)",
                       "create extension if not exists citext; create table t(site citext, k int)"));
  expect_load("site,k\nNORTH,1\n", "--key k --scope site=north", {.inserts = 1});
}

TEST_P(Keys, NullMatchesNullEvenPastAUniqueIndex) {
  db.execute(
      "create table t(a int, b int, v text, unique (a, b)); insert into t values (1, null, 'x'), (null, 1, 'x')");
  expect_load("a,b,v\n1,,p\n,1,q\n1,0,r\n", "--key a,b", {.inserts = 1, .changed = 2});
  expect_table({"1|~|p", "~|1|q", "1|0|r"});
}

TEST_P(Keys, ManyDifferingRepeatsCastDoubtOnTheKeyUnlessTheyAreExpected) {
  db.execute("create table t(k int, v int)");
  const std::string contents = "k,v\n" + for_numbers(1, 9, "{0},1\n{0},2\n");
  expect_mentions(load(contents, "--key k").out, {"short of a column", "--duplicates error"});
  EXPECT_THAT(load(contents, "--key k --duplicates last").out, testing::Not(testing::HasSubstr("short of")));
}

TEST_P(Keys, AllEmptyIsABadRow) {
  db.execute("create table t(a text, b int, v text)");
  expect_refusal("a,b,v\nx,,1\n,,2\n", "--key a,b", {.exit = 3, .lines = {3}});
}

TEST_P(Keys, PartsKeepTheirBounds) {
  db.execute("create table t(a text, b text); insert into t values ('ab', 'c')");
  expect_load("a,b\na,bc\nabc,\n,abc\nab,c\n", "--key a,b", {.inserts = 3, .unchanged = 1});
}

TEST_P(Keys, TheLastRepeatWinsAndANoticeNamesItsLine) {
  db.execute("create table t(k int primary key, v text)");
  const std::string contents = "k,v\n" + for_numbers(1, 700, "{0},early\n") + "+3,late\n";
  expect_mentions(expect_load(contents, "--workers 3 --batch-size 50", {.inserts = 700, .duplicates = 1}), {"702"});
  expect_rows("select k from t where v = 'late'", {"3"});
}

TEST_P(Keys, RepeatsAreMergedColumnByColumn) {
  db.execute("create table t(k int primary key, a text, b text, c text); insert into t values (1, '-', '-', '-')");
  file = "in.jsonl";
  expect_load(R"({"k": 1, "a": "first", "b": "first"})"
              "\n"
              R"({"k": 1, "b": "second"})",
              "", {.changed = 1, .duplicates = 1});
  expect_table({"1|first|second|-"});
}

TEST_P(Keys, RepeatsCanLoseOrBeRefused) {
  db.execute("create table t(k int primary key, v text)");
  const std::string contents = "k,v\n5,a\n6,b\n5,c\n5,a\n";
  expect_refusal(contents, "--duplicates error", {.exit = 3, .lines = {4, 5}});
  expect_load(contents, "--duplicates first", {.inserts = 2, .duplicates = 2});
  expect_table({"5|a", "6|b"});
}

TEST_P(Keys, SeveralMatchingRowsMeanAWrongKey) {
  db.execute("create table t(k text, v int); insert into t values ('twice', 1), ('twice', 2), ('once', 3)");
  expect_load("k,v\nonce,4\n", "--key k", {.changed = 1});
  expect_refusal("k,v\ntwice,2\n", "--key k", {.exit = 4, .mentions = {"twice", "--multiple-matches"}});
  expect_load("k,v\ntwice,2\n", "--key k --multiple-matches all", {.changed = 1});
  expect_table({"twice|2", "twice|2", "once|4"});
}

TEST_P(Keys, ATextColumnOfIsoDatesIsADateColumn) {
  db.execute("create table t(day text, v int); insert into t values ('2030-02-01', 1)");
  expect_load("day,v\n01.02.2030,2\n2030/02/02,3\n", "--key day", {.inserts = 1, .changed = 1});
  expect_table({"2030-02-01|2", "2030-02-02|3"});
  expect_refusal("day,v\nSum,5\n", "--key day", {.exit = 3, .lines = {2}, .mentions = {"Sum"}});
  expect_load("day,v\nSum,5\n", "--key day --type day=text", {.inserts = 1});
}

TEST_P(Keys, InAnEmptyTableTheFilesFirstValueSettlesThat) {
  db.execute("create table t(day text, v int)");
  expect_refusal("day,v\n2030-02-01,1\nSum,1\n", "--key day", {.exit = 3, .lines = {3}});
  expect_success(load("day,v\nSum,1\n2030-02-01,1\n", "--key day"), {.inserts = 2});
}

TEST_P(Keys, ALookUpFindsWhatAScanWould) {
  db.execute("create table t(a int, b text, v int); insert into t select n, 'x', 0 from " + numbers_to(100'000) +
             "; insert into t values (5, null, 0), (6, 'pad ', 0), (7, 'x', 9); create index i on t(a, b); analyze");
  expect_success(load("a,b,v\n1,x,0\n2,x,1\n5,,1\n5,y,1\n", "--key a,b"), {.inserts = 1, .changed = 2, .unchanged = 1});
  expect_rows("select * from t where v = 1", {"2|x|1", "5|~|1", "5|y|1"});
  expect_failure(load("a,b,v\n7,x,1\n", "--key a,b"), {.exit = 4, .mentions = {"--multiple-matches"}});
  expect_success(load("a,b,v\n6,pad ,1\n", "--key a,b"), {.changed = 1});
}

}  // namespace
}  // namespace upsert::test
