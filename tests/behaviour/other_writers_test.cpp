// Loads that share a table with applications and with each other.
#include <array>

#include "tests/behaviour/harness/load_test.h"
#include "tests/behaviour/harness/pgbouncer.h"
#include "tests/behaviour/harness/stall.h"

namespace upsert::test {
namespace {

class OtherWriters : public LoadTest {
 protected:
  /// Runs the load while `statement` is uncommitted, and commits that once the load has come up against it.
  Outcome load_against(const std::string& statement, std::string_view contents, const std::string& flags) {
    application->execute("begin; " + statement);
    Process loader = start(loading(contents, flags));
    if (db.is_postgres()) {
      await_lock_wait(db, loader);
    } else {  // SQLite does not show who waits.
      wait_until("the workers' start", [&] { return !loader.descendants().empty() || !loader.running(); });
    }
    application->execute("commit");
    return finish(loader);
  }

  std::unique_ptr<Session> application = db.connect();
};
ON_BOTH_ENGINES(OtherWriters);

TEST_P(OtherWriters, SimultaneousLoadsMakeNoTwins) {
  const std::string line = loading("k,v\n" + for_numbers(1, 5000, "{0},a\n"), "--key k");
  for (const std::string index : {"", "unique"}) {
    db.execute("drop table if exists t; create table t(k int " + index + ", v text)");
    std::array loaders{start(line), start(line), start(line), start(line)};
    std::int64_t inserts = 0;
    for (Process& loader : loaders) {
      const Outcome outcome = finish(loader);
      ASSERT_EQ(outcome.exit, 0) << outcome;
      inserts += outcome.report().counts().inserts;
    }
    EXPECT_EQ(inserts, 5000);
    expect_rows("select count(*) from t", {"5000"});
  }
}

TEST_P(OtherWriters, AnApplicationsUpdateIsNeverLost) {
  db.execute(
      "create table t(k int primary key, v text, stock int); insert into t values (1, 'old', 10), (2, 'old', 10)");
  expect_success(load_against("update t set stock = stock - 1", "k,v\n1,new\n2,old\n", ""),
                 {.changed = 1, .unchanged = 1});
  expect_table({"1|new|9", "2|old|9"});
}

TEST_P(OtherWriters, AnApplicationsInsertGetsNoTwin) {
  for (const std::string index : {"", "unique"}) {
    db.execute("drop table if exists t; create table t(k int " + index + ", v text)");
    expect_success(load_against("insert into t values (1, 'theirs')", "k,v\n1,ours\n2,ours\n", "--key k"),
                   {.inserts = 1, .changed = 1});
    expect_table({"1|ours", "2|ours"});
  }
}

TEST_P(OtherWriters, ARowDeletedMeanwhileComesBackEvenFromAPipe) {
  db.execute("create table t(k int primary key, v text); insert into t values (1, 'old')");
  file = "-";
  launch.input = "k,v\n1,new\n";
  expect_success(load_against("delete from t", "", ""), {.inserts = 1});
  expect_table({"1|new"});
}

TEST_P(OtherWriters, WaitBoundsTheWaitForATableOrARow) {
  db.execute("create table t(k int primary key, v text); insert into t values (1, 'old')");
  for (const std::string& holding :
       {by_engine("begin exclusive", "begin; lock t"), std::string("begin; update t set v = 'held'")}) {
    application->execute(holding);
    for (const std::string wait : {"--wait 0", "--wait 0.2"}) {
      expect_failure(load("k,v\n1,new\n", wait), {.exit = 5, .mentions = {"--wait"}});
    }
    application->execute("rollback");
  }
  expect_table({"1|old"});
}

TEST_P(OtherWriters, DiffWaitsForNoWriter) {
  db.execute(by_engine("pragma journal_mode = wal", "select"));
  db.execute("create table t(k int, v text); insert into t values (1, 'old')");
  application->execute("begin; update t set v = 'new'");
  folder.write("in.csv", "k,v\n1,new\n");
  expect_success(run("diff in.csv --table t --key k --wait 0 --json"), {.changed = 1});
}

TEST_P(OtherWriters, ASlowPipeHoldsNoLock) {
  db.execute("create table t(k int, v text)");
  launch.keep_input_open = true;
  Process slow = start("load - --table t --key k --json");
  slow.write("k,v\n" + for_numbers(1, 300'000, "{0},slow\n"));  // Far more than a pipe holds, so reading has begun.
  launch.keep_input_open = false;
  expect_success(load("k,v\n1,quick\n", "--key k --wait 10"), {.inserts = 1});
  expect_success(finish(slow), {.inserts = 299'999, .changed = 1});
}

using SqliteReaders = OtherWriters;
ON_SQLITE(SqliteReaders);

TEST_P(SqliteReaders, OneThatKeepsTheCommitOutIsWorthARetry) {
  db.execute("create table t(k int primary key)");
  application->execute("begin; select * from t");
  expect_failure(load("k\n1\n", "--wait 0.2"), {.exit = 5});
  application->execute("rollback");
  expect_table({});
}

using PostgresNeighbours = OtherWriters;
ON_POSTGRES(PostgresNeighbours);

TEST_P(PostgresNeighbours, WithAUniqueKeyTheApplicationWritesDuringALoad) {
  db.execute("create table t(k int primary key, v text); insert into t values (1, 'old'), (2, 'old')");
  Stall stall(db, "t", "k", 3);
  Process loader = start(loading("k,v\n1,new\n3,new\n"));
  stall.await(loader);
  application->execute("set lock_timeout = '10s'; update t set v = 'app' where k = 2; insert into t values (4, 'app')");
  expect_table({"1|old", "2|app", "4|app"});
  stall.lift();
  expect_success(finish(loader), {.inserts = 1, .changed = 1});
  expect_table({"1|new", "2|app", "3|new", "4|app"});
}

TEST_P(PostgresNeighbours, TheHolderOfALockIsNamed) {
  db.execute("create table t(k int primary key)");
  const std::string pid = application->value("begin; lock t in share mode; select pg_backend_pid()");
  expect_failure(load("k\n1\n", "--wait 0.2"), {.exit = 5, .mentions = {pid}});
}

TEST_P(PostgresNeighbours, LoadsOfDifferentPartitionsDoNotWaitForEachOther) {
  db.execute(R"(create table t(k int, v text) partition by range (k);
                create table low partition of t for values from (0) to (100); create table high partition of t default)");
  Stall stall(db, "low", "k", 1);
  table = "low";
  Process stalled = start(loading("k,v\n1,a\n", "--key k"));
  stall.await(stalled);
  table = "high";
  file = "high.csv";
  expect_success(load("k,v\n101,b\n", "--key k --wait 10"), {.inserts = 1});
  stall.lift();
  expect_success(finish(stalled), {.inserts = 1});
}

TEST_P(PostgresNeighbours, PgBouncerInTransactionModeIsLeftAsItWasFound) {
  db.execute(
      "create table t(k int primary key, v inet check (v <> '192.0.2.9')); insert into t values (1, null), (2, null)");
  const PgBouncer pool;
  url = pool.url(db.name());
  const std::string state = R"(
    select name, setting from pg_settings where source = 'session' and name !~* 'application_name|encoding|style|zone'
    union all select name, statement from pg_prepared_statements
    union all select relname, '' from pg_class where relpersistence = 't'
    union all select locktype, mode from pg_locks where locktype = 'advisory' and pid = pg_backend_pid() order by 1)";
  const Rows before = open_postgres(url)->rows(state);
  expect_load("k,v\n1,192.0.2.1\n3,\n", "--mode sync --workers 3", {.inserts = 1, .changed = 1, .deletes = 1});
  expect_refusal("k,v\n4,\n5,192.0.2.9\n", "", {.exit = 3, .lines = {3}});
  EXPECT_EQ(open_postgres(url)->rows(state), before);
}

}  // namespace
}  // namespace upsert::test
