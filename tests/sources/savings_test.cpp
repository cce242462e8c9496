// Leaving in the source the rows that the target has. The parameter is the target's engine.
#include "tests/behaviour/harness/chance.h"
#include "tests/behaviour/harness/load_test.h"
#include "tests/behaviour/harness/watched_link.h"

namespace upsert::test {
namespace {

/// A change to `v` that leaves `seen` as it was shows whether a row has been read.
class Tracking : public LoadTest {
 protected:
  static std::string tracking(const TestDatabase& from, const std::string& flags = "") {
    return fmt::format("load --from-db '{}' --from-table s --table t --tracked-by seen --json {}", from.url(), flags);
  }

  static void make_source(TestDatabase& from) {
    from.execute(
        fmt::format("create table s(v text not null, seen {}, shop int, k varchar(9), primary key (k, shop)); insert "
                    "into s values {}"
                    "('old', null, 1, 'never')",
                    from.engine() == Engine::Mysql ? "datetime(6)" : "timestamp",
                    for_numbers(1, 5, "('old', '2026-05-01 10:00:0{0}.5', 1, 'k{0}'),")));
  }

  TestDatabase source{Engine::Sqlite};
};
ON_BOTH_ENGINES(Tracking);

TEST_P(Tracking, ReadsOnlyRowsThatAreNewOrWhoseColumnDiffersAndFindsDeletes) {
  for (const Engine engine : {Engine::Sqlite, Engine::Postgres, Engine::Mysql}) {
    SCOPED_TRACE(engine);
    TestDatabase from(engine);
    make_source(from);
    db.execute("drop table if exists t");
    const std::string line = tracking(from, "--mode sync --create --add-columns");
    expect_success(run(line), {.inserts = 6});
    from.execute(
        "update s set v = 'new'; update s set seen = '2026-05-01 10:00:01.500001' where k = 'k1';"
        "update s set seen = '2020-01-01 00:00:00' where k = 'k2'; delete from s where k = 'k3';"
        "insert into s values ('new', '2019-01-01 00:00:00', 2, 'k4')");
    const Rows before = db.snapshot();
    const std::string changes = fmt::format("{}.jsonl", testing::PrintToString(engine));
    expect_success(run(fmt::format("{} --changes {}", line, changes)),
                   {.inserts = 1, .changed = 3, .unchanged = 2, .deletes = 1});
    expect_rows("select k, shop, v from t",
                {"k1|1|new", "k2|1|new", "k4|1|old", "k4|2|new", "k5|1|old", "never|1|new"});
    EXPECT_EQ(run("undo " + changes).exit, 0);
    EXPECT_EQ(db.snapshot(), before);

    from.execute("alter table s add extra int default 7");
    expect_success(run(line), {.inserts = 1, .changed = 5, .deletes = 1});
    expect_rows("select distinct v, extra from t", {"new|7"});
  }
}

TEST_P(Tracking, SeesOnlyTheRowsOfItsScope) {
  make_source(source);
  db.execute(
      "create table t(site text, k text, shop int, v text not null, seen timestamp, primary key (site, k, shop))");
  for (const char* site : {"north", "south"}) {
    expect_run(tracking(source, fmt::format("--mode sync --scope site={} --where k!=k5", site)), {.inserts = 5});
  }
  source.execute("update s set v = 'new'");
  expect_run(tracking(source, "--mode sync --scope site=north --where v=new"), {.inserts = 1, .changed = 5});
}

TEST_P(Tracking, BringsBackARowThatWasMarkedOrClosed) {
  make_source(source);
  for (const std::string keeping : {"--soft-delete gone", "--history since,until"}) {
    db.execute("drop table if exists t");
    const std::string line = tracking(source, "--mode sync --create " + keeping);
    expect_success(run(line), {.inserts = 6});
    source.execute("update s set k = 'away' where k = 'k1'");
    expect_success(run(line), {.inserts = 1, .unchanged = 5, .deletes = 1});
    source.execute("update s set k = 'k1' where k = 'away'");
    const int reopened = keeping.starts_with("--history") ? 1 : 0;
    expect_success(run(line), {.inserts = reopened, .changed = 1 - reopened, .unchanged = 5, .deletes = 1});
    expect_rows(fmt::format("select v from t where k = 'k1' and {} is null", reopened > 0 ? "until" : "gone"), {"old"});
  }
}

TEST_P(Tracking, CommitsNothingIfARowChangesBeforeTheLock) {
  make_source(source);
  expect_success(run(tracking(source, "--create")), {.inserts = 6});
  for (const char* sql : {"delete from t", "update t set seen = null"})
    expect_refused_run(tracking(source, fmt::format("--before '{}'", sql)), {5, {}, {"--tracked-by"}});
}

TEST_P(Tracking, ReadsAllOfATableWhoseRowsItCannotAskFor) {
  source.execute("create table s(k int, v text, seen int); insert into s values (1, 'old', 1), (2, 'old', 1)");
  expect_success(run(tracking(source, "--create --key k")), {.inserts = 2});
  source.execute("update s set v = 'new'");
  expect_mentions(expect_run(tracking(source), {.changed = 2}), {"no key in the source"});

  // The server has no name for a text that Unicode lacks, and so cannot be asked for that row.
  TestDatabase from(Engine::Mysql);
  from.execute(
      "create table s(k varchar(3) character set cp1251 primary key, seen int); insert into s values ('1', 1), (x'98', "
      "1)");
  expect_refused_run(tracking(from, "--mode sync"), {3, {}, {"UTF-8"}});
}

class SourceDigests : public LoadTest {
 protected:
  std::string copying(const std::string& flags = "") const {
    return fmt::format("copy --from-db '{}' --json {}", link.url(source.name()), flags);
  }

  /// The copy must be as one that has read every row, and must have moved far fewer bytes.
  void expect_same_for_less(const std::string& flags) {
    link.take_traffic();
    const Outcome outcome = run(copying(flags));
    ASSERT_EQ(outcome.exit, 0) << outcome;
    if (reads_page_ranges(source)) {
      EXPECT_LT(link.take_traffic().bytes_received, kBytesOfRows / 2);
    }
    const Counts left = run(fmt::format("copy --from-db '{}' --json {}", source.url(), flags)).report().counts();
    EXPECT_EQ(left.inserts + left.changed + left.deletes, 0) << left;
  }

  static constexpr std::size_t kBytesOfRows = std::size_t{6000} * 500;
  TestDatabase source{Engine::Postgres};
  WatchedLink link{WatchedLink::kSlow};
};
ON_BOTH_ENGINES(SourceDigests);

TEST_P(SourceDigests, MendWhateverDiffersInAnyType) {
  const Texts columns{"n", "price", "share", "day", "seen", "instant", "flag", "token", "bytes", "doc", "tags"};
  source.execute(
      "create table t as select n k, repeat('x', 500) padding, n, (n / 10.0)::numeric(9,2) price, (n / 7.0)::real "
      "share,"
      "date '2026-01-01' + n \"day\", timestamp '2026-01-01' + n * interval '1.5 s' seen, to_timestamp(n) instant,"
      "n % 2 = 0 flag, md5(n::text)::uuid token, int4send(n) bytes, jsonb_build_object('n', n) doc,"
      "array[n, 1] tags from generate_series(1, 6000) n; alter table t add primary key (k)");
  expect_success(run(fmt::format("copy --from-db '{}' --json", source.url())), {.inserts = 6000});
  Chance chance(number_from_environment("PROPERTY_SEED", 1));
  for (unsigned round = number_from_environment("PROPERTY_ROUNDS", 1); round > 0; --round) {
    for (const std::string& column : columns) {
      for (TestDatabase* side : {&source, &db}) {
        side->execute(fmt::format(R"(update t set "{0}" = (select "{0}" from t where k = {1}) where k = {2})", column,
                                  chance.below(7000), chance.below(6000)));
      }
    }
    for (TestDatabase* side : {&source, &db})
      side->execute(fmt::format("delete from t where k = {}", chance.below(6000)));
    expect_same_for_less("");
  }
}

TEST_P(SourceDigests, CountEqualRowsAndKeepToTheRowsThatAreWanted) {
  source.execute(
      "create table t as select n / 2 n, repeat('x', 500) padding from generate_series(1, 6000) n;"
      "create table heir() inherits (t); insert into heir values (7, repeat('x', 500))");
  expect_success(run(fmt::format("copy --from-db '{}' --json", source.url())), {.inserts = 6001});
  source.execute("insert into t select * from only t where n = 9; update t set padding = '' where n = 8");
  expect_same_for_less("--where n>=5");
  expect_rows("select n, count(*) from t where n < 10 group by n", {"5|2", "6|2", "7|2", "8|2", "9|4"});
}

}  // namespace
}  // namespace upsert::test
