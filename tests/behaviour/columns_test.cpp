// How a file's columns meet the table's.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using Columns = LoadTest;
ON_BOTH_ENGINES(Columns);

TEST_P(Columns, MatchByNameInAnyOrderAndSpelling) {
  db.execute("create table t(item_no int primary key, net_price int, ship_to text)");
  expect_load("Ship-To,\" NET PRICE \",Item No\nRiga,9,1\n", "", {.inserts = 1});
  expect_table({"1|9|Riga"});
}

TEST_P(Columns, AnExactNameWins) {
  db.execute(R"(create table t(k int primary key, "a b" text, a_b text))");
  expect_load("k,a_b,a b\n1,underscore,space\n", "", {.inserts = 1});
  expect_table({"1|space|underscore"});
}

TEST_P(Columns, TwoForOneAreRefused) {
  db.execute("create table t(k int primary key, ship_to text)");
  expect_refusal("k,Ship To,ship-to\n1,a,b\n", "", {.exit = 3, .mentions = {"Ship To", "ship-to"}});
  expect_load("k,Ship To,ship-to\n1,a,b\n", "--ignore ship-to", {.inserts = 1});
  expect_table({"1|a"});
}

TEST_P(Columns, OneNameTwiceIsMendedByNamingThemAll) {
  db.execute("create table t(k int primary key, v text, w text)");
  expect_refusal("k,v,v\n1,a,b\n", "", {.exit = 3, .mentions = {"--columns", "--skip-rows"}});
  expect_load("k,v,v\n1,a,b\n", "--columns k,v,w --skip-rows 1", {.inserts = 1});
  expect_table({"1|a|b"});
}

TEST_P(Columns, CanBeRenamedOrIgnoredEvenIfTheFileLacksThem) {
  db.execute("create table t(k int primary key, a text, b text)");
  const std::string flags =
      "--rename 'Art. Nr=k' --rename a=b --rename b=a --rename Former=a --ignore junk --ignore gone";
  expect_mentions(expect_load("Art. Nr,a,b,junk\n1,x,y,z\n", flags, {.inserts = 1}), {"Former", "gone"});
  expect_table({"1|y|x"});
}

TEST_P(Columns, ThoseThatTheFileLacksAreKeptOrDefaulted) {
  db.execute(R"(create table t(k int primary key, v int, remark text, state text not null default 'fresh');
                insert into t values (1, 0, 'mine', 'used'))");
  const std::string notices = expect_load("k,v\n1,1\n2,2\n", "", {.inserts = 1, .changed = 1});
  expect_table({"1|1|mine|used", "2|2|~|fresh"});
  EXPECT_THAT(notices, HasSubstr("remark"));
  EXPECT_THAT(notices, Not(HasSubstr("state")));
}

TEST_P(Columns, SoAreTheFieldsThatOneRecordLacks) {
  db.execute(R"(create table t(k int primary key, a text default 'A', b text default 'B');
                insert into t values (1, 'a', 'b'), (2, 'a', 'b'))");
  file = "in.json";
  expect_load(R"([{"k": 1, "a": null}, {"k": 2}, {"k": 3, "b": "set"}, {"k": 4, "a": null}])", "",
              {.inserts = 2, .changed = 1, .unchanged = 1});
  expect_table({"1|~|b", "2|a|b", "3|A|set", "4|~|B"});
}

TEST_P(Columns, RecordsThatLackOtherFieldsInTurnKeepTheirOrder) {
  db.execute(fmt::format("create table t(id {} primary key, k int unique, a varchar(3) default 'A', b int default 7)",
                         by_engine("integer", "int generated always as identity")));
  file = "in.jsonl";
  const std::string records = for_numbers(1, 3000, R"({{"k": -{0}1, "a": "it'"}}
{{"k": -{0}2, "b": null}}
{{"k": -{0}3, "a": "", "b": {0}}}
)");
  expect_success(load(records, "--key k"), {.inserts = 9000});
  expect_rows("select * from t where id in (1, 2, 3, 9000)",
              {"1|-11|it'|7", "2|-12|A|~", "3|-13||1", "9000|-30003||3000"});
  expect_success(load(R"({"k": 1, "id": 9500}
{"k": 2, "a": "x"})",
                      "--key k"),
                 {.inserts = 2});
  EXPECT_GT(std::stoi(db.value("insert into t(k) values (3) returning id")), 9500);
}

TEST_P(Columns, ARequiredOneThatTheFileLacksStopsOnlyInserts) {
  db.execute("create table t(k int primary key, v int, title text not null); insert into t values (1, 0, 'kept')");
  expect_load("k,v\n1,1\n", "", {.changed = 1});
  expect_refusal("k,v\n1,2\n2,2\n", "", {.exit = 3, .mentions = {"title"}});
}

TEST_P(Columns, AnExtraOneIsSkippedWithANotice) {
  db.execute("create table t(k int primary key, v int, state text default 'fresh')");
  expect_mentions(expect_load("k,colour,v\n1,red,2\n", "", {.inserts = 1}), {"colour"});
  expect_table({"1|2|fresh"});
}

TEST_P(Columns, AnExtraOneBesideAMissingOneLooksLikeARename) {
  db.execute("create table t(k int primary key, weight int)");
  expect_refusal("k,mass\n1,2\n", "", {.exit = 3, .mentions = {"mass", "weight", "--rename"}});
  expect_load("k,mass\n1,2\n", "--set weight=0", {.inserts = 1});
}

TEST_P(Columns, AnExtraOneIsAddedOnRequest) {
  db.execute("create table t(k int primary key, v int); insert into t values (1, 1), (2, 2), (3, 3)");
  expect_load("k,size,zip\n1,10,007\n2,,\n4,9,100\n", "--add-columns", {.inserts = 1, .changed = 1, .unchanged = 1});
  expect_rows("select k, v, size + 1, zip from t", {"1|1|11|007", "2|2|~|~", "3|3|~|~", "4|~|10|100"});
}

TEST_P(Columns, AFailedLoadAddsNone) {
  db.execute("create table t(k int primary key check (k > 0))");
  expect_refusal("k,extra\n-1,a\n", "--add-columns", {.exit = 3, .lines = {2}});
}

TEST_P(Columns, GeneratedOnesAreNeverWritten) {
  db.execute(R"(create table t(k int primary key, twice int generated always as (v * 2) stored, v int);
                insert into t(k, v) values (1, 1), (2, 2))");
  expect_load("k,twice,v\n1,999,1\n2,999,5\n3,999,7\n", "", {.inserts = 1, .changed = 1, .unchanged = 1});
  expect_table({"1|2|1", "2|10|5", "3|14|7"});
}

TEST_P(Columns, ExplicitIdsAreKeptAndTheSequencePassesThem) {
  db.execute(by_engine("create table t(id integer primary key autoincrement, v text)",
                       "create table t(id bigint generated always as identity primary key, v text)"));
  expect_load("id,v\n70,a\n3,b\n", "", {.inserts = 2});
  expect_success(load("id,v\n900,c\n", "--dry-run"), {.inserts = 1});
  expect_load("id,v\n5,d\n", "", {.inserts = 1});
  db.execute("insert into t(v) values ('next')");
  expect_table({"70|a", "3|b", "5|d", "71|next"});
}

TEST_P(Columns, FilledInIdsFollowTheFileAndMatchedRowsUseNone) {
  db.execute(fmt::format("create table t(id {} primary key, k int unique, v int)", by_engine("integer", "serial")));
  expect_success(load("k,v\n" + for_numbers(1, 2000, "-{0},0\n"), "--key k --workers 3 --batch-size 64"),
                 {.inserts = 2000});
  expect_success(load("k,v\n" + for_numbers(1, 2001, "-{0},1\n"), "--key k"), {.inserts = 1, .changed = 2000});
  expect_rows("select count(*) from t where id = -k", {"2001"});
}

TEST_P(Columns, TwoThousandOfThemLoad) {
  // PostgreSQL's own limit is lower.
  const int last = db.is_postgres() ? 1599 : 1999;
  db.execute("create table t(k int primary key" + for_numbers(1, last, ", c{0} smallint") + ")");
  const std::string header = "k" + for_numbers(1, last, ",c{0}") + "\n";
  expect_load(header + for_numbers(1, 50, "{0}" + for_numbers(1, last, ",{0}") + "\n"), "", {.inserts = 50});
  expect_load(header + for_numbers(1, 50, "{0}" + for_numbers(1, last, ",-{0}") + "\n"), "", {.changed = 50});
  expect_rows(fmt::format("select distinct c1, c{} from t", last), {fmt::format("-1|-{}", last)});
}

TEST_P(Columns, TwoRenamesOfOneFieldFillBothColumns) {
  expect_load("k,name\n1,Ada\n", "--key k --create --rename name=first --rename name=shown", {.inserts = 1});
  expect_rows("select k, first, shown from t", {"1|Ada|Ada"});
}

}  // namespace
}  // namespace upsert::test
