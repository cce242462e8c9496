// Locks, limits on time, and what a load leaves an application free to do meanwhile.
#include <chrono>
#include <csignal>
#include <thread>

#include "tests/behaviour/harness/commit_cutter.h"
#include "tests/behaviour/harness/load_test.h"
#include "tests/behaviour/harness/stall.h"
#include "tests/support/postgres_server.h"

namespace upsert::test {
namespace {

using Deadline = LoadTest;
ON_BOTH_ENGINES(Deadline);

TEST_P(Deadline, EndsARunThatStalls) {
  db.execute("create table t(k int primary key)");
  const Stall stall(db, "t", "k", 2);
  expect_failure(load("k\n1\n2\n", "--deadline 0.5"), {.exit = 5, .mentions = {"--deadline"}});
  expect_success(load("k\n1\n", "--deadline 600"), {.inserts = 1});
}

class Waiting : public LoadTest {
 protected:
  Waiting() {
    db.execute("create table t(k int primary key, v int); insert into t select n, 0 from " + numbers_to(20));
  }

  std::unique_ptr<Session> application = db.connect();
};
ON_POSTGRES(Waiting);

TEST_P(Waiting, TheStrongLockDoesNotDeadlockWithSelectForUpdate) {
  db.execute("alter table t drop constraint t_pkey");

  application->execute("begin; select from t where k = 1 for update");
  Process second = start(loading("k,v\n1,2\n", "--key k"));
  await_lock_wait(db, second);
  application->execute("update t set v = 3 where k = 1; commit");
  expect_success(finish(second), {.changed = 1});
}

TEST_P(Waiting, AKeyWithANullIsNotDoubled) {
  db.execute("create table n(a int, b int, v text, unique (a, b))");
  table = "n";
  application->execute("begin; insert into n values (1, null, 'theirs')");
  Process loader = start(loading("a,b,v\n1,,ours\n", "--key a,b"));
  await_lock_wait(db, loader);
  application->execute("commit");
  expect_success(finish(loader), {.changed = 1});
  expect_rows("select * from n", {"1|~|ours"});
}

TEST_P(Waiting, TheApplicationGetsFreeIdsMeanwhile) {
  db.execute("create table s(id serial primary key, v int)");
  table = "s";
  Stall stall(db, "s", "v", 2);
  Process loader = start(loading("id,v\n1,1\n40,2\n"));
  stall.await(loader);
  EXPECT_EQ(application->value("insert into s(v) values (7) returning id"), "41");
  stall.lift();
  expect_success(finish(loader), {.inserts = 2});
}

TEST_P(Waiting, AddingAColumnLetsReadersPassWhileItWaits) {
  application->execute("begin; select from t");
  Process loader = start(loading("k,extra\n1,x\n", "--add-columns"));
  await_lock_wait(db, loader);
  EXPECT_EQ(db.value("set lock_timeout = '20s'; select count(*) from t"), "20");
  application->execute("commit");
  expect_success(finish(loader), {.changed = 1});
}

TEST_P(Waiting, WaitBoundsAllRowLocksTogether) {
  std::vector<std::unique_ptr<Session>> holders;
  for (int k = 1; k <= 20; ++k)
    holders.emplace_back(db.connect())->execute(fmt::format("begin; select from t where k = {} for update", k));
  Process loader = start(loading("k,v\n" + for_numbers(1, 20, "{0},1\n"), "--wait 1"));
  await_lock_wait(db, loader);
  for (std::size_t i = 0; i < holders.size() && loader.running(); ++i) {  // Each wait on its own is short enough.
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    holders[i]->execute("commit");
  }
  expect_failure(finish(loader), {.exit = 5, .mentions = {"--wait"}});
}

TEST_P(Waiting, AReaderLocksBeforeItsSnapshot) {
  for (const std::string line : {"export --table t --to out.csv --json", "diff in.csv --table t --json"}) {
    folder.write("in.csv", "k,v\n1,0\n");
    application->execute("begin; truncate t; insert into t values (1, 0)");
    Process reader = start(line);
    await_lock_wait(db, reader);
    application->execute("commit");
    const Outcome outcome = finish(reader);
    EXPECT_EQ(outcome.report().number(line.starts_with("diff") ? "/loads/0/unchanged" : "/export/rows"), 1) << outcome;
  }
}

class Connections : public LoadTest {
 protected:
  Connections() { db.execute("create table t(k int primary key); create table seen(v text)"); }
};
ON_POSTGRES(Connections);

TEST_P(Connections, TheCommitIsDurableWhateverTheServersDefault) {
  // A flush of the log is what tells: with it off, the commit returns before that.
  db.execute(fmt::format("alter database {} set synchronous_commit = off", db.name()));
  add_trigger("after insert", "insert into seen values (pg_current_wal_insert_lsn()::text)");
  for (int k = 0; k < 5; ++k) {
    expect_success(load(fmt::format("k\n{}\n", k)), {.inserts = 1});
    EXPECT_EQ(db.value("select bool_and(v::pg_lsn < pg_current_wal_flush_lsn())::int from seen"), "1");
  }
}

TEST_P(Connections, ASignalEndsACommitThatStalls) {
  const CommitCutter network({.stays_silent = true});
  url = network.url(db.name());
  Process loader = start(loading("k\n1\n"));
  wait_until("the commit", [&] { return network.has_cut(); });
  loader.signal(SIGTERM);
  expect_failure(finish(loader), {.exit = 6, .mentions = {"SIGTERM"}});
}

TEST_P(Connections, AFullServerIsWorthARetryAndEveryHostIsNamed) {
  const std::string role = db.name() + "_limited";
  db.execute("create role " + role + " login connection limit 0");
  url = fmt::format("host={},{} dbname={} user={}", folder.path("nowhere"), PostgresServer::shared().socket_folder(),
                    db.name(), role);
  expect_failure(load("k\n1\n"), {.exit = 5, .mentions = {"nowhere", "too many connections"}});
  db.execute("drop role " + role);
  expect_failure(load("k\n1\n"), {.exit = 2, .mentions = {"does not exist"}});
}

TEST_P(Connections, AServiceFileIsHonoured) {
  launch.environment["PGSERVICEFILE"] =
      folder.write("services", fmt::format("[shop]\nhost={}\ndbname={}\nuser=postgres\nconnect_timeout=never\n",
                                           PostgresServer::shared().socket_folder(), db.name()));
  url = "service=shop";
  expect_failure(load("k\n1\n"), {.exit = 2, .mentions = {"connect_timeout"}});
  url = db.url();
  launch.environment["PGCONNECT_TIMEOUT"] = "never";
  expect_failure(load("k\n1\n"), {.exit = 2, .mentions = {"connect_timeout"}});
}

}  // namespace
}  // namespace upsert::test
