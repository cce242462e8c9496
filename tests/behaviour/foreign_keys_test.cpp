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

TEST_P(ForeignKeys, SoItDoesThroughAView) {
  db.execute("create table base(k int primary key, next int references base); create view t as select * from base");
  if (!db.is_postgres()) add_trigger("instead of insert", "insert into base values (new.k, new.next)");
  std::string contents = "k,next\n";
  for (int k = 1; k <= 500; ++k) contents += fmt::format("{},{}\n", k, k % 500 + 1);
  expect_load(contents, "--key k", {.inserts = 500});
}

TEST_P(ForeignKeys, AndAfterARecordThatLacksAField) {
  db.execute("create table t(k int, other int references t(k), note text default 'd', code int unique, unique (k))");
  file = "in.jsonl";
  std::string contents = "{\"k\": 0}\n";
  for (int k = 1; k <= 8000; ++k)
    contents += fmt::format("{{\"k\": {}, \"other\": {}, \"note\": \"x\"}}\n", k, 8001 - k);
  expect_success(load(contents, "--key k"), {.inserts = 8001});
}

TEST_P(ForeignKeys, AndWhenEveryOtherRecordLeavesAColumnToItsDefault) {
  file = "in.jsonl";
  std::string contents;
  for (int k = 1; k <= 300; ++k) {
    contents += fmt::format("{{\"k\": {}, \"next\": {}{}}}\n", k, k % 300 + 1, k % 2 == 0 ? R"(, "note": "x")" : "");
  }
  for (const std::string second_index : {"", ", code int unique"}) {
    db.execute(
        "drop table if exists t; create table t(k int primary key, next int references t, note text default 'd'" +
        second_index + ")");
    expect_success(load(contents, ""), {.inserts = 300});
    expect_rows("select note, count(*), min(k) from t group by note order by note", {"d|150|1", "x|150|2"});
  }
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

TEST_P(ForeignKeys, ACascadeFromBehindAViewIsGuarded) {
  db.execute(R"(create table base(k int primary key); create table uses(k int references base on delete cascade);
                create view inner_view as select k from base; create view t as select k from inner_view;
                insert into base values (1), (2); insert into uses values (2))");
  if (!db.is_postgres()) add_trigger("instead of delete", "delete from base where k = old.k");
  expect_refusal("k\n1\n", "--key k --mode sync", {.exit = 4, .mentions = {"uses", "--cascade"}});
  expect_success(load("k\n1\n", "--key k --mode sync --cascade"), {.unchanged = 1, .deletes = 1});
  expect_rows("select * from uses", {});
}

using SqliteForeignKeys = LoadTest;
ON_SQLITE(SqliteForeignKeys);

TEST_P(SqliteForeignKeys, OldOrphansAreNotTheLoadsFault) {
  db.execute("create table t(k int primary key, boss int references t); insert into t values (1, 404)");
  expect_load("k,boss\n2,3\n3,1\n", "", {.inserts = 2});
}

TEST_P(SqliteForeignKeys, MendingAnOldOrphanDoesNotExcuseANewOne) {
  db.execute(R"(create table p(id int primary key); create table t(k int primary key, p int references p);
                insert into p values (1); insert into t values (1, 1), (2, 404))");
  expect_refusal("k,p\n1,999\n2,1\n", "", {.exit = 3, .lines = {2}});
  table = "p";
  expect_refusal("id\n404\n", "--mode sync", {.exit = 3});
}

TEST_P(SqliteForeignKeys, NorDoesItWhereTheCheckIsDeferred) {
  db.execute("create table p(k int primary key); insert into p values (1)");
  for (const std::string parent : {"t", "p deferrable initially deferred"}) {
    for (const std::string storage : {"", "without rowid"}) {
      db.execute(fmt::format(R"(drop table if exists t; create table t(k int primary key, boss int references {}) {};
                                insert into t values (1, 1), (2, 404))",
                             parent, storage));
      expect_refusal("k,boss\n1,999\n2,1\n", "", {.exit = 3, .lines = {2}});
      expect_load("k,boss\n2,1\n", "", {.changed = 1});
    }
  }
}

TEST_P(SqliteForeignKeys, NorDoesBringingAnOldOrphansParent) {
  db.execute("create table p(k int primary key)");
  for (const std::string parent : {"t", "p"}) {
    db.execute(fmt::format(R"(drop table if exists t; create table t(k int primary key, boss int references {});
                              drop table if exists uses;
                              create table uses(k int references t); insert into uses values (404))",
                           parent));
    expect_refusal("k,boss\n1,999\n404,\n", "--batch-size 2", {.exit = 3, .lines = {2}});
  }
}

TEST_P(SqliteForeignKeys, NorDoesAMendingThroughAView) {
  db.execute(R"(create table base(k int primary key, boss int references base); create view t as select * from base;
                insert into base values (7, 404))");
  add_trigger("instead of insert", "insert into base values (new.k, new.boss)");
  expect_refusal("k,boss\n1,999\n404,\n", "--key k", {.exit = 3, .lines = {2}});
}

TEST_P(SqliteForeignKeys, NorDoesOneRowThatIsBothAnOrphanAndALostParent) {
  db.execute("create table t(k int primary key, boss int references t); insert into t values (7, 404)");
  expect_refusal("k,boss\n404,999\n", "", {.exit = 3, .lines = {2}});
}

TEST_P(SqliteForeignKeys, NorDoesItExcuseDeletingAParent) {
  db.execute(R"(create table t(a text, b int, boss_a text, boss_b int, primary key (a, b),
                               foreign key (boss_a, boss_b) references t);
                insert into t values ('x', 1, null, null), ('x', 2, 'x', 1), ('x', 3, 'y', 1))");
  expect_refusal("a,b\nx,2\n", "--mode sync", {.exit = 3, .mentions = {"refuses to delete"}});
}

TEST_P(SqliteForeignKeys, NorDoesItExcuseTakingAValueThatOneOfManyChildrenNeeds) {
  db.execute(R"(create table t(k int primary key, code text unique, boss int references t);
                create table a(k int references t); create table b(k text references T);
                create table c(code references t(code)); create table d(code references t(code));
                insert into t values (1, 'x', null), (2, 'y', null), (3, 'z', 404);
                insert into a values (1); insert into b values ('2'); insert into d values ('x'))");
  expect_refusal("k,code,boss\n1,x,\n3,z,1\n", "--mode sync", {.exit = 3, .mentions = {R"("b" ("k"))"}});
  expect_refusal("k,code,boss\n1,w,\n3,z,1\n", "", {.exit = 3, .mentions = {R"("d" ("code"))"}});
  expect_load("k,code,boss\n2,w,\n3,z,1\n", "", {.changed = 2});
}

TEST_P(SqliteForeignKeys, ACycleLoadsAndGoesBesideOldOrphansAndMalformedKeys) {
  db.execute(R"(create table t(k int primary key, next int references t on delete set null);
                create table bare(x); create view seen as select 1 as x;
                create table odd(a references bare(x), b references bare(y), c references seen(x), d references gone);
                insert into t values (0, -404))");
  std::string contents = "k,next\n";
  for (int k = 1; k <= 300; ++k) contents += fmt::format("{},{}\n", k, k % 300 + 1);
  expect_load(contents, "", {.inserts = 300});
  expect_load("k\n0\n", "--mode sync --max-deletes 300", {.unchanged = 1, .deletes = 300});
}

TEST_P(SqliteForeignKeys, KeysElsewhereMayNeedTheApplicationsOwnFunctions) {
  db.execute(R"(create table t(k int primary key, boss int references t on delete cascade);
                create table p(name text collate rtrim primary key); create table named(name text references p);
                create table computed(a text, b text as (upper(a)) references p);
                pragma writable_schema = on;
                update sqlite_schema set sql = replace(replace(sql, 'rtrim', 'theirs'), 'upper', 'theirs'))");
  expect_success(load("k,boss\n1,2\n2,\n"), {.inserts = 2});
}

TEST_P(SqliteForeignKeys, AParentIsFoundByItsOwnCollationAndAffinity) {
  db.execute("create table t(k text collate nocase primary key, boss int references t)");
  db.execute("create table named(k text collate nocase primary key, boss text references named)");
  expect_load("k,boss\n1,2\n2,\n", "", {.inserts = 2});
  table = "named";
  expect_load("k,boss\na,B\nb,A\n", "", {.inserts = 2});
}

using PostgresForeignKeys = LoadTest;
ON_POSTGRES(PostgresForeignKeys);

TEST_P(PostgresForeignKeys, ACascadeFromOnePartitionIsGuarded) {
  db.execute(R"(create table t(k int primary key) partition by range (k); create table part partition of t default;
                create table uses(k int references part on delete cascade);
                insert into t values (1), (2); insert into uses values (2))");
  expect_refusal("k\n1\n", "--mode sync", {.exit = 4, .mentions = {"uses", "--cascade"}});
}

}  // namespace
}  // namespace upsert::test
