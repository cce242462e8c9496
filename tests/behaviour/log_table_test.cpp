// --log-table.
#include <fstream>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class LogTable : public LoadTest {
 protected:
  LogTable() { db.execute("create table t(k int check (k > 0)); create table other(k int)"); }

  std::string sha256(const std::string& name) const {
    return run_program({"sha256sum", folder.path(name)}).substr(0, 64);
  }
};
ON_BOTH_ENGINES(LogTable);

TEST_P(LogTable, GetsARowForEachRun) {
  folder.write("a.csv", "k\n1\n2\n");
  folder.write("b.csv", "k\n2\n");
  const std::string line = "load a.csv b.csv --table t --key k --log-table runs --json";
  expect_success(run(line), {.inserts = 2, .duplicates = 1});
  expect_success(run(line), {.unchanged = 2, .duplicates = 1});
  expect_rows("select selects, inserts, updates, changed, unchanged, deletes, duplicates, skipped, rejects from runs",
              {"3|2|0|0|0|0|1|0|0", "3|0|2|0|2|0|1|0|0"});
  expect_rows("select distinct table_name, sha256 from runs where started > '2020-01-01'",
              {fmt::format("t|{} {}", sha256("a.csv"), sha256("b.csv"))});
  expect_mentions(db.value("select distinct files from runs"), {"a.csv", "b.csv"});
}

TEST_P(LogTable, IsPartOfTheLoadsTransaction) {
  const Rows before = db.snapshot();
  expect_failure(load("k\n-1\n", "--key k --log-table runs"), {.exit = 3});
  expect_success(load("k\n1\n", "--key k --log-table runs --dry-run"), {.inserts = 1});
  expect_success(run("diff in.csv --table t --key k --log-table runs --json"), {.inserts = 1});
  EXPECT_EQ(db.snapshot(), before);
}

TEST_P(LogTable, MakesARetriedAppendSafe) {
  const std::string flags = " --mode append --log-table runs --json";
  folder.write("a.csv", "k\n1\n1\n");
  folder.write("b.csv", "k\n2\n");
  folder.write("a-renamed.csv", folder.read("a.csv"));
  expect_success(run("load a.csv --table t" + flags), {.inserts = 2});
  expect_success(run("load a-renamed.csv b.csv --table t" + flags), {.inserts = 1});
  expect_success(run("load a.csv b.csv --table t" + flags), {});
  expect_table({"1", "1", "2"});
  expect_success(run("load a.csv --table other" + flags), {.inserts = 2});
}

TEST_P(LogTable, KnowsAPipeByItsContents) {
  launch.input = "k\n1\n";
  const std::string line = "load - --table t --mode append --log-table runs --json";
  expect_success(run(line), {.inserts = 1});
  expect_success(run(line), {});
}

TEST_P(LogTable, LetsOnlyOneOfTwoSimultaneousAppendsThrough) {
  expect_success(load("k\n", "--mode append --log-table runs"), {});
  const std::string line = loading("k\n" + for_numbers(1, 20'000, "{0}\n"), "--mode append --log-table runs");
  Process first = start(line);
  Process second = start(line);
  EXPECT_EQ(finish(first).exit, 0);
  EXPECT_EQ(finish(second).exit, 0);
  expect_rows("select count(*) from t", {"20000"});
}

TEST_P(LogTable, TellsEqualBytesApartByScopeAndBySetValues) {
  db.execute("create table days(day date, batch int, k int)");
  for (const char* name : {"a.csv", "b.csv", "c.csv"}) folder.write(name, "k\n1\n");
  const auto append = [&](const std::string& rest) {
    return run("load " + rest + " --table days --mode append --log-table runs --json");
  };
  expect_success(append("a.csv b.csv --scope day=2031-01-01 --set batch=1"), {.inserts = 1});
  expect_success(append("a.csv --scope day=2031-01-02 --set batch=1"), {.inserts = 1});
  expect_success(append("c.csv --scope day=2031/01/01 --set batch=1"), {});
  expect_success(append("./a.csv --scope day=2031-01-01 --set batch=2"), {});
  expect_success(append("c.csv --scope day=2031-01-01 --set batch=2"), {.inserts = 1});
  expect_rows("select * from days", {"2031-01-01|1|1", "2031-01-02|1|1", "2031-01-01|2|1"});
}

TEST_P(LogTable, ExpectRowsCountsTheFilesThatArePassedOver) {
  expect_success(load("k\n1\n2\n", "--mode append --log-table runs --expect-rows 2"), {.inserts = 2});
  folder.write("more.csv", "k\n3\n");
  expect_refusal("k\n1\n2\n", "more.csv --mode append --log-table runs --expect-rows 4", {3, {}, {"3 records"}});
  expect_success(load("k\n1\n2\n", "more.csv --mode append --log-table runs --expect-rows 3"), {.inserts = 1});
}

TEST_P(LogTable, NamesTheChangesFileAndTheTimeTaken) {
  const Outcome outcome = load("k\n1\n", "--key k --log-table runs --changes kept/");
  expect_rows("select changes_file from runs where seconds >= 0", {folder.path(outcome.report().at("/changes"))});
}

TEST_P(LogTable, AFileThatGrowsDuringTheWaitIsNotLoaded) {
  const std::unique_ptr<Session> holder = db.connect();
  holder->execute(by_engine("begin immediate", "begin; lock table t"));
  Process loader = start(loading("k\n1\n", "--mode append --log-table runs"));
  wait_until("the workers' start", [&] { return !loader.descendants().empty(); });
  std::ofstream(folder.path(file), std::ios::app) << "2\n";
  holder->execute("commit");
  expect_failure(finish(loader), {.exit = 5, .mentions = {"changed"}});
}

// Users keep this table. This one stands for all that version 1 has made, and must never be edited.
TEST_P(LogTable, VersionOneAlwaysWorks) {
  folder.write("mon.csv", "k\n1\n");
  folder.write("tue.csv", "k\n1\n");
  db.execute(fmt::format(
      R"(create table runs("started" {0}, "table_name" text, "files" text, "sha256" text, "selects" {1}, "inserts" {1}, "updates" {1},
                           "changed" {1}, "unchanged" {1}, "deletes" {1}, "duplicates" {1}, "skipped" {1}, "rejects" {1});
         insert into runs values ('2026-05-04 02:00:03.25', 'days', 'other.csv mon.csv', 'ab {2}', 1, 1, 0, 0, 0, 0, 0, 0, 0);
         create table days(day int, k int); insert into days values (1, 1))",
      by_engine("timestamp", "timestamptz"), by_engine("integer", "bigint"), sha256("mon.csv")));
  const std::string flags = " --table days --mode append --log-table runs --json";
  expect_success(run("load mon.csv --scope day=1" + flags), {});
  expect_success(run("load tue.csv --dry-run" + flags), {});
  EXPECT_EQ(std::ranges::count(db.rows("select * from runs").back(), '|'), 12);

  const Outcome doubt = run("load tue.csv --scope day=2" + flags);
  expect_failure(doubt, {.exit = 4});
  const std::string hint = doubt.report().at("/problems/0/hint");
  db.execute(hint.substr(hint.find("ALTER TABLE")));
  expect_success(run("load ./mon.csv --scope day=1" + flags), {});
  expect_failure(run("load tue.csv --scope day=1" + flags), {4, {}, {"has rows already"}});
  expect_success(run("load tue.csv --scope day=2" + flags), {.inserts = 1});
  expect_success(run("load tue.csv --scope day=2" + flags), {});
}

TEST_P(LogTable, AnApplyIsRefusedIfAnyOfItsFilesHasBeenAppendedSince) {
  db.execute("create table days(k int)");
  folder.write("mon.csv", "k\n1\n");
  folder.write("tue.csv", "k\n2\n");
  const std::string flags = " --table days --mode append --log-table runs --json";
  expect_success(run("diff mon.csv tue.csv --changes both.jsonl" + flags), {.inserts = 2});
  expect_success(run("load mon.csv" + flags), {.inserts = 1});
  expect_failure(run("apply both.jsonl --log-table runs --json"), {4, {}, {"since"}});
  expect_success(run("diff mon.csv tue.csv --changes rest.jsonl" + flags), {.inserts = 1});
  expect_success(run("apply rest.jsonl --log-table runs --json"), {.inserts = 1});
  expect_rows("select k from days", {"1", "2"});
}

using PostgresLogTable = LogTable;
ON_POSTGRES(PostgresLogTable);

TEST_P(PostgresLogTable, KnowsATableWhateverTheSearchPath) {
  db.execute("create schema east; create schema west; create table east.t(k int); create table west.t(k int)");
  for (const auto& [path, name, inserts] :
       {std::tuple("east", "east.t", 1), {"west", "west.t", 1}, {"public", "east.t", 0}}) {
    launch.environment["PGOPTIONS"] = fmt::format("-c search_path={}", path);
    table = name;
    expect_success(load("k\n1\n", "--mode append --log-table public.runs"), {.inserts = inserts});
  }
}

TEST_P(PostgresLogTable, WorksWithSeveralWriters) {
  db.execute("create unique index on t(k)");
  expect_success(load("k\n1\n2\n", "--key k --writers 2 --log-table runs"), {.inserts = 2});
  expect_rows("select inserts from runs", {"2"});
}

}  // namespace
}  // namespace upsert::test
