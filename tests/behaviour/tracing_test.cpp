// Finding the rows that the database refuses, and the order in which it refuses none.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

using Tracing = LoadTest;
ON_BOTH_ENGINES(Tracing);

TEST_P(Tracing, StopsOnceTheRunMustFail) {
  db.execute("create table p(id int primary key); create table t(k int primary key, p int references p)");
  const std::string contents = "k,p\n" + for_numbers(1, 3000, "{0},{0}\n");
  const Outcome outcome = load(contents, "--rejects r.jsonl --max-rejects 5");
  expect_failure(outcome, {.exit = 3, .mentions = {"there may be more", "--max-rejects 5"}});
  EXPECT_LT(outcome.report().number("/problem_count"), 200);
  expect_success(load(contents, "--rejects r.jsonl --max-rejects 100%"), {.rejects = 3000});
}

TEST_P(Tracing, OnlyTheTrueOrphansOfALongChainOrACycleAreRefused) {
  db.execute("create table t(k int primary key, up int references t)");
  std::string contents = "k,up\n900,901\n901,900\n950,999\n951,950\n300,\n";
  for (int k = 1; k < 300; ++k) contents += fmt::format("{},{}\n", k, k + 1);
  expect_success(load(contents, "--rejects r.jsonl --max-rejects 2"), {.inserts = 302, .rejects = 2});
  expect_rows("select count(*) from t where k in (950, 951)", {"0"});
}

TEST_P(Tracing, AJobFindsTheOrderOfTablesThatReferToEachOther) {
  db.execute(
      by_engine("create table a(id int primary key, b int references b); create table b(id int primary key, a int "
                "references a);",
                "create table a(id int primary key, b int); create table b(id int primary key, a int references a);"
                "alter table a add foreign key (b) references b;") +
      "create table t(id int primary key, a int references a)");
  folder.write("job.toml",
               "[[load]]\nfile = 't.csv'\ntable = 't'\n[[load]]\nfile = 'a.csv'\ntable = 'a'\n[[load]]\nfile = "
               "'b.csv'\ntable = 'b'\n");
  folder.write("t.csv", "id,a\n1,1\n");
  folder.write("a.csv", "id,b\n1,1\n");
  folder.write("b.csv", "id,a\n1,1\n");
  const Outcome stuck = run("run job.toml --json");
  expect_failure(stuck, {.exit = 3});
  expect_mentions(stuck.report().wording("/notices"), {R"("a", "b" refer to each other)"});
  folder.write("b.csv", "id,a\n1,\n");
  expect_run("run job.toml --json", {.inserts = 3});
}

TEST_P(Tracing, ManyRowsThatFailChecksAreAllFoundAmongOtherRefusals) {
  db.execute(
      "create table t(k int primary key, v int constraint small check (v < 100), w int default 1 constraint given "
      "check (w is not null),"
      " u int unique, kept int default 0, constraint ordered check (kept <= v));"
      "insert into t(k, v, kept) select n, 5, 5 from " +
      numbers_to(400));
  file = "in.jsonl";
  std::string contents;
  for (int k = 1; k <= 1000; ++k) {
    const int v = k % 10 == 0 ? 100 : 6;
    contents += fmt::format(R"({{"k": {}, "v": {}, "u": {}{}}})", k, k == 7 ? 4 : v, k == 999 ? 1 : k,
                            k == 501 ? R"(, "w": null)" : "") +
                "\n";
  }
  expect_success(load(contents, "--max-rejects 200 --rejects bad.jsonl"),
                 {.inserts = 538, .changed = 359, .rejects = 103});
  expect_mentions(folder.read("bad.jsonl"), {"small", "given", "ordered"});
  expect_rows("select count(*), max(v) from t", {"938|6"});
}

TEST_P(Tracing, ARefusalShowsOnlyTheKeyAndTheCellsAtFault) {
  db.execute(R"(create table p(id int primary key);
                create table t(k text primary key, pay int check (pay >= 0), low int not null, high int,
                               tag text unique, name text, p int references p, note text,
                               constraint ordered check (low <= coalesce(high, 0) and name <> 'note'));
                insert into t(k, low, tag) values ('old', 0, 'taken'))");
  const std::vector<std::pair<std::string, std::string>> refusals{
      {"new,-5,1,2,,x,", R"((k "new", pay -5))"},
      {"old,-5,1,2,,x,", R"((k "old", pay -5))"},
      {"new,5,3,2,,x,", R"((k "new", low 3, high 2, name "x"))"},
      {"new,5,1,2,taken,x,", R"((k "new", tag "taken"))"},
      {"new,5,1,2,,x,404", R"((k "new", p 404))"},
      {"new,5,,2,,x,", "low"}};
  for (const auto& [record, shown] : refusals) {
    const Outcome outcome = load("k,pay,low,high,tag,name,p,note\n" + record + ",private\n");
    expect_failure(outcome, {3, {2}, {shown}});
    EXPECT_THAT(outcome.out + outcome.err, testing::Not(testing::HasSubstr("private")));
  }
  const Outcome many = load("k,pay,low,note\n" + for_numbers(1, 300, "{0},-{0},0,private\n"), "--mode append");
  expect_failure(many, {3, {}, {"pay -1)"}});
  EXPECT_THAT(many.out + many.err, testing::Not(testing::HasSubstr("private")));
}

using SqliteTracing = LoadTest;
ON_SQLITE(SqliteTracing);

TEST_P(SqliteTracing, MendingOneKeyOfARowExcusesNoOther) {
  db.execute(R"(pragma foreign_keys = off; create table p(id int primary key); insert into p values (1);
                create table t(k int primary key, a int references p, b int references p); insert into t values (1, 8, 1))");
  expect_refusal("k,a,b\n1,1,9\n", "", {3, {2}, {"FOREIGN KEY"}});
}

using PostgresTracing = LoadTest;
ON_POSTGRES(PostgresTracing);

TEST_P(PostgresTracing, AnExtensionsRefusalIsABadRow) {
  db.execute("create extension hstore; create table t(k int primary key, tags hstore)");
  expect_refusal("k,tags\n1,x=>\n2,y=>2\n", "", {.exit = 3, .lines = {2}});
  const Outcome many = load("k,tags\n" + for_numbers(1, 3000, "{0},x{0}=>\n"));
  expect_failure(many, {.exit = 3, .mentions = {"there may be more"}});
}

TEST_P(PostgresTracing, TheServersHintIsShown) {
  db.execute("create table t(k int primary key)");
  add_trigger("before insert", "raise 'closed' using hint = 'ask the clerk'");
  expect_refusal("k\n1\n", "", {3, {2}, {"ask the clerk"}});
}

TEST_P(PostgresTracing, WhatTheServersEncodingLacksIsABadRow) {
  const std::string name = db.name() + "_latin";
  db.execute("create database " + name + " encoding 'LATIN1' locale 'C' template template0");
  url.replace(url.find(db.name()), db.name().size(), name);
  open_postgres(url)->execute("create table t(k text primary key, v text); insert into t select 'k' || n, 'a' from " +
                              numbers_to(52'000) + "; analyze");
  expect_failure(load("k,v\nk1,b\nk2,€\n€,b\n"), {.exit = 3, .lines = {3, 4}});
  expect_success(load("k,v\nÿ,b\n"), {.inserts = 1});
  db.execute("drop database " + name + " with (force)");
}

}  // namespace
}  // namespace upsert::test
