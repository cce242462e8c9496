// --once, --optional, and a job's defaults and choice of loads.
#include <filesystem>
#include <regex>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Once : public LoadTest {
 protected:
  Once() { db.execute("create table t(k int primary key, v text)"); }
  const std::string inbox = "load inbox --table t --once --log-table log --json";
};
ON_BOTH_ENGINES(Once);

TEST_P(Once, ANewNameWithAnOlderFilesBytesIsTheUsersToDecide) {
  expect_refused_run("load inbox --table t --once --json", {2, {}, {"--once needs --log-table"}});
  folder.write("inbox/1.csv", "k,v\n1,old\n");
  folder.write("inbox/2.csv", "k,v\n1,new\n");
  folder.write("inbox/3.csv", "k,v\n1,old\n");
  expect_refused_run(inbox, {4, {}, {"inbox/3.csv", "inbox/1.csv", "--resent skip", "--resent load"}});
  expect_mentions(expect_run(inbox + " --resent skip", {.inserts = 1, .duplicates = 1}),
                  {"3.csv", "equals inbox/1.csv"});
  expect_mentions(expect_run(inbox, {}), {"nothing to load", "3 files"});
  folder.write("inbox/4.csv", "k,v\n2,x\n");
  expect_refused_run(inbox + " --expect-rows 1", {3, {}, {"4 records"}});
  expect_run(inbox, {.inserts = 1});
  expect_table({"1|new", "2|x"});
  folder.write("inbox/5.csv", "k,v\n1,old\n");
  expect_refused_run(inbox, {4, {}, {"inbox/5.csv", "inbox/1.csv"}});
  expect_run(inbox + " --resent load", {.changed = 1});
  expect_rows("select files from log", {"inbox/1.csv inbox/2.csv inbox/3.csv", "inbox/4.csv", "inbox/5.csv"});
  expect_refused_run(inbox + " --resent load --mode sync", {2, {}, {"--resent", "sync"}});
}

TEST_P(Once, AKnownNameIsLoadedWheneverItsBytesChange) {
  for (const std::string value : {"a", "b", "a"}) {
    folder.write("inbox/today.csv", "k,v\n1," + value + "\n");
    EXPECT_EQ(run(inbox).report().counts().selects(), 1);
    expect_success(run(inbox), {});
    expect_table({"1|" + value});
  }
}

TEST_P(Once, AQuietNightIsPassedOverAndRemembered) {
  folder.write("inbox/1.csv", "k,v\n1,a\n");
  expect_run(inbox, {.inserts = 1});
  folder.write("inbox/2.csv", "k,v\n");
  folder.write("inbox/3.csv", "k,v\n1,a\n");
  const Outcome quiet = run(inbox + " --before 'delete from t'");
  expect_success(quiet, {});
  expect_mentions(quiet.report().wording("/notices"), {"2.csv", "no records", "3.csv", "equals inbox/1.csv"});
  folder.write("inbox/4.csv", "k,v\n1,b\n");
  folder.write("inbox/5.csv", "k,v\n");
  expect_run(inbox, {.changed = 1});
  expect_run(inbox, {});
  expect_rows("select count(*) from log", {"3"});
  folder.write("inbox/6.csv", "the export has failed\n");
  expect_refused_run(inbox, {3, {}, {"6.csv"}});
}

TEST_P(Once, ALateFileIsLoadedWithANotice) {
  folder.write("inbox/10.csv", "k\n10\n");
  expect_run(inbox, {.inserts = 1});
  folder.write("inbox/9.csv", "k\n9\n");
  expect_mentions(expect_run(inbox, {.inserts = 1}), {"inbox/9.csv", "sorts before 10.csv"});
  folder.write("inbox/9.csv", "k\n8\n");
  expect_mentions(expect_run(inbox, {.inserts = 1}), {"inbox/9.csv", "has changed", "sorts before 10.csv"});
}

TEST_P(Once, AFileThatEqualsTheLastIsNoResendIfAnotherLoadCameBetween) {
  folder.write("inbox/1.csv", "k,v\n1,a\n");
  expect_run(inbox, {.inserts = 1});
  expect_success(load("k\n1\n", "--mode delete --log-table log"), {.deletes = 1, .markers = 1});
  folder.write("inbox/2.csv", "k,v\n1,a\n");
  expect_refused_run(inbox, {4, {}, {"inbox/2.csv", "--resent load"}});
  expect_run(inbox + " --resent load", {.inserts = 1});
}

TEST_P(Once, NamesAreKnownWithoutTheirFolderAndForOneMode) {
  folder.write("inbox/1.csv", "k,v\n1,a\n");
  folder.write("inbox/2.csv", "k,v\n1,b\n");
  expect_run(inbox, {.inserts = 1, .duplicates = 1});
  std::filesystem::rename(folder.path("inbox"), folder.path("moved"));
  const std::string line = "load --table t --once --log-table log --json ";
  expect_run(line + "moved", {});
  expect_run(line + folder.path("moved/1.csv"), {});
  expect_success(run(line + "moved/1.csv --mode delete"), {.deletes = 1, .markers = 1});
}

TEST_P(Once, OneNameInTwoFoldersMayBeTwoFiles) {
  const std::string line = "load --table t --once --log-table log --json ";
  folder.write("east/a.csv", "k\n1\n");
  folder.write("west/a.csv", "k\n2\n");
  expect_run(line + "east west", {.inserts = 2});
  expect_run(line + "east/a.csv west/a.csv", {});
  for (const char* name : {"v=x/b.csv", "v=y/b.csv"}) folder.write(name, "k\n1\n");
  for (const char* name : {"v=x", "v=y"}) expect_run(line + name, {.changed = 1});
  for (const char* day : {"mon", "tue"}) {
    folder.write(fmt::format("{}/c.csv", day), "k\n2\n");
    expect_run(fmt::format("{0}{1} --set v={1}", line, day), {.unchanged = 1});
  }
}

TEST_P(Once, AnOlderEntryStandsForAnyFolderAndMode) {
  folder.write("inbox/1.csv", "k,v\n1,a\n");
  folder.write("inbox/2.csv", "k,v\n1,b\n");
  expect_success(run(inbox), {.inserts = 1, .duplicates = 1});
  const std::string sources = db.rows("select sources from log").at(0);
  db.execute(
      fmt::format("update log set sources = '{}'", std::regex_replace(sources, std::regex(R"(,"name":[^}]*)"), "")));
  std::filesystem::rename(folder.path("inbox"), folder.path("moved"));
  expect_run("load moved --table t --once --log-table log --json --mode update", {});
}

TEST_P(Once, AnAppendRefusesAFileThatHasOnlyGrown) {
  db.execute("create table events(k int)");
  const std::string line = "load day.csv --table events --mode append --once --log-table log --json";
  const auto expect_appended = [&](std::string_view contents, std::int64_t inserts) {
    folder.write("day.csv", contents);
    expect_success(run(line), {.inserts = inserts});
  };
  expect_appended("k\n", 0);
  expect_appended("k\n1\n", 1);
  folder.write("day.csv", "k\n1\n2\n");
  expect_refused_run(line, {4, {}, {"day.csv", "grown"}});
  expect_appended("k\n2\n3\n", 2);
  expect_appended("k\n1\n", 0);
}

TEST_P(Once, ASyncIsPassedOverOnlyIfItRepeatsTheLatest) {
  const std::string sync = inbox + " --mode sync";
  folder.write("inbox/a.csv", "k\n1\n");
  folder.write("inbox/b.csv", "k\n2\n");
  expect_run(sync, {.inserts = 2});
  expect_run(sync, {});
  folder.write("inbox/b.csv", "k\n3\n");
  expect_run(sync, {.inserts = 1, .unchanged = 1, .deletes = 1});
  folder.write("inbox/b.csv", "k\n2\n");
  expect_run(sync, {.inserts = 1, .unchanged = 1, .deletes = 1});
  std::filesystem::remove(folder.path("inbox/b.csv"));
  expect_run(sync, {.unchanged = 1, .deletes = 1});
  folder.write("inbox/a.csv", "k\n4\n");
  expect_run(inbox, {.inserts = 1});
  expect_run(sync, {.unchanged = 1, .deletes = 1});
}

TEST_P(Once, KnowsTheFilesOfAPreviewThatWasApplied) {
  folder.write("inbox/a.csv", "k\n1\n");
  expect_success(run("diff inbox --table t --changes plan.jsonl --json"), {.inserts = 1});
  expect_success(run("apply plan.jsonl --log-table log --json"), {.inserts = 1});
  expect_run(inbox, {});
}

TEST_P(Once, EachScopeHasItsOwnFiles) {
  folder.write("inbox/a.csv", "k\n1\n");
  const std::string line = "load inbox --table made --create --key k --once --log-table log --json --scope day=";
  expect_run(line + "2026-05-01", {.inserts = 1});
  expect_run(line + "2026-05-02", {.inserts = 1});
  expect_run(line + "2026-05-01", {});
}

TEST_P(Once, TwoRunsAtOnceLoadAFileOnce) {
  db.execute("create table events(k int)");
  folder.write("inbox/a.csv", "k\n" + for_numbers(1, 2000, "{0}\n"));
  const std::string line = "load inbox --table events --mode append --once --log-table log --json";
  Process first = start(line);
  Process second = start(line);
  EXPECT_EQ(finish(first).report().counts().inserts + finish(second).report().counts().inserts, 2000);
  expect_rows("select count(*) from log", {"1"});
}

TEST_P(Once, AnOptionalLoadNeedsAllItsPathsOrNone) {
  db.execute("insert into t values (1, 'kept')");
  const std::string line = "load a.csv in/*.csv --table t --mode sync --optional --json";
  expect_mentions(expect_run(line, {}), {"no file matches"});
  expect_success(run(line + " --changes none.jsonl --report none.html"), {});
  expect_success(run("undo none.jsonl --json"), {});
  folder.write("a.csv", "k\n2\n");
  expect_refused_run(line, {5, {}, {"in/*.csv"}});
  expect_table({"1|kept"});
}

TEST_P(Once, AJobHasDefaultsAndRunsSomeOfItsLoads) {
  db.execute("create table u(k int primary key, v text); insert into t values (9, 'x'); insert into u values (9, 'x')");
  folder.write("a.csv", "k\n1\n");
  folder.write("job.toml", R"(
    [defaults]
    mode = "sync"
    file = "${SOURCE_FILE:-a.csv}"
    set = { v = "shared" }
    [[load]]
    table = "t"
    [[load]]
    name = "second"
    table = "u"
    mode = "upsert"
    set = { v = "${WORD}" })");
  expect_run("run job.toml --only t --var SOURCE_FILE= --json", {.inserts = 1, .deletes = 1});
  expect_run("run job.toml --only second --var WORD=own --json", {.inserts = 1});
  expect_rows("select * from t union all select * from u", {"1|shared", "1|own", "9|x"});
  expect_refused_run("run job.toml --only u --json", {2, {}, {"no load \"u\""}});
  expect_refused_run("run job.toml --only t --var SOURCE_FILE=b.csv --json", {5, {}, {"b.csv"}});
}

}  // namespace
}  // namespace upsert::test
