// Many tables of another database: the copy command, and patterns in loads and jobs. The parameter is the target's
// engine.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Copy : public LoadTest {
 protected:
  explicit Copy(Engine source_engine = Engine::Sqlite) : source(source_engine) {}

  std::string copying(const std::string& flags = "") const {
    return fmt::format("copy --from-db '{}' --json {}", source.url(), flags);
  }
  std::string job(const std::string& loads) const {
    folder.write("job.toml", fmt::format("[defaults]\nfrom-db = '{}'\ncreate = true\n{}", source.url(), loads));
    return "run job.toml --json";
  }
  void expect_tables(Rows names, Where where = Where::current()) {
    expect_rows(by_engine("select name from sqlite_master where type = 'table'",
                          "select tablename from pg_tables where schemaname = 'public'"),
                std::move(names), where);
  }

  TestDatabase source;
};
ON_BOTH_ENGINES(Copy);

TEST_P(Copy, MakesTheTablesAndThenTellsOnlyOfThoseThatChange) {
  source.execute(
      "create table a(id integer primary key, v text); insert into a values (1, 'x'), (2, 'y');"
      "create table b(id integer primary key); insert into b values (1); create table unused(n int);"
      "create view recent as select * from a");
  expect_run(copying(), {.inserts = 3});
  expect_tables({"a", "b", "unused"});
  source.execute("update a set v = 'z' where id = 1; delete from a where id = 2");
  const Outcome outcome = run(fmt::format("copy --from-db '{}'", source.url()));
  EXPECT_THAT(outcome.out, testing::MatchesRegex("a selects:1 [^\n]*\ntotal of 3 tables selects:2 [^\n]*deletes:1\n"
                                                 "committed in [^\n]*: 3 -> 2 rows\n"));
}

TEST_P(Copy, NeedsATargetThatIsNamedAndIsNotTheSource) {
  db.execute("create table t(id int primary key)");
  expect_refused_run(fmt::format("copy --from-db '{}' --json", db.url()), {2, {}, {"the same database"}});
  const Outcome unnamed =
      run_upsert({"copy", "--from-db", source.url(), "--json"}, {.environment = {{"UPSERT_DB", db.url()}}});
  expect_failure(unnamed, {2, {}, {"--db"}});
}

TEST_P(Copy, TakesPatternsAndRefusesNamesThatMatchNothing) {
  source.execute(
      "create table orders(n int); create table order_lines(n int); create table order_drafts(n int);"
      "create table users(n int); create table runs(n int); create view v as select 1 as n");
  expect_refused_run(copying("--from-table 'invoice*'"), {2, {}, {"invoice*"}});
  expect_refused_run(copying("--except usres"), {2, {}, {"usres", "users"}});
  expect_refused_run(copying("--except '*'"), {2, {}, {"left out"}});
  expect_refused_run(copying("--from-table users --except orders"), {2, {}, {"needs a pattern"}});
  expect_refused_run(fmt::format("load --from-db {} --from-table 'order*' --table t --json", source.url()),
                     {2, {}, {"3 tables"}});
  expect_success(run(copying("--from-table 'ORDER*' --from-table v --from-table 'r*' --from-table orders "
                             "--except '*_drafts' --log-table runs")),
                 {.inserts = 1});
  expect_tables({"orders", "order_lines", "v", "runs"});
  expect_rows("select table_name from runs", {"orders", "order_lines", "v"});
}

TEST_P(Copy, ALoadThatNamesATableKeepsItFromThePatternEvenIfItIsLeftOut) {
  source.execute(
      "create table a(id integer primary key); insert into a values (1);"
      "create table users(id integer primary key, password text); insert into users values (2, 'p')");
  const std::string line =
      job("[[load]]\nname = 'rest'\nfrom-table = '*'\n[[load]]\nfrom-table = 'users'\nignore = 'password'\n");
  expect_run(line + " --only rest", {.inserts = 1});
  expect_tables({"a"});
  expect_run(line + " --only users", {.inserts = 1});
  expect_success(run(line), {.unchanged = 2});
  expect_rows("select * from users", {"2"});
}

TEST_P(Copy, TheKeyIsTheTargetsOrElseTheSourcesOrElseTheWholeRow) {
  source.execute(
      "create table own(id integer primary key, v text); create table bare(id integer primary key, v text);"
      "create table coded(code text not null unique, mail text unique, v text);"
      "create table nulled(code text primary key, v text);"
      "insert into own values (1, 'a'); insert into bare values (1, 'a'); insert into coded values ('c', null, 'a');"
      "insert into nulled values (null, 'a'), (null, 'a')");
  db.execute(
      "create table own(id int, v text unique); insert into own values (9, 'a');"
      "create table bare(id int, v text); insert into bare values (1, 'old')");
  expect_run(copying(), {.inserts = 3, .changed = 2});
  source.execute("update coded set v = 'b'; update nulled set v = 'b'");
  expect_run(copying(), {.inserts = 2, .changed = 1, .unchanged = 2, .deletes = 2});
}

TEST_P(Copy, JudgesDeletesOverAllOfAPatternsTables) {
  for (const auto& [name, rows] : {std::pair("big", 200), {"queue", 12}, {"x1", 20}, {"x2", 20}}) {
    source.execute(fmt::format("create table {0}(n integer primary key); insert into {0} select n from {1}", name,
                               numbers_to(rows)));
  }
  expect_success(run(copying()), {.inserts = 252});
  source.execute("delete from queue; delete from x1 where n <= 7; delete from x2 where n <= 8");
  expect_refused_run(copying("--from-table queue"), {4, {}, {"12 of 12"}});
  expect_refused_run(copying("--from-table 'x*'"), {4, {}, {"15 of 40", "\"x2\" would lose 8", "--max-deletes 15"}});
  expect_success(run(copying("--except 'x*'")), {.unchanged = 200, .deletes = 12});
  expect_success(run(copying("--from-table 'x*' --max-deletes 15")), {.unchanged = 25, .deletes = 15});
}

TEST_P(Copy, KeepsWhatHasGoneAndSaysSo) {
  source.execute(
      "create table t(id integer primary key, fax text); insert into t values (1, '5'); create table old(n int)");
  expect_success(run(copying()), {.inserts = 1});
  source.execute("alter table t drop column fax; alter table t add column mail text default 'm'; drop table old");
  expect_mentions(expect_run(copying(), {.changed = 1}), {"fax", "old"});
  expect_table({"1|5|m"});
}

TEST_P(Copy, MakesNoColumnWhileAnIgnoreMatchesNothing) {
  source.execute(
      "create table t(id integer primary key, pin text, note text); insert into t values (1, 'p', 'private');"
      "create table u(id integer primary key, note text); insert into u values (2, 'public')");
  const std::string line = copying("--ignore pin,t.note");
  expect_run(line, {.inserts = 2});
  expect_rows("select * from t, u", {"1|2|public"});
  source.execute("alter table t rename column pin to pins");
  expect_refused_run(line, {2, {}, {"\"pin\"", "pins"}});
  expect_refused_run(job("[[load]]\nfrom-query = 'select * from t'\ntable = 'q'\nkey = 'id'\nignore = 'pin'"),
                     {2, {}, {"\"pin\""}});
  source.execute("alter table t drop column pins");
  expect_mentions(expect_run(line, {.unchanged = 2}), {"no effect"});
}

TEST_P(Copy, AnOptionForAColumnAppliesToTheTablesThatHaveIt) {
  source.execute(
      "create table t(id integer primary key, day text); insert into t values (1, 'never');"
      "create table u(id integer primary key); insert into u values (2)");
  expect_refused_run(copying("--null dya=never"), {2, {}, {"dya"}});
  expect_run(copying("--null day=never --type day=date"), {.inserts = 2});
  expect_table({"1|~"});
}

TEST_P(Copy, SeesWhatOneTablesTriggerDoesToAnother) {
  const std::string tables =
      "create table stock(id int primary key, n int); create table t(id int primary key references stock);";
  source.execute(tables + "insert into stock values (1, 7); insert into t values (1)");
  db.execute(tables);
  add_trigger("after insert", "insert into stock values (2, 0)");
  expect_failure(run(copying()), {1, {}, {"read-back mismatch", "stock"}});
  expect_rows("select * from stock", {});

  db.execute("drop table t; drop table stock;" + tables);
  add_trigger("after insert", "update stock set n = n - 3");
  expect_mentions(run(copying()).out, {"values-rewritten"});
  expect_success(run(copying("--no-compare n")), {.unchanged = 2});
  expect_success(run(copying()), {.changed = 1, .unchanged = 1});
}

TEST_P(Copy, AScopePassesOverTheSourcesOtherRowsAndLeavesTheTargets) {
  source.execute(
      "create table t(id integer primary key, day date); insert into t values (1, '2031-01-01'), (2, '2031-03-01')");
  db.execute("create table t(id int primary key, day date); insert into t values (8, '2031-01-02'), (9, '2031-03-02')");
  expect_run(copying("--scope 'day>=2031-02-01'"), {.inserts = 1, .deletes = 1, .skipped = 1});
  expect_table({"2|2031-03-01", "8|2031-01-02"});
}

TEST_P(Copy, AConditionMeansWhatItDoesInTheTarget) {
  source.execute(
      "create table t(id integer primary key, n text, v text); insert into t values (1, '12', ''), (2, '9', null)");
  db.execute("create table t(id int primary key, n int, v text)");
  expect_success(run(copying("--dry-run --where 'n>10'")), {.inserts = 1, .skipped = 1});
  expect_success(run(copying("--dry-run --where v=")), {.inserts = 2});
}

using CopyToSqlite = Copy;
ON_SQLITE(CopyToSqlite);

TEST_P(CopyToSqlite, ANewFileIsInWalModeAndAnOldOneKeepsItsOwn) {
  source.execute("create table t(id integer primary key)");
  expect_success(run(copying()), {});
  expect_rows("pragma journal_mode", {"delete"});
  url = folder.path("new.db");
  expect_success(run(copying()), {});
  EXPECT_EQ(folder.read("new.db").at(18), 2) << "the header's version for writing";
}

class CopyFromPostgres : public Copy {
 protected:
  CopyFromPostgres() : Copy(Engine::Postgres) {}
};
ON_BOTH_ENGINES(CopyFromPostgres);

TEST_P(CopyFromPostgres, ReadsEachRowOfPartitionsAndHeirsOnce) {
  const std::string family = "create table cars(id int primary key); create table vans() inherits (cars);";
  source.execute(family +
                 "create table sales(id int primary key) partition by range (id);"
                 "create table low partition of sales for values from (0) to (10);"
                 "insert into sales values (1); insert into cars values (2); insert into vans values (3)");
  if (db.is_postgres()) db.execute(family);
  expect_run(copying(), {.inserts = 3});
  expect_tables({"cars", "sales", "vans"});
}

TEST_P(CopyFromPostgres, KeepsSchemasOrRefusesToMixTables) {
  source.execute(
      "create table items(id int primary key); insert into items values (1); create schema \"Sales\";"
      "create table \"Sales\".items(id int primary key); insert into \"Sales\".items values (2)");
  const std::string both = copying("--from-table '*.*'");
  if (!db.is_postgres()) {
    expect_refused_run(both, {2, {}, {"Sales.items", "public.items"}});
    return;
  }
  expect_run(copying(), {.inserts = 1});
  expect_run(both, {.inserts = 1, .unchanged = 1});
  expect_rows("select * from public.items a, \"Sales\".items b", {"1|2"});
}

TEST_P(CopyFromPostgres, NeedsNoRightToWhatItIgnoresOrFiltersOut) {
  const std::string role = source.name() + "_analyst";
  source.execute(fmt::format(
      "create role {0} login; create table t(id int primary key, shop int, pin text, qty int);"
      "insert into t values (1, 1, 'p', 4), (2, 2, 'p', 0); create view v as select id, shop, 8 / qty as share from t;"
      "grant select (id, shop) on t to {0}; grant select on v to {0}",
      role));
  const std::string line = fmt::format(
      "copy --from-db '{}&user={}' --json --from-table '*' --from-table v --ignore pin,qty ", source.url(), role);
  expect_refused_run(line, {2, {}, {"division by zero"}});
  expect_run(line + "--where shop=1", {.inserts = 2});
  expect_success(run(line + "--scope 'shop<2'"), {.unchanged = 2});
  expect_rows("select * from t, v", {"1|1|1|1|2"});
}

TEST_P(CopyFromPostgres, AllLoadsOfAJobReadOneSnapshot) {
  source.execute(
      "create table parent(id int primary key); create table child(id int primary key references parent);"
      "select pg_advisory_lock(1)");
  Process run =
      start(job("mode = 'sync'\n[[load]]\nfrom-query = 'select 1 as n from pg_advisory_xact_lock(1)'\ntable = 'gate'\n"
                "[[load]]\nfrom-query = 'select * from parent'\ntable = 'parent'\n[[load]]\nfrom-table = 'child'\n"));
  wait_until("the first query", [&] {
    return !source.rows("select 1 from pg_locks where locktype = 'advisory' and not granted").empty();
  });
  source.execute("insert into parent values (1); insert into child values (1)");
  source.execute("select pg_advisory_unlock(1)");
  expect_success(finish(run), {.inserts = 1});
}

TEST_P(CopyFromPostgres, AMigrationThatCommitsFirstIsCopiedWhole) {
  source.execute("create table a(id int primary key); create table z(id int primary key); insert into z values (1)");
  const std::unique_ptr<Session> migration = source.connect();
  migration->execute("begin; create table y as select * from z; drop table z");
  Process run = start(copying());
  wait_until("the wait for the lock", [&] {
    return !source.rows("select 1 from pg_locks where relation = 'z'::regclass and not granted").empty();
  });
  migration->execute("commit");
  expect_success(finish(run), {.inserts = 1});
  expect_tables({"a", "y"});
}

TEST_P(CopyFromPostgres, ATableThatCannotBeLockedFirstNeverLooksEmpty) {
  const std::string role = source.name() + "_analyst";
  source.execute(
      fmt::format("create role {0} login; create table t(id int primary key, pin text); insert into t values (1, 'p');"
                  "grant select (id) on t to {0}",
                  role));
  const std::unique_ptr<Session> reload = source.connect();
  reload->execute("begin; truncate t; insert into t values (2, 'p')");
  Process run = start(fmt::format("copy --from-db '{}&user={}' --json --ignore pin", source.url(), role));
  wait_until("the wait for the lock", [&] {
    return !source.rows("select 1 from pg_locks where relation = 't'::regclass and not granted").empty();
  });
  reload->execute("commit");
  expect_success(finish(run), {.inserts = 1});
  expect_table({"2"});
}

class CopyBetweenPostgres : public CopyFromPostgres {
 protected:
  void expect_types(const std::string& types, Where where = Where::current()) {
    expect_rows(
        "select string_agg(format_type(atttypid, atttypmod), ', ' order by attnum) from pg_attribute "
        "where attrelid = 't'::regclass and attnum > 0",
        {types}, where);
  }
};
ON_POSTGRES(CopyBetweenPostgres);

TEST_P(CopyBetweenPostgres, WidensOnlyTheColumnsThatValuesOutgrow) {
  db.execute(
      "create table t(id serial primary key, a varchar(3), b numeric(5,2), c real, d timestamp(0), e char(1), f int2)");
  source.execute(
      "create table t(id int8 primary key, a varchar(8), b numeric(6,4), c float8, d timestamp(3), e char(2), f int);"
      "insert into t values (1, 'äöü', 1.5, 0.5, '2031-01-01', 'a', -32768)");
  EXPECT_EQ(expect_run(copying(), {.inserts = 1}), "");
  source.execute("insert into t values (5000000000, 'four', 0.125, 0.1, '2031-01-01 00:00:00.5', 'ab', 1)");
  const std::string diff = fmt::format("diff --from-db '{}' --from-table t --json", source.url());
  expect_failure(run(diff), {3, {}, {"out of range"}});
  expect_success(run(diff + " --widen-columns --changes plan.jsonl"), {.inserts = 1, .unchanged = 1});
  expect_success(run("apply plan.jsonl --json"), {.inserts = 1});
  expect_types(
      "bigint, character varying(8), numeric(7,4), double precision, timestamp(3) without time zone, character(2), "
      "smallint");
  expect_success(run(copying()), {.unchanged = 2});
  expect_rows("select nextval('t_id_seq')", {"5000000001"});
}

TEST_P(CopyBetweenPostgres, ADomainOrAnotherFamilyLeavesBadRows) {
  db.execute("create domain code as varchar(2); create table t(id int primary key, a code, b int)");
  source.execute(
      "create table t(id int primary key, a text, b numeric); insert into t values (1, 'abc', 1), (2, 'a', 0.5)");
  expect_refused_run(copying(), {3, {1, 2}, {"too long"}});
}

TEST_P(CopyBetweenPostgres, TellsOfEachRangeThatLacksAPartitionOnce) {
  source.execute("create table t as select (n * 7) % 500 as id, 'x' as area from generate_series(1, 500) n");
  db.execute(
      "create table t(id int, area text collate \"C\") partition by range (id);"
      "create table low partition of t for values from (0) to (100);"
      "create table high partition of t for values from (200) to (499) partition by list (lower(area));"
      "create table high_x partition of high for values in ('x')");
  const Refusal refusal{3, {15, 357}, {"100 rows, from id 100, area x to id 199", "1 row, with id 499"}};
  expect_refused_run(copying(), refusal);
  expect_failure(run(fmt::format("diff --from-db '{}' --from-table t --mode sync --json", source.url())), refusal);
}

TEST_P(CopyBetweenPostgres, AnAppliedPreviewMakesTheSourcesTypes) {
  source.execute(
      "create table t(id int primary key, a jsonb, b numeric(5,2), c int[]); insert into t values (1, '{}', 1, '{1}')");
  expect_success(run(copying("--dry-run --changes plan.jsonl")), {.inserts = 1});
  expect_success(run("apply plan.jsonl --json"), {.inserts = 1});
  expect_types("integer, jsonb, numeric(5,2), integer[]");
}

}  // namespace
}  // namespace upsert::test
