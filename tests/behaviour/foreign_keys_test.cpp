// Tables that refer to other tables, or to themselves.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

using ForeignKeys = LoadTest;
ON_BOTH_ENGINES(ForeignKeys);

TEST_P(ForeignKeys, AreEnforcedAndTracedWhetherImmediateOrDeferred) {
  db.execute("create table parents(id int primary key); insert into parents values (1)");
  for (const std::string when : {"", "deferrable initially deferred"}) {
    db.execute("drop table if exists t; create table t(k int primary key, p int references parents " + when +
               "); insert into t values (1, 1)");
    expect_refusal("k,p\n1,77\n2,1\n3,\n4,88\n", "", {.exit = 3, .lines = {2, 5}, .mentions = {"77", "88"}});
  }
}

TEST_P(ForeignKeys, AChainLoadsInAnyOrder) {
  db.execute("create table t(k int primary key, next int references t)");
  std::string contents = "k,next\n";
  for (int k = 1; k <= 500; ++k) contents += fmt::format("{},{}\n", k, k % 500 + 1);
  expect_load(contents, "--batch-size 7 --workers 3", {.inserts = 500});
}

TEST_P(ForeignKeys, AnUpdateMayReferToANewRow) {
  db.execute("create table t(k int primary key, boss int references t); insert into t values (1, null)");
  expect_load("k,boss\n1,2\n2,\n", "", {.inserts = 1, .changed = 1});
}

TEST_P(ForeignKeys, ADeletedRowMayBeOneThatAnUpdateLetsGo) {
  db.execute(
      "create table t(k int primary key, boss int references t); insert into t values (1, null), (2, 1), (3, 2), (4, "
      "3)");
  expect_load("k,boss\n4,\n", "--mode sync --batch-size 1", {.changed = 1, .deletes = 3});
}

TEST_P(ForeignKeys, OnlyTheRecordThatLeadsNowhereIsBad) {
  db.execute("create table t(k int primary key, boss int references t)");
  expect_refusal("k,boss\n1,3\n2,404\n3,4\n4,\n", "", {.exit = 3, .lines = {3}});
}

TEST_P(ForeignKeys, ARowThatIsStillReferredToIsNotDeleted) {
  db.execute(R"(create table t(k int primary key); create table uses(k int references t);
                insert into t values (1), (2); insert into uses values (2))");
  expect_refusal("k\n1\n", "--mode sync", {.exit = 3});
}

TEST_P(ForeignKeys, AnUpdateLeavesARowsChildrenAlone) {
  db.execute(R"(create table t(k int primary key, v int); create table uses(k int references t on delete cascade);
                insert into t values (1, 0); insert into uses values (1))");
  expect_load("k,v\n1,1\n", "--mode sync", {.changed = 1});
  expect_rows("select * from uses", {"1"});
}

using SqliteForeignKeys = LoadTest;
ON_SQLITE(SqliteForeignKeys);

TEST_P(SqliteForeignKeys, OldOrphansAreNotTheLoadsFault) {
  db.execute("create table t(k int primary key, boss int references t); insert into t values (1, 404)");
  expect_load("k,boss\n2,3\n3,1\n", "", {.inserts = 2});
}

}  // namespace
}  // namespace upsert::test
