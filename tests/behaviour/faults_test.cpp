// The worst night: the table is wholly old or wholly new, and the exit status tells which.
#include <csignal>
#include <filesystem>

#include "tests/behaviour/harness/commit_cutter.h"
#include "tests/behaviour/harness/load_test.h"
#include "tests/behaviour/harness/stall.h"

namespace upsert::test {
namespace {

class Faults : public LoadTest {
 protected:
  Faults() {
    db.execute("create table t(k int, v text); insert into t select n, 'old' from " + numbers_to(1000));
    before = db.snapshot();
  }

  /// Calls `fault` when the load has updated every row and is amid its inserts. Nothing may come of that load.
  Outcome suffer(const std::function<void(Process&)>& fault) {
    Stall stall(db, "t", "k", 1500);
    Process loader = start(line);
    stall.await(loader);
    fault(loader);
    Outcome outcome = finish(loader);
    // The server has to notice by itself that its client is gone, or the lock would outlive the load.
    if (db.is_postgres()) db.execute("begin; set local lock_timeout = '60s'; lock t; commit");
    stall.lift();
    expect_nothing_changed();
    return outcome;
  }

  void expect_nothing_changed() {
    EXPECT_EQ(db.snapshot(), before);
    url = db.url();
    expect_success(run(line), kWholeLoad);
  }

  static constexpr Counts kWholeLoad{.inserts = 1000, .changed = 1000};
  const std::string line = loading("k,v\n" + for_numbers(1, 2000, "{0},new\n"), "--key k --workers 2 --batch-size 100");
  Rows before;
};
ON_BOTH_ENGINES(Faults);

TEST_P(Faults, SigintRollsBack) {
  expect_failure(suffer([](Process& loader) { loader.signal(SIGINT); }), {.exit = 130});
}

TEST_P(Faults, SigtermRollsBack) {
  expect_failure(suffer([](Process& loader) { loader.signal(SIGTERM); }), {.exit = 143});
}

TEST_P(Faults, CtrlCReachesTheWorkersTooAndIsStillAnInterruption) {
  expect_failure(suffer([](Process& loader) { ::kill(-loader.pid(), SIGINT); }), {.exit = 130});
}

TEST_P(Faults, AKilledCoordinatorTakesItsWorkersAlong) {
  EXPECT_EQ(suffer([](Process& loader) { loader.signal(SIGKILL); }).exit, -SIGKILL);
}

TEST_P(Faults, AKilledWorkerIsNamedWithItsSignal) {
  pid_t worker = 0;
  const Outcome outcome = suffer([&](Process& loader) { ::kill(worker = loader.descendants().front(), SIGKILL); });
  expect_failure(outcome, {.exit = 1, .mentions = {std::to_string(worker), "KILL"}});
}

TEST_P(Faults, SoIsOneThatHoldsNoConnection) {
  expect_failure(suffer([](Process& loader) { ::kill(loader.descendants().back(), SIGKILL); }),
                 {.exit = 1, .mentions = {"worker"}});
}

TEST_P(Faults, ASignalEndsTheWaitForALock) {
  const auto holder = db.connect();
  holder->execute(by_engine("begin immediate", "begin; lock t"));
  Process loader = start(line + " --wait 600");
  wait_until("the workers' start", [&] { return loader.descendants().size() == 2 || !loader.running(); });
  loader.signal(SIGTERM);
  expect_failure(finish(loader), {.exit = 143});
}

TEST_P(Faults, ASignalEndsTheWaitForInput) {
  launch.keep_input_open = true;
  Process loader = start("load - --table t --key k --json");
  loader.write("k,v\n" + for_numbers(1, 50'000, "{0},new\n"));
  loader.signal(SIGINT);
  wait_until("the end of the load", [&] { return !loader.running(); });
  expect_failure(finish(loader), {.exit = 130});
  EXPECT_EQ(db.snapshot(), before);
}

TEST_P(Faults, AFullSpoolIsNamed) {
  file = "large.csv";
  launch.file_size_limit = 1 << 20;
  const Outcome outcome =
      load("k,v\n" + for_numbers(1, 40'000, "{0}," + std::string(1000, 'x') + "\n"), "--key k --memory 64M");
  expect_failure(outcome, {.exit = 1, .mentions = {"TMPDIR"}});
  launch.file_size_limit.reset();
  expect_nothing_changed();
}

TEST_P(Faults, AFullDatabaseDiskIsNoBadRow) {
  if (db.is_postgres()) {
    add_trigger("before insert", "if new.k = 1500 then copy (select 1) to '/dev/full'; end if");
  } else {
    db.execute("create table ballast(b); insert into ballast values (zeroblob(8000000))");
    launch.file_size_limit = std::filesystem::file_size(db.url());
  }
  expect_failure(run(line + " --rejects bad.jsonl --max-rejects 100%"),
                 {.exit = 1, .mentions = {by_engine("disk", "No space")}});
  expect_rows("select v, count(*) from t group by v", {"old|1000"});
}

using PostgresFaults = Faults;
ON_POSTGRES(PostgresFaults);

TEST_P(PostgresFaults, ATerminatedBackendIsNamed) {
  const Outcome outcome =
      suffer([&](Process&) { db.execute("select pg_terminate_backend(pid) from pg_locks where not granted"); });
  EXPECT_THAT(outcome.exit, testing::AnyOf(1, 5)) << outcome;
  expect_mentions(outcome.report().wording("/problems"), {"connection"});
}

TEST_P(PostgresFaults, ACommitWhoseAnswerIsLostIsAskedAfter) {
  const CommitCutter network({.commit_arrives = true});
  url = network.url(db.name());
  expect_success(run(line), kWholeLoad);
  EXPECT_TRUE(network.has_cut());
  expect_rows("select v, count(*) from t group by v", {"new|2000"});
}

TEST_P(PostgresFaults, ACommitThatNeverArrivedIsAFailure) {
  const CommitCutter network({.commit_arrives = false});
  url = network.url(db.name());
  const Outcome outcome = run(line);
  EXPECT_THAT(outcome.exit, testing::AnyOf(1, 5)) << outcome;
  EXPECT_TRUE(network.has_cut());
  expect_nothing_changed();
}

TEST_P(PostgresFaults, OnlyWhenTheServerCannotBeAskedIsTheOutcomeUnknown) {
  const CommitCutter network({.commit_arrives = true, .stays_down = true});
  url = network.url(db.name());
  expect_failure(run(line + " --wait 0.2"), {.exit = 6});
  expect_rows("select v, count(*) from t group by v", {"new|2000"});
}

}  // namespace
}  // namespace upsert::test
