// A service with a state folder, across restarts and kills.
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <map>
#include <random>
#include <thread>

#include "tests/behaviour/harness/stall.h"
#include "tests/service/service_test.h"

namespace upsert::test {
namespace {

constexpr std::string_view kAppend = "[[load]]\ntable = 't'\nmode = 'append'\n";

class State : public ServiceTest {
 protected:
  void start_service(std::string_view job = kAppend) { serve("--state state --quiet", job); }

  /// With `all_processes`, as a container is killed. Otherwise the run in progress lives on for a moment.
  void kill_and_restart(bool all_processes, std::string_view job = kAppend) {
    const std::unique_ptr<Process> old = std::move(service);
    old->signal(SIGKILL);
    if (all_processes) {
      for (const pid_t pid : old->descendants()) ::kill(pid, SIGKILL);
    }
    old->wait();
    start_service(job);
    wait_until("the end of the old runs", [&] { return old->descendants().empty(); });
  }

  std::vector<Json> runs() const { return get("/runs").report().elements(""); }
};
ON_BOTH_ENGINES(State);

TEST_P(State, KeepsPreviewsCommitsAndDiscards) {
  start_service();
  const std::string discarded = preview("k,v\n4,d\n");
  expect_answer(post("/runs/" + discarded + "/discard"), 200);
  const std::string spent = preview("k,v\n5,e\n");
  const std::string committed = apply(spent).report().at("/id");
  const std::string waiting = preview("k,v\n3,c\n");
  const std::string before = get("/runs").body + get("/runs/" + committed + "/report").body;

  kill_and_restart(true);
  EXPECT_EQ(get("/runs").body + get("/runs/" + committed + "/report").body, before);
  expect_answer(get("/runs/" + committed + "/changes"), 200, {R"("v":"e")"});
  expect_answer(apply(discarded), 409, {"discarded"});
  expect_answer(apply(spent), 409, {"has been committed"});
  expect_answer(apply(waiting), 200);
  expect_answer(post("/runs/" + committed + "/undo"), 200);
  expect_table({"1|a", "2|b", "3|c"});

  const std::string of_old_job = preview("k,v\n6,f\n");
  kill_and_restart(true, "[[load]]\nname = 't'\ntable = 'other'\nmode = 'append'\n");
  expect_answer(apply(of_old_job), 409, {"another job"});
}

TEST_P(State, KnowsThatARunCutBeforeItsCommitChangedNothing) {
  start_service();
  const std::string id = preview("k,v\n3,c\n99,stalls\n");
  Stall stall(db, "t", "k", 99);
  const Client client = begin_post("/runs/" + id + "/apply");
  stall.await(*service);
  expect_answer(get("/runs/" + id), 200, {R"("busy":true)"});
  kill_and_restart(true);
  EXPECT_EQ(runs().front().at("/status"), "failed");
  EXPECT_EQ(runs().front().at("/applies"), id);
  stall.lift();
  expect_answer(apply(id), 200);
  expect_table({"1|a", "2|b", "3|c", "99|stalls"});
}

TEST_P(State, TellsTheTruthAfterKillsAtRandomMoments) {
  constexpr int kRounds = 14;
  using Clock = std::chrono::steady_clock;
  std::mt19937 random(22);
  start_service();
  const std::string timed = preview("k,v\n0,timed\n");
  const Clock::time_point start = Clock::now();
  expect_answer(apply(timed), 200);
  const Clock::duration one_apply = Clock::now() - start;

  for (int k = 10; k < 10 + kRounds; ++k) {
    const std::string id = preview(fmt::format("k,v\n{0},a\n{0},b\n", k));
    const std::vector<Json> finished = runs();
    const Client client = begin_post("/runs/" + id + "/apply");
    std::this_thread::sleep_for(one_apply * std::uniform_real_distribution(0.2, 1.2)(random));
    kill_and_restart(k % 2 == 0);

    const std::vector<Json> now = runs();
    ASSERT_THAT(now.size() - finished.size(), testing::AnyOf(0U, 1U));
    EXPECT_TRUE(std::equal(finished.rbegin(), finished.rend(), now.rbegin(), [](const Json& one, const Json& other) {
      return one.at("/id") == other.at("/id") && one.at("/status") == other.at("/status");
    }));
    const std::string status = now.size() > finished.size() ? now.front().at("/status") : "failed";
    const std::string count = fmt::format("select count(*) from t where k = {}", k);
    if (status != "unknown") {
      EXPECT_EQ(db.value(count), status == "committed" ? "2" : "0") << status;
    }
    if (k % 2 != 0) {
      EXPECT_NE(status, "unknown") << "a run that outlives its service saves its outcome";
    }

    expect_answer(apply(id), status == "failed" ? 200 : 409);
    EXPECT_THAT(db.value(count), testing::AnyOf("2", status == "unknown" ? "0" : "2"));
  }
}

using StateOnAServer = State;
ON_POSTGRES(StateOnAServer);

TEST_P(StateOnAServer, AppliesAPreviewOnlyToItsOwnDatabaseAndTable) {
  db.execute("create schema other; create table other.t(k integer, v text)");
  start_service();
  const std::string id = preview("k,v\n3,c\n");
  launch.environment["PGOPTIONS"] = "-c search_path=other";
  kill_and_restart(true);
  expect_answer(apply(id), 409, {"other-database", "other.t"});
  launch.environment.erase("PGOPTIONS");
  kill_and_restart(true, "before = ['set local search_path = other']\n" + std::string(kAppend));
  expect_answer(apply(preview("k,v\n5,e\n")), 200);
  expect_rows("select * from other.t", {"5|e"});

  TestDatabase second(GetParam());
  second.execute("create table t(k integer, v text)");
  const std::string first_url = std::exchange(url, second.url());
  kill_and_restart(true);
  expect_answer(apply(id), 409, {"other-database"});
  commit("k,v\n4,d\n");

  url = first_url + (first_url.find('?') == std::string::npos ? "?" : "&") + "connect_timeout=9";
  kill_and_restart(true);
  expect_answer(apply(id), 200);
  expect_table({"1|a", "2|b", "3|c"});
}

using StateFolder = State;
ON_SQLITE(StateFolder);

TEST_P(StateFolder, IsRefusedUnlessItIsThisServicesOwn) {
  start_service();
  const auto expect_no_start = [&](const std::string& state, const std::string& mention) {
    const Outcome outcome = run("serve job.toml --listen 127.0.0.1:0 --state " + state);
    EXPECT_EQ(outcome.exit, 2) << outcome;
    expect_mentions(outcome.err, {mention});
  };
  expect_no_start("state", "in use");
  expect_no_start(".", "holds other files");
  folder.write("newer/version", "upsert-state 3\n");
  expect_no_start("newer", "not of a version up to 2");
  folder.write("damaged/version", "upsert-state 1\n");
  folder.write("damaged/1.json", "{");
  expect_no_start("damaged", "1.json");
}

TEST_P(StateFolder, ReadsVersionOneAndKeepsToItsLimits) {
  folder.write("state/version", "upsert-state 1\n");
  folder.write("state/orphan.changes", "");
  for (int run = 1; run <= 100; ++run) {
    folder.write(
        fmt::format("state/{}.json", run),
        fmt::format(R"({{"label":{{"id":"{0}","sequence":{0},"load":"t","table":"t","database":"","file":"f",)"
                    R"("is_dry_run":false,"applies":"","undoes":""}},"status":"Failed","exit":1,"files_of":"",)"
                    R"("list_sizes":[0,0,0],"appended_sha256":"","is_reversible":false,"is_discarded":false,)"
                    R"("json":"{{\"id\":\"{0}\"}}","html":{{"title":"","opening":"","loads":"","closing":""}}}})",
                    run));
  }
  serve("--state state --max-previews 16K", kAppend);
  EXPECT_EQ(runs().front().at("/id"), "100");
  const std::string large = "k,v\n3," + std::string(10'000, 'x') + "\n";
  const std::string displaced = preview(large);
  const std::string kept = preview(large);
  EXPECT_EQ(runs().back().at("/id"), "3");
  for (const std::string& name : Texts{"orphan.changes", "2.json", displaced + ".changes", displaced + ".listing"}) {
    EXPECT_FALSE(std::filesystem::exists(folder.path("state/" + name))) << name;
  }
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(folder.path("state/" + kept + ".changes")).permissions(),
            perms::owner_read | perms::owner_write);
}

TEST_P(StateFolder, DropsPreviewsBeforeCommits) {
  serve("--state state --max-previews 32K --workers 1", kAppend);
  const std::string committed = commit("k,v\n3,c\n");
  const std::string first = preview("k,v\n4,d\n");
  for (int i = 0; i < 100; ++i) preview("k,v\n4," + std::string(5000, 'x') + "\n");
  EXPECT_EQ(runs().size(), 100);
  expect_answer(get("/runs/" + first), 404);
  expect_answer(post("/runs/" + committed + "/undo"), 200);
}

using ReleasedState = State;
ON_SQLITE(ReleasedState);

// Release 0.2.0 wrote this folder. It stands for all of version 1, and must never be edited.
TEST_P(ReleasedState, OfVersionOneOpensWhole) {
  url = "shop.db";
  const std::unique_ptr<Session> shop = open_sqlite(folder.path(url));
  shop->execute(
      "create table t(k int primary key, v text); insert into t values (1, 'A'), (2, 'b'), (3, 'c'), (4, 'd')");
  for (const auto& entry : std::filesystem::directory_iterator(source_path("tests/service/data/state-version-1"))) {
    std::string bytes = read_file(entry.path());
    const std::string_view old_place = "/srv/shop/shop.db";
    if (const std::size_t at = bytes.find(old_place); at != std::string::npos) {
      bytes.replace(at, old_place.size(), std::filesystem::canonical(folder.path(url)).string());
    }
    folder.write("state/" + entry.path().filename().string(), bytes);
  }
  start_service(kOneLoad);
  const std::vector<Json> old = runs();
  ASSERT_EQ(old.size(), 5);
  const auto of = [&](std::size_t run, const std::string& rest) { return "/runs/" + old[run].at("/id") + rest; };
  expect_answer(get(of(3, "/changes?search=a")), 200, {R"("line":2,"values":{"k":"1","v":"A"},"before":{"v":"a"})"});
  expect_answer(get(of(3, "/rejects")), 200, {R"("line":4)", "bad"});
  expect_answer(get(of(3, "/report")), 200, {"monday.csv"});
  expect_answer(get(of(1, "/problems")), 200, {R"("total":2)"});
  expect_answer(post(of(4, "/apply")), 409, {"has been committed"});
  const Answer applied = post(of(0, "/apply"));
  expect_answer(get("/runs/" + applied.report().at("/id") + "/changes"), 200, {R"("v":"B")", R"("v":"e")"});
  expect_answer(post(of(2, "/undo")), 200);
  expect_answer(post(of(3, "/undo")), 200);
  EXPECT_THAT(shop->rows("select * from t"), testing::UnorderedElementsAre("1|a", "2|B", "5|e"));
}

}  // namespace
}  // namespace upsert::test
