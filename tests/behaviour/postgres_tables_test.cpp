// Tables as PostgreSQL really holds them.
#include <array>

#include "tests/behaviour/harness/load_test.h"
#include "tests/support/postgres_server.h"

namespace upsert::test {
namespace {

class PostgresTables : public LoadTest {
 protected:
  /// Puts `t(k int, v text)` through every kind of write, on both sides of k = 100.
  void expect_every_write(Where where = Where::current()) {
    db.execute(
        "insert into t(k, v) values (1, 'old'), (2, 'old'), (3, 'old'), (101, 'old'), (102, 'old'), (103, 'old')");
    expect_load("k,v\n1,new\n2,old\n4,new\n101,old\n103,new\n104,new\n", "--key k --mode sync",
                {.inserts = 2, .changed = 2, .unchanged = 2, .deletes = 2}, where);
    expect_rows("select k, v from t", {"1|new", "2|old", "4|new", "101|old", "103|new", "104|new"}, where);
  }
};
ON_POSTGRES(PostgresTables);

class ManyPartitions : public LoadTest {
 protected:
  /// Puts 2,000 rows into 20 partitions by `method`, each with the bounds that `bounds` gives for its number.
  void fill(const std::string& method, const std::string& bounds) {
    db.execute("create table t(k int, day text, v int) partition by " + method + ";" +
               for_numbers(0, 19, "create table t{0} partition of t for values " + bounds + ";") +
               "insert into t select n, n % 20, 0 from " + numbers_to(2000));
  }
};
ON_POSTGRES(ManyPartitions);

TEST_P(ManyPartitions, AreWrittenOneByOne) {
  fill("hash (day)", "with (modulus 20, remainder {0})");
  // A constraint is the one way to see the statement that writes a row, and leave the table plain.
  db.execute("alter table t add constraint direct check (v = 0 or current_query() like 'UPDATE ONLY t_%')");
  expect_load("k,v\n" + for_numbers(1, 1900, "{0},1\n"), "--key k --mode sync --batch-size 30",
              {.changed = 1900, .deletes = 100});
  expect_rows("select count(*), sum(v), max(k) from t", {"1900|1900|1900"});
}

TEST_P(ManyPartitions, PassRowsToEachOther) {
  for (const std::string key : {"day", "(lower(day))"}) {
    db.execute("drop table if exists t");
    fill("list (" + key + ")", "in ('{0}')");
    expect_load("k,day,v\n" + for_numbers(1, 100, "{0},7,1\n"), "--key k", {.changed = 100});
    expect_rows("select count(*), sum(v) from t7", {"195|100"});
  }
}

TEST_P(ManyPartitions, NeedNoRightsOfTheirOwn) {
  fill("list (day)", "in ('{0}')");
  const std::string role = db.name() + "_writer";
  db.execute(fmt::format("create role {0}; grant all on t to {0}", role));
  expect_success(
      load("k,v\n" + for_numbers(1, 1990, "{0},1\n"), "--key k --mode sync --before 'set local role " + role + "'"),
      {.changed = 1990, .deletes = 10});
}

TEST_P(PostgresTables, PartitionsRepeatEachOthersAddresses) {
  db.execute(R"(create table t(k int primary key, v text) partition by range (k);
                create table low partition of t for values from (0) to (100);
                create table high(v text, k int not null); alter table t attach partition high for values from (100) to (200))");
  expect_every_write();
  expect_refusal("k,v\n5,a\n500,a\n", "", {.exit = 3, .lines = {3}});
}

TEST_P(PostgresTables, AnUpdateMayMoveARowToAnotherPartition) {
  db.execute(R"(create table t(k int, v text) partition by list (v);
                create table stale partition of t for values in ('old'); create table fresh partition of t default)");
  expect_every_write();
}

TEST_P(PostgresTables, ATriggerMayRouteRowsToInheritingTables) {
  db.execute("create table t(k int, v text); create table low() inherits (t); create table high() inherits (t)");
  add_trigger(
      "before insert",
      "if new.k < 100 then insert into low select new.*; else insert into high select new.*; end if; return null");
  expect_every_write();
  expect_rows("select * from only t", {});
}

TEST_P(PostgresTables, RulesApplyToInserts) {
  db.execute(R"(create table t(k int, v text); create table audit(k int);
                create rule noted as on insert to t where new.v = 'new' do also insert into audit values (new.k))");
  expect_every_write();
  expect_rows("table audit", {"4", "104"});
}

TEST_P(PostgresTables, DroppedColumnsAndPartialIndexesMisleadNothing) {
  db.execute(R"(create table t(gone int, k int, also_gone text, v text); alter table t drop gone, drop also_gone;
                create unique index on t(k) where v = 'old')");
  expect_every_write();
}

TEST_P(PostgresTables, ARowThatLeavesItsViewFailsTheRun) {
  db.execute("create table base(k int, v text); create view t as select * from base where k < 200");
  expect_every_write();
  expect_refusal("k,v\n500,hidden\n", "--key k", {.exit = 1});
}

TEST_P(PostgresTables, WhatCannotBeWrittenIsAMistakeOfSetUp) {
  db.execute("create materialized view t as select 1 k");
  expect_refusal("k\n2\n", "--key k", {.exit = 2});
}

TEST_P(PostgresTables, DeferredUniqueValuesMayBeSwapped) {
  db.execute(
      "create table t(k int primary key, v text unique deferrable initially deferred); insert into t values (1, 'a'), "
      "(2, 'b')");
  expect_load("k,v\n1,b\n2,a\n", "--batch-size 1", {.changed = 2});
  expect_refusal("k,v\n3,c\n4,a\n", "", {.exit = 3, .lines = {3}});
}

TEST_P(PostgresTables, AnExclusionConstraintMakesBadRows) {
  db.execute(
      "create table t(k int primary key, span int4range, exclude using gist (span with &&)); insert into t values (1, "
      "'[1,5)')");
  expect_refusal("k;span\n2;[5,9)\n3;[0,2)\n", "", {.exit = 3, .lines = {3}});
}

TEST_P(PostgresTables, ADatabaseInAnotherEncodingRefusesOnlyWhatItCannotHold) {
  db.execute("create database latin encoding 'LATIN1' locale 'C' template template0");
  url = postgres_url(PostgresServer::shared().socket_folder(), "latin");
  open_postgres(url)->execute("create table t(k text primary key, v text); insert into t values ('ä', 'ö')");
  expect_success(load("k,v\nä,ö\nü,ß\n"), {.inserts = 1, .unchanged = 1});
  expect_failure(load("k,v\na,b\nc,日本\n"), {.exit = 3, .lines = {3}});
  db.execute("drop database latin with (force)");
}

TEST_P(PostgresTables, ShardsOnOtherServersCommitOrRollBackWithTheLoad) {
  const std::array<PostgresServer, 2> shards;
  db.execute("create extension postgres_fdw; create table t(k int, v text) partition by range (k)");
  for (int shard = 0; shard < 2; ++shard) {
    const std::string host = shards.at(shard).socket_folder();
    open_postgres(postgres_url(host, "postgres"))
        ->execute("create table part(k int primary key, v text check (v <> 'bad'))");
    db.execute(fmt::format(R"(
      create server s{0} foreign data wrapper postgres_fdw options (host '{1}', port '5432', dbname 'postgres');
      create user mapping for postgres server s{0};
      create foreign table t{0} partition of t for values from ({2}) to ({3}) server s{0} options (table_name 'part'))",
                           shard, host, shard * 100, shard * 100 + 100));
  }
  expect_every_write();
  expect_refusal("k,v\n5,fine\n105,bad\n", "--key k", {.exit = 3, .lines = {3}});
  const auto last_shard = open_postgres(postgres_url(shards.back().socket_folder(), "postgres"));
  last_shard->execute(
      "update part set v = k; alter table part add constraint late unique (v) deferrable initially deferred");
  expect_failure(load("k,v\n6,fine\n106,twin\n107,twin\n", "--key k"), {.exit = 6, .mentions = {"late"}});
  last_shard->execute("alter table part drop constraint late");
  table = "t1";
  expect_load("k,v\n101,direct\n105,direct\n", "--key k", {.inserts = 1, .changed = 1});
}

TEST_P(PostgresTables, SequencesPassTheIdsOfNumericsAndOfOnePartition) {
  db.execute(R"(create sequence ids; create table t(k numeric(10) primary key default nextval('ids'));
                create table whole(k int generated by default as identity, v int) partition by range (k);
                create table part partition of whole default)");
  expect_load("k\n70\n", "", {.inserts = 1});
  EXPECT_EQ(db.value("insert into t default values returning k"), "71");
  table = "part";
  expect_load("k,v\n80,0\n", "--key k", {.inserts = 1});
  EXPECT_EQ(db.value("insert into whole(v) values (1) returning k"), "81");
}

TEST_P(PostgresTables, AMissingFieldGetsJustWhatTheServerWouldGiveIt) {
  db.execute("create domain grade as text default 'c'; create type mood as enum ('up', 'down')");
  file = "in.jsonl";
  for (const std::string column : {"int default 1.5",
                                   R"(text default E'it''s\t\\N')",
                                   "char(4) default 'ab'",
                                   "bpchar default 'a  '",
                                   "numeric(6, 2) default 1.005",
                                   "numeric default 1.50",
                                   "real default 0.1",
                                   "bool default true",
                                   "date default 'infinity'",
                                   "bytea default 'a'",
                                   "uuid default md5('')::uuid",
                                   R"(jsonb default '{"b":1, "a":[]}')",
                                   "int[] default array[1, 2]",
                                   "bit(3) default B'101'",
                                   "inet default '10.0.0.1'",
                                   "mood default 'down'",
                                   "grade",
                                   "grade default 'a'",
                                   "text default nullif('a', 'a')",
                                   "text default current_user",
                                   "text default current_schema()"}) {
    SCOPED_TRACE(column);
    db.execute("drop table if exists t; create table t(k int primary key, v " + column + "); insert into t values (0)");
    expect_success(load("{\"k\": 1}\n{\"k\": 2, \"v\": null}\n", ""), {.inserts = 2});
    const std::string stored = "select format('%L', v) from t where k = ";
    EXPECT_EQ(db.value(stored + "1"), db.value(stored + "0"));
    expect_rows("select k from t where k = 2 and v is null", {"2"});
  }
}

TEST_P(PostgresTables, DefaultsThatVaryOrMayFailAreLeftToTheServer) {
  db.execute(R"(create table t(k int primary key, seen timestamptz default now(), started timestamptz default now(),
                               token uuid default gen_random_uuid(), tenant text default current_setting('app.tenant'));
                insert into t(k, tenant) values (0, 'a'))");
  file = "in.jsonl";
  const std::string contents = R"({"k": 0, "seen": null, "token": null}
{"k": 1, "tenant": "b"}
{"k": 2, "tenant": "b"}
)";
  expect_success(load(contents, ""), {.inserts = 2, .changed = 1});
  expect_rows("select count(distinct token) from t where seen = started", {"2"});
}

TEST_P(PostgresTables, ADefaultThatFailsIsTheFaultOnlyOfRowsThatTakeIt) {
  db.execute("create table t(k int primary key, v smallint default 99999)");
  file = "in.jsonl";
  expect_refusal("{\"k\": 1, \"v\": 1}\n{\"k\": 2}\n", "", {.exit = 3, .lines = {2}, .mentions = {"out of range"}});
}

TEST_P(PostgresTables, ATriggerMayFillAMissingFieldThatItsDomainRequires) {
  db.execute("create domain given as text not null; create table t(k int primary key, v given)");
  add_trigger("before insert", "new.v = coalesce(new.v, 'auto')");
  file = "in.jsonl";
  expect_success(load("{\"k\": 1}\n{\"k\": 2, \"v\": \"x\"}\n", ""), {.inserts = 2});
  expect_rows("select * from t", {"1|auto", "2|x"});
}

TEST_P(PostgresTables, ATriggersSyntaxErrorIsNoBadRow) {
  db.execute("create table t(k int primary key)");
  add_trigger("before insert", "execute 'selct 1'");
  expect_refusal("k\n1\n", "--rejects bad.jsonl --max-rejects 5", {.exit = 2, .mentions = {"selct"}});
}

TEST_P(PostgresTables, RowsThatAreNotInAPlainHeapAreWrittenByKey) {
  db.execute(R"(create access method other type table handler heap_tableam_handler;
    create schema _timescaledb_catalog; create table _timescaledb_catalog.hypertable(schema_name name, table_name name);
    insert into _timescaledb_catalog.hypertable values ('public', 'managed');
    create table seen(query text);
    create function note() returns boolean language sql as 'insert into seen values (current_query()); select true';
    create table t(k int primary key, v int check (note())) using other;
    create table managed(k int primary key, v int check (note())))");
  for (const std::string name : {"t", "managed"}) {
    table = name;
    db.execute("insert into " + name + " values (1, 0)");
    expect_success(load("k,v\n1,1\n"), {.changed = 1});
  }
  expect_rows("select query like '%ctid%' from seen where query like 'UPDATE%'", {"f", "f"});
}

TEST_P(PostgresTables, AnAppendThatAViewsTriggerSwallowsFails) {
  db.execute("create table base(k int); create view t as select * from base");
  add_trigger("instead of insert", "insert into base select new.k where new.k > 1");
  expect_refusal("k\n1\n2\n", "--mode append", {1, {}, {"read-back mismatch"}});
  expect_success(load("k\n2\n", "--mode append"), {.inserts = 1});
}

}  // namespace
}  // namespace upsert::test
