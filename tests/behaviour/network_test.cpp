// Loads across a network: few round trips, and digests in place of rows when the link is slow.
#include <fmt/ranges.h>

#include <random>

#include "tests/behaviour/harness/load_test.h"
#include "tests/behaviour/harness/watched_link.h"

namespace upsert::test {
namespace {

using Network = LoadTest;
ON_POSTGRES(Network);

TEST_P(Network, ASmallChangeToALargeTableTakesFewRoundTrips) {
  db.execute(
      "create table t(k text primary key, v int); insert into t select 'key ' || n, 0 from generate_series(1, 60000) n;"
      "analyze t");
  WatchedLink link;
  url = link.url(db.name());
  expect_success(load("k,v\nkey 1,0\nkey 2,5\nkey new,1\n"), {.inserts = 1, .changed = 1, .unchanged = 1});
  const Traffic traffic = link.take_traffic();
  EXPECT_LE(traffic.round_trips, 13);
  EXPECT_LT(traffic.bytes_received, 50'000);
}

TEST_P(Network, ASlowLinkCarriesDigestsAndNotTheRowsThatTheFileRepeats) {
  const std::string note(400, 'n');
  db.execute(fmt::format(
      "create table t(k int primary key, note text); insert into t select n, '{}' from generate_series(1, 5000) n",
      note));
  WatchedLink link(WatchedLink::kSlow);
  url = link.url(db.name());
  const std::string contents = "k,note\n" + for_numbers(3, 5001, "{0}," + note + "\n") + "2,other\n";
  expect_success(load(contents, "--mode sync --batch-size 100"),
                 {.inserts = 1, .changed = 1, .unchanged = 4998, .deletes = 1});
  EXPECT_EQ(link.take_traffic().bytes_received < contents.size() / 2, reads_page_ranges(db));
  expect_rows("select min(k), max(k), count(*), count(distinct note) from t", {"2|5001|5000|2"});
}

TEST_P(Network, DigestsCoverEveryPartitionThatTheRoleMayReadByItself) {
  const std::string note(400, 'n');
  db.execute(fmt::format(R"(create table t(k int primary key, note text) partition by range (k);
                            create table a partition of t for values from (0) to (3); create table unused partition of t default;
                            create table b(note text, k int not null); alter table t attach partition b for values from (3) to (3000);
                            insert into t select n, '{}' from generate_series(1, 2000) n; analyze t)",
                         note));
  WatchedLink link(WatchedLink::kSlow);
  url = link.url(db.name());
  const std::string contents = "k,note\n" + for_numbers(4, 2001, "{0}," + note + "\n") + "2,other\n3,other\n";
  expect_success(load(contents, "--mode sync --batch-size 100"),
                 {.inserts = 1, .changed = 2, .unchanged = 1997, .deletes = 1});
  EXPECT_EQ(link.take_traffic().count("sha256") > 0, reads_page_ranges(db));
  expect_rows("select k from t where note = 'other'", {"2", "3"});

  db.execute("alter table b enable row level security");
  expect_success(load(contents, "--mode sync --batch-size 100"), {.unchanged = 2000});
  EXPECT_EQ(link.take_traffic().count("sha256"), 0);
}

TEST_P(Network, AJobAsksTheCatalogsAboutAllItsTablesAtOnce) {
  db.execute(for_numbers(1, 40, "create table t{0}(k int primary key, v{0} int references t1);"));
  folder.write("in.csv", "k\n1\n");
  folder.write("job.toml", for_numbers(1, 40, "[[load]]\ntable = 'T{0}'\nfile = 'in.csv'\n"));
  WatchedLink link;
  url = link.url(db.name());
  expect_success(run("run job.toml --json"), {.inserts = 40});
  EXPECT_EQ(link.take_traffic().count("indisprimary"), 2);
}

TEST_P(Network, ColumnsThatAreNotComparedReachTheChangesFileAtAnyLength) {
  db.execute(
      "create table t(k int primary key, a text, b text, c text, aside text, small int);"
      "insert into t select n, 'a', 'b', 'c', repeat('x', 470 + n), nullif(n % 2, 0) from generate_series(1, 60) n; "
      "analyze t");
  const Rows before = db.rows("select * from t");
  WatchedLink link(WatchedLink::kSlow);
  url = link.url(db.name());
  const std::string contents = "k,a,b,c\n" + for_numbers(11, 50, "{0},a,b,c\n") + for_numbers(51, 60, "{0},a,b,new\n");
  expect_success(load(contents, "--mode sync --max-deletes 100% --batch-size 2 --changes c.jsonl"),
                 {.changed = 10, .unchanged = 40, .deletes = 10});
  EXPECT_EQ(link.take_traffic().count("sha256") > 0, reads_page_ranges(db));
  EXPECT_EQ(run("undo c.jsonl").exit, 0);
  expect_rows("select * from t", before);
}

struct TypedValues {
  std::string type;
  Texts values;
};

// Each row differs from its record in at most one cell, so every type's digest must tell its values apart.
TEST_P(Network, DigestsGiveTheAnswerOfAScanForEveryType) {
  const std::vector<TypedValues> types{
      {"text", {"a", "A", "é", "a b"}},
      {"char(4)", {"a", "ab"}},
      {"varchar(9)", {"x", "y"}},
      {"smallint", {"0", "-1"}},
      {"int", {"7", "2147483647"}},
      {"bigint", {"0", "-9007199254740993"}},
      {"real", {"0", "-0", "0.1", "NaN"}},
      {"float8", {"0.1", "1e300", "Infinity"}},
      {"numeric", {"0", "0.00", "1.5", "1.50", "-10000", "0.00001", "NaN"}},
      {"numeric(10,2)", {"0", "12.5", "-0.01"}},
      {"boolean", {"true", "false"}},
      {"date", {"2020-02-29", "infinity"}},
      {"timestamp", {"2020-01-01 10:00:00", "1969-12-31 23:59:59.999999"}},
      {"timestamptz", {"2020-01-01 10:00:00+02", "2020-01-01 08:00:00Z", "2020-01-01 10:00:00Z"}},
      {"bytea", {"\\x00", "\\x0000"}},
      {"uuid", {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "00000000-0000-0000-0000-000000000000"}},
      {"interval", {"1 day", "24 hours"}},
      {"jsonb", {"[1]", "[1.0]", "{}"}},
      {"int[]", {"{1}", "{}"}},
      {"inet", {"192.0.2.1", "192.0.2.0/24"}}};
  std::mt19937 chance(7);
  const auto pick = [&](const TypedValues& each) {
    return chance() % 6 == 0 ? "" : each.values[chance() % each.values.size()];
  };
  std::string sql = "create table t(k int primary key";
  std::string contents = "k";
  for (std::size_t i = 0; i < types.size(); ++i) {
    sql += fmt::format(", c{} {}", i, types[i].type);
    contents += fmt::format(",c{}", i);
  }
  sql += ");";
  for (std::size_t k = 0; k < 600; ++k) {
    Texts cells;
    std::ranges::transform(types, std::back_inserter(cells), pick);
    sql += fmt::format("insert into t values ({}", k);
    for (const std::string& cell : cells) sql += cell.empty() ? ", null" : ", '" + cell + "'";
    sql += ");";
    if (k % 2 == 0) cells[k / 2 % types.size()] = pick(types[k / 2 % types.size()]);
    contents += fmt::format("\n{},{}", k, fmt::join(cells, ","));
  }
  db.execute(sql);
  contents += '\n';
  const std::string flags = "--dry-run --show 1000 --workers 2";
  const Outcome scanned = load(contents, flags);
  ASSERT_EQ(scanned.exit, 0) << scanned;
  EXPECT_GT(scanned.report().counts().changed, 100);

  WatchedLink link(WatchedLink::kSlow);
  url = link.url(db.name());
  const Outcome digested = load(contents, flags + " --batch-size 10");
  expect_success(digested, scanned.report().counts());
  EXPECT_EQ(digested.report().at("/loads/0/preview"), scanned.report().at("/loads/0/preview"));

  // Once the table holds the file's own spellings, every record stands in for its row.
  db.execute("truncate t");
  expect_success(load(contents), {.inserts = 600});
  link.take_traffic();
  expect_success(load(contents, "--batch-size 10"), {.unchanged = 600});
  const Traffic traffic = link.take_traffic();
  EXPECT_EQ(traffic.count("sha256") > 0, reads_page_ranges(db));
  EXPECT_EQ(traffic.count("tid[]"), 0);
}

}  // namespace
}  // namespace upsert::test
