// Columns that record a load without being part of the comparison, and the log table.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Bookkeeping : public LoadTest {
 protected:
  Bookkeeping() {
    db.execute(R"(create table t(k int primary key, v int, note text, at timestamp);
                  insert into t values (1, 0, 'before', '1999-01-01 01:01:01'), (2, 0, 'before', '1999-01-01 01:01:01'))");
  }

  /// Leaves row 1 as it is, changes row 2 and adds row 3.
  static constexpr std::string_view kPlain = "k,v\n1,0\n2,1\n3,1\n";
  static constexpr std::string_view kWithNotes = "k,v,note\n1,0,sent\n2,1,sent\n3,1,sent\n";
  static constexpr Counts kCounts{.inserts = 1, .changed = 1, .unchanged = 1};
};
ON_BOTH_ENGINES(Bookkeeping);

TEST_P(Bookkeeping, SetIsWrittenOnInsertAndWithARealChange) {
  expect_load(kPlain, "--set 'note=a=b, c'", kCounts);
  expect_rows("select k, note from t", {"1|before", "2|a=b, c", "3|a=b, c"});
}

TEST_P(Bookkeeping, SoIsNoCompare) {
  expect_load(kWithNotes, "--no-compare note", kCounts);
  expect_rows("select k, note from t", {"1|before", "2|sent", "3|sent"});
}

TEST_P(Bookkeeping, StampIsTheRunsStart) {
  const Outcome outcome = load(kPlain, "--stamp at");
  expect_success(outcome, kCounts);
  std::string started = outcome.report().at("/started").substr(0, 19);
  started[10] = ' ';
  expect_rows("select k, substr(cast(at as text), 1, 19) from t",
              {"1|1999-01-01 01:01:01", "2|" + started, "3|" + started});
  expect_load(kPlain, "--stamp at", {.unchanged = 3});
}

TEST_P(Bookkeeping, InsertOnlyTakesTheFilesValueOrAFlags) {
  expect_load(kWithNotes, "--insert-only note --stamp at --insert-only at", kCounts);
  expect_rows("select k, note, cast(at > '2020-01-01' as int) from t", {"1|before|0", "2|before|0", "3|sent|1"});
}

TEST_P(Bookkeeping, AFlagMustFitItsColumn) {
  expect_refusal(kPlain, "--stamp missing", {.exit = 2, .mentions = {"missing"}});
  expect_refusal(kPlain, "--set at=whenever", {.exit = 2, .mentions = {"whenever"}});
  expect_refusal(kPlain, "--no-compare k", {.exit = 2, .mentions = {"--no-compare"}});
}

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

}  // namespace
}  // namespace upsert::test
