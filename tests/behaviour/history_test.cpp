// Keeping every version of a row.
#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class History : public LoadTest {
 protected:
  void make_table(const std::string& more = "") {
    db.execute(fmt::format(
        "create table t(sk {} primary key, id int, tier text, note text default 'new', since date, until date); {}",
        by_engine("integer", "serial"), more));
  }

  static std::string on(int day, const std::string& flags = "") {
    return fmt::format("--key id --history since,until --as-of 2026-01-{:02} {}", day, flags);
  }

  void expect_versions(Rows rows, Where where = Where::current()) {
    expect_rows("select id, tier, substr(cast(since as text), 9), substr(cast(until as text), 9) from t",
                std::move(rows), where);
  }
};
ON_BOTH_ENGINES(History);

TEST_P(History, AChangeClosesAndCopiesButTakesANewId) {
  make_table("create unique index i on t(id) where until is null");
  expect_load("id,tier\n1,a\n", "--history since,until --as-of 2026-01-01", {.inserts = 1});
  db.execute("update t set note = 'kept'");
  expect_load("id,tier\n1,b\n2,b\n", on(2), {.inserts = 1, .changed = 1});
  expect_rows("select id, tier, note from t", {"1|a|kept", "1|b|kept", "2|b|new"});
  expect_load("id,tier\n1,c\n", on(2), {.changed = 1});
  expect_versions({"1|a|01|02", "1|c|02|~", "2|b|02|~"});
}

TEST_P(History, NothingHappensBeforeAKeysLatestTime) {
  make_table();
  expect_load("id,tier\n1,a\n2,a\n", on(5), {.inserts = 2});
  expect_load("id\n2\n", on(9, "--mode delete"), {.deletes = 1, .markers = 1});
  expect_refusal("id,tier\n1,b\n", on(4), {4, {2}, {"2026-01-05", "--as-of"}});
  expect_refusal("id,tier\n3,b\n", on(4, "--mode sync"), {4, {}, {"id 1"}});
  expect_refusal("id,tier\n2,a\n", on(8), {4, {2}, {"2026-01-09"}});
  expect_load("id,tier\n1,a\n3,a\n", on(4), {.inserts = 1, .unchanged = 1});
  expect_load("id,tier\n2,a\n", on(9), {.inserts = 1});
  expect_refusal("id,tier\n2,b\n", on(8), {4, {2}, {"2026-01-09"}});  // Once, although both of its versions are later.
}

TEST_P(History, AnEndMarkAndABooleanAreKeptInStep) {
  db.execute(
      "create table t(id int, tier text, since date, until date not null, live boolean, primary key (id, since)); "
      "create unique index i on t(id) where until = '9999-12-31'");
  const std::string flags = "--history since,until --current live --history-end 9999-12-31 --as-of ";
  expect_refusal("id,tier\n1,a\n", "--history since,until", {2, {}, {"--history-end"}});
  expect_load("id,tier\n1,a\n", flags + "2026-01-01", {.inserts = 1});
  expect_load("id,tier\n1,b\n", flags + "2026-01-02 --mode sync", {.changed = 1});
  expect_success(load("id,tier\n1,c\n", flags + "2026-01-03 --changes c.jsonl"), {.changed = 1});
  EXPECT_EQ(run("undo c.jsonl").exit, 0);
  expect_rows("select tier, until, cast(live as int) from t", {"a|2026-01-02|0", "b|9999-12-31|1"});
}

TEST_P(History, ByDefaultEachRunHasItsOwnTime) {
  for (const std::string tier : {"a", "b", "c"}) {
    EXPECT_EQ(load("id,tier\n1," + tier + "\n", "--create --key id --history since,until --current live").exit, 0);
  }
  expect_rows("select a.tier, b.tier from t a join t b on a.until = b.since", {"a|b", "b|c"});
}

TEST_P(History, AVersionEndsWhereTheNextStartsThoughOneColumnIsCoarser) {
  for (const std::string since : {"timestamp", "date"}) {
    db.execute(
        fmt::format("drop table if exists t; create table t(id int, tier text, since {}, until timestamp);"
                    "insert into t values (1, 'a', '{}', null)",
                    since, since == "date" ? "2020-01-01" : "2020-01-01 10:00:00.123"));
    expect_success(load("id,tier\n1,b\n", "--key id --history since,until"), {.changed = 1});
    const bool differ_in_type = since == "date" && !db.is_postgres();
    const std::string same = differ_in_type ? "datetime(a.until) = datetime(b.since)" : "a.until = b.since";
    expect_rows("select a.tier, b.tier from t a join t b on " + same, {"a|b"});
  }
}

TEST_P(History, ATableThatCannotHoldVersionsIsNamed) {
  make_table("create unique index i on t(id)");
  expect_refusal("id,tier\n1,a\n", on(1), {2, {}, {"two versions", "until IS NULL"}});
}

TEST_P(History, APartialIndexFindsTheCurrentVersionsOfALargeTable) {
  make_table(
      "create unique index i on t(id) where until is null; insert into t (id, tier, since) select n, 'a', '2026-01-01' "
      "from " +
      numbers_to(60'000));
  db.execute("update t set until = '2026-01-09' where id = 8; analyze");
  expect_refusal("id,tier\n8,b\n", on(5), {4, {2}, {"2026-01-09"}});
  const Outcome outcome = load("id,tier\n7,b\n", on(5));
  expect_success(outcome, {.changed = 1});
  EXPECT_EQ(outcome.report().at("/loads/0/rows_before"), "null");
}

TEST_P(History, VersionsNeverOverlapWhateverIsLoadedAppliedOrUndone) {
  make_table();
  std::mt19937 chance(20);
  int commits = 0;
  for (int step = 0; step < 90; ++step) {
    std::string records = "id,tier\n";
    for (int id = 1; id <= 4; ++id) records += chance() % 3 == 0 ? "" : fmt::format("{},{}\n", id, chance() % 2);
    const std::string flags =
        fmt::format("--mode sync --changes {}.jsonl {}", step, chance() % 4 == 0 ? "--dry-run" : "");
    const std::string earlier = fmt::format("{}.jsonl", std::max(0, step - 1 - static_cast<int>(chance() % 5)));
    const Outcome outcome =
        chance() % 3 > 0 || !std::filesystem::exists(folder.path(earlier))
            ? load(records, on(1 + step / 4 + static_cast<int>(chance() % 3), flags))
            : run(fmt::format("{} {} --skip-conflicts", chance() % 2 == 0 ? "undo" : "apply", earlier));
    ASSERT_TRUE(outcome.exit == 0 || outcome.exit == 4) << outcome;
    commits += outcome.exit == 0 ? 1 : 0;
    ASSERT_EQ(db.rows("select a.* from t a join t b on a.id = b.id and a.sk <> b.sk "
                      "where (a.until is null or b.since < a.until) and (b.until is null or a.since < b.until)"),
              Rows())
        << "step " << step;
  }
  EXPECT_GT(commits, 40);
}

TEST_P(History, AnEndIsSpeltLikeTheNextStartWhateverTheFraction) {
  for (const std::string start : {"2020-01-01 10:00:00", "2020-01-01T10:00:00.000Z", "2020-01-01 10:00:00.123456"}) {
    for (const std::string time :
         {"", "--as-of '2020-01-02 10:00:00.5'", "--as-of '2020-01-02 10:00:00.67618'", "--as-of 2020-01-02"}) {
      SCOPED_TRACE(fmt::format("{} {}", start, time));
      db.execute(
          fmt::format("drop table if exists t; create table t(id int, tier text, since timestamp, until timestamp);"
                      "insert into t values (1, 'a', '{}', null)",
                      start));
      expect_success(load("id,tier\n1,b\n", "--key id --history since,until " + time), {.changed = 1});
      expect_rows("select a.tier, b.tier from t a join t b on a.until = b.since", {"a|b"});
    }
  }
}

TEST_P(History, ARunThatIsOvertakenTakesItsTimeOnceItHasTheLock) {
  db.execute("create table t(id int, tier text, since timestamp, until timestamp)");
  const std::string flags = "--key id --history since,until";
  launch.keep_input_open = true;
  launch.input = "id,tier\n";
  Process slow = start("load - --table t --json " + flags);
  slow.write(for_numbers(1, 200'000, "\n"));  // More than a pipe holds, so it has started.
  launch = {.environment = launch.environment, .folder = launch.folder};
  expect_success(load("id,tier\n1,quick\n", flags), {.inserts = 1});
  slow.write("1,slow\n");
  expect_success(finish(slow), {.changed = 1});
  expect_rows("select a.tier, b.tier from t a join t b on a.until = b.since", {"quick|slow"});
}

}  // namespace
}  // namespace upsert::test
