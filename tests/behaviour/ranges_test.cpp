// Several workers read a table in ranges, when they can all see the same rows.
#include "tests/behaviour/harness/load_test.h"
#include "tests/behaviour/harness/pgbouncer.h"
#include "tests/behaviour/harness/watched_link.h"

namespace upsert::test {
namespace {

class Ranges : public LoadTest {
 protected:
  Ranges() {
    db.execute(fmt::format("create table t(k bigint primary key, v text); insert into t select n, 'old' from {}",
                           numbers_to(3000)));
  }

  const std::string contents = "k,v\n" + for_numbers(11, 2900, "{0},old\n") + for_numbers(2901, 3010, "{0},new\n");
  const std::string flags = "--mode sync --workers 6 --batch-size 10";
  static constexpr Counts kCounts{.inserts = 10, .changed = 100, .unchanged = 2890, .deletes = 10};
};
ON_BOTH_ENGINES(Ranges);

TEST_P(Ranges, CoverEveryRowOnce) {
  expect_load(contents, flags, kCounts);
  expect_rows("select v, count(*) from t group by v", {"old|2890", "new|110"});
}

TEST_P(Ranges, ReachTheEndsOfTheIds) {
  db.execute(by_engine("drop table t; create table t(k integer primary key, v text)", "truncate t"));
  const std::string ends = "-9223372036854775808,a\n9223372036854775807,a\n";
  expect_success(load(contents + ends), {.inserts = 3002});
  expect_success(load(contents + ends, flags), {.unchanged = 3002});
}

TEST_P(Ranges, GiveWayToTheRunsOwnWrites) {
  expect_success(load(contents, flags + " --before 'update t set v = upper(v) where k = 11 or k = 2900'"),
                 {.inserts = 10, .changed = 102, .unchanged = 2888, .deletes = 10});
}

TEST_P(Ranges, GiveWayToAnEarlierLoadsTrigger) {
  db.execute(
      "create table first(k int primary key);" +
      by_engine("create trigger spread after insert on first begin update t set v = 'other' where k = new.k; end",
                "create rule spread as on insert to first do also update t set v = 'other' where k = new.k"));
  folder.write("one.csv", "k\n11\n2000\n");
  folder.write("two.csv", contents);
  folder.write("job.toml", "[[load]]\ntable = 'first'\nfile = 'one.csv'\n[[load]]\ntable = 't'\nfile = 'two.csv'\n");
  expect_success(run("run job.toml --workers 6 --batch-size 10 --json"),
                 {.inserts = 12, .changed = 102, .unchanged = 2888});
}

TEST_P(Ranges, GiveWayToANewColumn) {
  const std::string wider = "k,v,w\n" + for_numbers(1, 3000, "{0},old,x\n");
  expect_load(wider, flags + " --add-columns", {.changed = 3000});
}

using SqliteRanges = Ranges;
ON_SQLITE(SqliteRanges);

TEST_P(SqliteRanges, CoverATableWithoutRowids) {
  db.execute(R"(alter table t rename to old;
                create table t(k bigint, v text, tag text default 'x', primary key (tag collate nocase, k desc)) without rowid;
                create index covering on t(v, k); insert into t select k, v, substr('aBcD', k % 4 + 1, 1) from old)");
  expect_load(contents, flags + " --key k", kCounts);
  expect_load("k\n" + for_numbers(2906, 3010, "{0}\n"), flags + " --key k --scope v=new",
              {.unchanged = 105, .deletes = 5});
}

using PostgresRanges = Ranges;
ON_POSTGRES(PostgresRanges);

TEST_P(PostgresRanges, ShareTheHoldersSnapshot) {
  WatchedLink link;
  url = link.url(db.name());
  // A file that is much smaller than the table is never read by digests.
  expect_success(load("k,v\n1,old\n3000,new\n", flags + " --max-deletes 100%"),
                 {.changed = 1, .unchanged = 1, .deletes = 2998});
  const Traffic traffic = link.take_traffic();
  EXPECT_EQ(traffic.count("SET TRANSACTION SNAPSHOT"), reads_page_ranges(db) ? 3 : 0);
  EXPECT_EQ(traffic.count("TO STDOUT"), reads_page_ranges(db) ? 4 : 1);
}

class PartitionedRanges : public Ranges {
 protected:
  PartitionedRanges() {
    db.execute(R"(alter table t rename to old; create table t(like old including all) partition by range (k);
                  create table large partition of t for values from (1) to (2500);
                  create table small partition of t for values from (2500) to (4000);
                  create table unused partition of t default; insert into t select * from old)");
  }
};
ON_POSTGRES(PartitionedRanges);

TEST_P(PartitionedRanges, TakePagesFromEveryPartition) {
  WatchedLink link;
  url = link.url(db.name());
  expect_success(load("k,v\n1,old\n3000,new\n", flags + " --max-deletes 100% --dry-run"),
                 {.changed = 1, .unchanged = 1, .deletes = 2998});
  EXPECT_EQ(link.take_traffic().count("TO STDOUT"), reads_page_ranges(db) ? 4 : 1);
  url = db.url();
  expect_load(contents, flags, kCounts);
}

TEST_P(PartitionedRanges, GiveWayToAnEarlierLoadOfOnePartition) {
  folder.write("one.csv", "k,v\n2600,other\n");
  folder.write("two.csv", contents);
  folder.write("job.toml", "[[load]]\ntable = 'small'\nfile = 'one.csv'\n[[load]]\ntable = 't'\nfile = 'two.csv'\n");
  expect_success(run("run job.toml --workers 6 --batch-size 10 --json"),
                 {.inserts = 10, .changed = 102, .unchanged = 2889});
}

TEST_P(PostgresRanges, AreNotUsedBehindAPoolOfOne) {
  const PgBouncer pool;
  url = pool.url(db.name());
  expect_load(contents, flags, kCounts);
}

}  // namespace
}  // namespace upsert::test
