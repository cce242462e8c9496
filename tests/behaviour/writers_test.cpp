// --writers: several connections that all finish before any commits.
#include "tests/behaviour/harness/commit_cutter.h"
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Writers : public LoadTest {
 protected:
  Writers() {
    db.execute("create table t(k int primary key, v int check (v >= 0)); insert into t select n, 0 from " +
               numbers_to(3000));
  }

  const std::string contents = "k,v\n" + for_numbers(101, 6000, "{0},1\n");
};
ON_POSTGRES(Writers);

TEST_P(Writers, ShareTheWorkAndGiveTheSameResult) {
  db.execute("alter table t add writer int, alter writer set default pg_backend_pid()");
  expect_run(loading(contents, "--writers 3 --mode sync"), {.inserts = 3000, .changed = 2900, .deletes = 100});
  expect_rows("select count(*), min(k), min(v), count(distinct writer) from t", {"5900|101|1|3"});
}

TEST_P(Writers, OneBadRowOrGuardStopsThemAll) {
  expect_refusal(contents + "7000,-1\n", "--writers 2", {.exit = 3, .lines = {5902}});
  expect_refusal(contents, "--writers 2 --max-changes 2899", {.exit = 4});
}

TEST_P(Writers, AFailureBetweenCommitsIsExitSixAndARerunCompletesTheLoad) {
  const CommitCutter network({.commit_arrives = false, .commits_before = 1});
  url = network.url(db.name());
  expect_failure(load(contents, "--writers 2"), {.exit = 6});
  EXPECT_EQ(load(contents, "--writers 2").exit, 0);
  expect_rows("select count(*) from t where v = 1", {"5900"});
}

TEST_P(Writers, AreRefusedWhereTheyCouldWaitOnEachOther) {
  const Refusal refused{.exit = 2, .mentions = {"--writers"}};
  for (const std::string shape :
       {"k int primary key, v int unique", "k int primary key, v int references t", "k int, v int"}) {
    db.execute("drop table t; create table t(" + shape + ")");
    expect_refusal("k,v\n1,1\n", "--key k --writers 2", refused);
  }
}

TEST_P(Writers, AreRefusedForAppendAndForAJobOfSeveralLoads) {
  expect_refusal("k,v\n0,0\n", "--mode append --writers 2", {.exit = 2, .mentions = {"--writers", "append"}});
  db.execute("create table u(like t including all)");
  folder.write("job.toml", "[[load]]\nfile = 'in.csv'\ntable = 't'\n[[load]]\nfile = 'in.csv'\ntable = 'u'\n");
  expect_refused_run("run job.toml --writers 2 --json", {.exit = 2, .mentions = {"--writers"}});
}

using SqliteWriters = Writers;
ON_SQLITE(SqliteWriters);

TEST_P(SqliteWriters, AreRefused) {
  expect_refusal("k,v\n0,0\n", "--writers 2", {.exit = 2, .mentions = {"--writers"}});
}

}  // namespace
}  // namespace upsert::test
