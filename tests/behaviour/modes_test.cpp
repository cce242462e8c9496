// What becomes of new keys, known keys and rows that the file lacks.
#include <array>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Modes : public LoadTest {
 protected:
  Modes() { db.execute("create table t(k int, v text); insert into t values (1, 'same'), (2, 'old'), (3, 'unnamed')"); }

  static constexpr std::string_view kFile = "k,v\n1,same\n2,new\n4,added\n";
};
ON_BOTH_ENGINES(Modes);

TEST_P(Modes, Upsert) {
  expect_load(kFile, "--key k", {.inserts = 1, .changed = 1, .unchanged = 1});
  expect_table({"1|same", "2|new", "3|unnamed", "4|added"});
}

TEST_P(Modes, Insert) {
  expect_load(kFile, "--key k --mode insert", {.inserts = 1, .skipped = 2});
  expect_table({"1|same", "2|old", "3|unnamed", "4|added"});
}

TEST_P(Modes, Update) {
  expect_load(kFile, "--key k --mode update", {.changed = 1, .unchanged = 1, .skipped = 1});
  expect_table({"1|same", "2|new", "3|unnamed"});
}

TEST_P(Modes, Sync) {
  expect_load(kFile, "--key k --mode sync", {.inserts = 1, .changed = 1, .unchanged = 1, .deletes = 1});
  expect_table({"1|same", "2|new", "4|added"});
}

TEST_P(Modes, AppendKeepsTheFilesOrder) {
  const std::string contents = "k,v\n" + for_numbers(1, 3000, "{0},log\n");
  for (int run = 0; run < 2; ++run) expect_success(load(contents, "--mode append --workers 3"), {.inserts = 3000});
  EXPECT_EQ(db.rows("select k from t where v = 'log'"),
            words(for_numbers(1, 3000, "{0} ") + for_numbers(1, 3000, "{0} ")));
}

TEST_P(Modes, SyncWithNoKeyIsRefusedWhereItWouldLoseWhatAKeyKeeps) {
  db.execute(
      "create unique index by_k on t(k); create unique index by_some_v on t(v) where k < 0;"
      "alter table t add note text; update t set note = 'mine'");
  expect_refusal(kFile, "--mode sync", {.exit = 2, .mentions = {"\"note\"", "give --key k"}});
  expect_refusal(kFile, "--mode sync --set note=x --insert-only note", {.exit = 2, .mentions = {"\"note\""}});
  expect_load(kFile, "--mode sync --key k", {.inserts = 1, .changed = 1, .unchanged = 1, .deletes = 1});
  expect_table({"1|same|mine", "2|new|mine", "4|added|~"});
  expect_load("k,v,note\n1,whole,row\n", "--mode sync", {.inserts = 1, .deletes = 3});
}

TEST_P(Modes, SyncWithNoKeyComparesWholeRowsAndKeepsRepeats) {
  db.execute("insert into t values (1, 'same'), (1, 'same'), (null, 'x')");
  expect_load("k,v\n1,same\n1,same\n,x\n,x\n2,new\n", "--mode sync", {.inserts = 2, .unchanged = 3, .deletes = 3});
  expect_table({"1|same", "1|same", "~|x", "~|x", "2|new"});
}

TEST_P(Modes, DeletesComeBeforeUpdatesAndUpdatesBeforeInserts) {
  db.execute("create unique index one_v on t(v)");
  expect_load("k,v\n4,old\n2,unnamed\n1,same\n", "--key k --mode sync",
              {.inserts = 1, .changed = 1, .unchanged = 1, .deletes = 1});
}

using Scope = LoadTest;
ON_BOTH_ENGINES(Scope);

TEST_P(Scope, ConfinesALoadToOneSlice) {
  db.execute(R"(create table t(day date, site text, k int, v int);
                insert into t values ('2030-01-01', 'n', 1, 0), ('2030-01-02', 'n', 1, 0), ('2030-01-02', 'n', 2, 0),
                                     ('2030-01-02', 's', 2, 0), (null, 'n', 3, 0))");
  expect_load("site,k,v\nn,1,1\nn,3,1\n", "--key k --mode sync --scope day=02.01.2030 --scope site=n",
              {.inserts = 1, .changed = 1, .deletes = 1});
  expect_table({"2030-01-01|n|1|0", "2030-01-02|n|1|1", "2030-01-02|n|3|1", "2030-01-02|s|2|0", "~|n|3|0"});
}

TEST_P(Scope, FillsInAPartOfTheKey) {
  db.execute(
      "create table t(site int, k int, v int, primary key (site, k)); insert into t values (1, 1, 0), (2, 1, 0)");
  expect_load("k,v\n1,5\n2,5\n", "--scope site=2", {.inserts = 1, .changed = 1});
  expect_table({"1|1|0", "2|1|5", "2|2|5"});
}

TEST_P(Scope, ARecordOutsideItIsBad) {
  db.execute("create table t(site int, k int)");
  expect_refusal("site,k\n02,1\n3,2\n,3\n", "--key k --scope site=2",
                 {.exit = 3, .lines = {3, 4}, .mentions = {"site"}});
}

TEST_P(Scope, MustFitTheTable) {
  db.execute("create table t(site int, k int)");
  expect_refusal("k\n1\n", "--key k --scope city=2", {.exit = 2, .mentions = {"city"}});
  expect_refusal("k\n1\n", "--key k --scope site=north", {.exit = 2, .mentions = {"north"}});
}

using Newer = LoadTest;
ON_BOTH_ENGINES(Newer);

TEST_P(Newer, SkipsWhatIsOlderThanTheStoredRow) {
  db.execute(R"(create table t(k int primary key, rev int, v text);
                insert into t values (1, 10, 'old'), (2, 10, 'old'), (3, 10, 'old'), (4, null, 'old'), (5, -1, 'old'))");
  expect_load("k,rev,v\n1,2,new\n2,10,new\n3,100,new\n4,-5,new\n5,,new\n", "--newer rev --mode sync",
              {.changed = 3, .skipped = 2});
  expect_table({"1|10|old", "2|10|new", "3|100|new", "4|-5|new", "5|-1|old"});
}

TEST_P(Newer, TheGreatestRepeatWinsByTheColumnsOwnOrder) {
  const std::vector<std::array<std::string, 3>> cases{
      {"numeric", "10.25", "9.5"},
      {"double precision", "-1", "-2"},
      {"date", "01.02.2030", "31.01.2030"},
      {"timestamp", "2030-01-01T09:00:00Z", "2030-01-01T10:00:00+02:00"},
      {"text", "ba", "az"}};
  for (const auto& [type, greater, less] : cases) {
    db.execute("drop table if exists t; create table t(k int primary key, rev " + type + ", v text)");
    expect_success(load(fmt::format("k,rev,v\n1,{0},less\n1,{1},greater\n1,{0},less\n", less, greater), "--newer rev"),
                   {.inserts = 1, .duplicates = 2});
    EXPECT_EQ(db.value("select v from t"), "greater") << type;
  }
}

using SoftDelete = LoadTest;
ON_BOTH_ENGINES(SoftDelete);

TEST_P(SoftDelete, StampsARowOnceAndClearsItWhenItsKeyReturns) {
  db.execute(R"(create table t(k int primary key, left_at timestamp);
                insert into t values (1, null), (2, null), (3, '1999-09-09 09:09:09'), (4, '1999-09-09 09:09:09'))");
  expect_load("k\n1\n4\n", "--mode sync --soft-delete left_at", {.changed = 1, .unchanged = 1, .deletes = 1});
  expect_rows("select k from t where left_at > '2020-01-01'", {"2"});
  expect_rows("select * from t where k <> 2", {"1|~", "3|1999-09-09 09:09:09", "4|~"});
}

TEST_P(SoftDelete, SetsAndClearsABoolean) {
  db.execute(
      "create table t(k int primary key, gone boolean not null default false); insert into t values (1, false), (2, "
      "true)");
  expect_load("k\n2\n3\n", "--mode sync --soft-delete gone", {.inserts = 1, .changed = 1, .deletes = 1});
  expect_rows("select k, cast(gone as int) from t", {"1|1", "2|0", "3|0"});
}

TEST_P(SoftDelete, NeedsATimestampOrABoolean) {
  db.execute("create table t(k int primary key, weight real)");
  expect_refusal("k\n1\n", "--mode sync --soft-delete weight", {.exit = 2, .mentions = {"weight"}});
}

}  // namespace
}  // namespace upsert::test
