// The user's SQL around a load, and statistics after one.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Hooks : public LoadTest {
 protected:
  Hooks() { db.execute("create table t(id int primary key, qty int); create table seen(what text, n int)"); }
};
ON_BOTH_ENGINES(Hooks);

TEST_P(Hooks, TheyRunInOrderAroundTheWritesAndRollBackWithThem) {
  const std::string flags =
      R"sql(--after "insert into seen select 'after', count(*) from t" --before "insert into t values (1, 1)" )sql"
      R"sql(--before "insert into seen select 'before', count(*) from t" --check "select 1 from seen where n = 3")sql";
  expect_refusal("id,qty\n2,2\n3,3\n", flags, {4, {}, {"returned 1 row"}});
  expect_success(load("id,qty\n1,5\n2,2\n", flags + " --dry-run"), {.inserts = 1, .changed = 1});
  expect_rows("select * from seen", {});
  expect_success(load("id,qty\n1,5\n2,2\n", flags), {.inserts = 1, .changed = 1});
  expect_rows("select * from seen", {"before|1", "after|2"});
}

TEST_P(Hooks, EveryFailedCheckShowsItsRows) {
  expect_refusal("id,qty\n" + for_numbers(1, 30, "{0},-{0}\n"),
                 "--check 'select id, qty, null as x from t order by id' --check 'select 7 as seven'",
                 {4, {}, {"30 rows", "id 20, qty -20, x NULL", "seven 7"}});
}

TEST_P(Hooks, NoStatementCanEndTheTransaction) {
  for (const std::string sql :
       {"commit", ";END", "/* c */ rollback", "-- c\n commit", "select 1; commit", "release attempt",
        "/* /* */ commit -- */ select 1 from nowhere", "begin", " ", "select from where"}) {
    expect_refusal("id,qty\n1,1\n", fmt::format("--after '{}'", sql), {2, {}, {"--after"}});
  }
  for (const std::string sql : {"delete from t", "delete from t where id = 9 returning id"}) {
    expect_refusal("id,qty\n1,1\n", fmt::format("--check '{}'", sql), {2, {}, {"--check"}});
  }
  expect_refusal("id,qty\n1,1\n", "--after 'insert into t values (1, 1)'", {2, {}, {}});
  expect_refusal("id,qty\n1,1\n", "--after 'create table t(a int)'", {2, {}, {"exists"}});
}

TEST_P(Hooks, VariablesAreOnlyEverBound) {
  launch.environment["N"] = "7";
  expect_success(
      load(
          "id,qty\n1,1\n",
          R"sql(--var "who=x'); drop table t; --" --after "insert into seen values (:who, :N), (':who', 0) -- :no" )sql"
          R"sql(--check "select 1 where (select count(*) from t) > :N" --check "select 1 from t where qty > :N")sql"),
      {.inserts = 1});
  expect_rows("select * from seen", {"x'); drop table t; --|7", ":who|0"});
  expect_refusal("id,qty\n1,1\n", "--after 'select :unset_name'", {2, {}, {"unset_name"}});
  folder.write("job.toml", "after = \"insert into seen values ('${N}', 1)\"\n[[load]]\nfile = 'in.csv'\ntable = 't'\n");
  expect_refused_run("run job.toml --json", {2, {}, {"write :N"}});
}

TEST_P(Hooks, ADiffRefusesWhatWouldComeBeforeAndPassesOverTheRest) {
  folder.write("in.csv", "id,qty\n1,1\n");
  EXPECT_EQ(run("diff in.csv --table t --before 'delete from t'").exit, 2);
  const Outcome outcome = run("diff in.csv --table t --check 'select 1'");
  EXPECT_EQ(outcome.exit, 0);
  EXPECT_THAT(outcome.err, testing::HasSubstr("--check was passed over"));
}

TEST_P(Hooks, AStatementMayMakeTheTableAndAnUndoLeavesWhatSqlWrote) {
  table = "u";
  expect_success(
      load(
          "id\n1\n",
          R"sql(--before 'create table u(id int primary key)' --after "insert into seen values ('load', 1)" --changes c.jsonl)sql"),
      {.inserts = 1});
  EXPECT_EQ(run(R"sql(undo c.jsonl --after "insert into seen values ('undo', 1)")sql").exit, 0);
  expect_rows("select what from seen union all select 'row' from u", {"load", "undo"});
}

class PostgresHooks : public Hooks {};
ON_POSTGRES(PostgresHooks);

TEST_P(PostgresHooks, CastsSlicesAndOddQuotesHoldNoParameters) {
  expect_success(
      load(
          "id,qty\n1,1\n",
          R"sql(--var a=5 --after "insert into seen select E'\':x' || $q$:y$q$, unnest((array[:a::int])[1:qty]) from t")sql"),
      {.inserts = 1});
  expect_rows("select * from seen", {"':x:y|5"});
}

TEST_P(PostgresHooks, AStatementThatMayPassLaterIsExit5) {
  const std::unique_ptr<Session> other = db.connect();
  other->execute("begin; lock table seen");
  expect_failure(load("id,qty\n1,1\n", "--wait 0.2 --after 'delete from seen'"), {5, {}, {"--after"}});
}

TEST_P(PostgresHooks, OnlyACommitOfOverATenthOfTheRowsAnalysesTheTable) {
  const std::string estimate = "select greatest(reltuples, 0) from pg_class where relname = 't'";
  load("id,qty\n" + for_numbers(1, 100, "{0},1\n"), "--dry-run");
  expect_rows(estimate, {"0"});
  load("id,qty\n" + for_numbers(1, 100, "{0},1\n"));
  expect_rows(estimate, {"100"});
  load("id,qty\n" + for_numbers(1, 110, "{0},1\n"));
  expect_rows(estimate, {"100"});
  load("id,qty\n" + for_numbers(1, 121, "{0},1\n"));
  expect_rows(estimate, {"121"});
}

TEST_P(Hooks, ARunWithNothingToReadRunsNone) {
  const std::string sql = R"sql( --before "delete from t" --after "insert into seen values ('after', 0)")sql";
  for (const std::string flags : {"--once --log-table once", "--mode append --log-table appends"}) {
    SCOPED_TRACE(flags);
    db.execute("delete from seen");
    expect_success(load("id,qty\n1,1\n", flags + sql), {.inserts = 1});
    const Outcome again = load("id,qty\n1,1\n", flags + sql + " --dry-run --changes plan.jsonl");
    expect_mentions(again.report().wording("/notices"), {"nothing to read", "--before", "--after"});
    EXPECT_EQ(load("id,qty\n1,1\n", flags + sql).exit, 0);
    EXPECT_EQ(run("apply plan.jsonl" + sql).exit, 0);
    std::filesystem::remove(folder.path("plan.jsonl"));
    EXPECT_EQ(run("load absent*.csv --table t --optional" + sql).exit, 0);
    expect_table({"1|1"});
    expect_rows("select * from seen", {"after|0"});
  }
}

using SearchPath = Hooks;
ON_POSTGRES(SearchPath);

TEST_P(SearchPath, TheLockTheLogAndTheUndoFollowTheLoad) {
  db.execute("create schema other; create table other.t(id int primary key, qty int)");
  const std::string holds_lock =
      "select 1 where not exists (select from pg_locks where relation = 'other.t'::regclass and pid = pg_backend_pid() "
      "and mode = 'ShareUpdateExclusiveLock')";
  const std::string flags =
      fmt::format(R"(--before "set local search_path = other" --check "{}" --once --log-table loads)", holds_lock);
  expect_success(load("id,qty\n1,1\n", flags + " --changes c.jsonl"), {.inserts = 1});
  expect_rows("select table_schema from other.loads", {"other"});
  expect_success(load("id,qty\n1,1\n", flags), {});
  db.execute("insert into public.t values (1, 1)");
  expect_success(run("undo c.jsonl --json"), {.deletes = 1});
  expect_rows("select * from other.t", {});
  expect_table({"1|1"});
}

}  // namespace
}  // namespace upsert::test
