// Loads, previews and applies over HTTP, and what the job's records mean for them.
#include <filesystem>

#include "tests/service/service_test.h"

namespace upsert::test {
namespace {

using ServedLoads = ServiceTest;
ON_BOTH_ENGINES(ServedLoads);

constexpr std::string_view kUpdate = "k,v\n1,a\n2,B\n3,c\n";

TEST_P(ServedLoads, CommitAndAreRemembered) {
  serve();
  const Answer answer = post("/loads/t?file=in.csv", kUpdate);
  expect_answer(answer, 200, {"application/json"});
  EXPECT_EQ(answer.report().counts(), (Counts{.inserts = 1, .changed = 1, .unchanged = 1}));
  EXPECT_EQ(answer.report().at("/status"), "committed");
  EXPECT_EQ(answer.report().at("/load"), "t");
  expect_table({"1|a", "2|B", "3|c"});
  EXPECT_EQ(get("/runs").body, "[" + answer.body + "]");
  EXPECT_EQ(get("/runs/" + answer.report().at("/id")).body, answer.body);
  EXPECT_EQ(get("/loads").body, R"([{"name":"t","table":"t","mode":"upsert","key":["k"]}])");
}

TEST_P(ServedLoads, TakeOnlyTheFormatFromTheName) {
  folder.write("décoy 1.jsonl", R"({"k": 9, "v": "from the disk"})");
  serve("", "[[load]]\nname = 'my load'\nfile = 'décoy 1.jsonl'\ntable = 't'\nkey = ['k']\n");
  const Answer answer = post("/loads/my%20load?file=" + folder.path() + "/d%C3%A9coy+1.jsonl", R"({"k": 3, "v": "c"})");
  EXPECT_EQ(answer.report().at("/loads/0/files/0"), "décoy 1.jsonl");
  expect_answer(post("/loads/my%20load?file=*.jsonl", R"({"k": 4, "v": "d"})"), 200);
  expect_answer(post("/loads/my%20load", "k,v\n5,e\n"), 200);
  expect_table({"1|a", "2|b", "3|c", "4|d", "5|e"});
}

TEST_P(ServedLoads, TurnExitsIntoStatuses) {
  serve("--wait 0.05", std::string(kOneLoad) + "max-changes = 1\n[[load]]\ntable = 'absent'\n");
  const Answer bad_row = post("/loads/t?file=in.csv", "k,v\n3,c\nx,d\n");
  expect_answer(bad_row, 422, {"in.csv"});
  EXPECT_EQ(bad_row.report().lines(), std::vector<std::int64_t>{3});
  expect_answer(post("/loads/t?file=in.csv", "k,v\n1,x\n2,y\n"), 409, {"--max-changes"});
  expect_answer(post("/loads/absent?file=in.csv", kUpdate), 500, {R"("exit":2)"});

  const auto other = db.connect();
  other->execute(by_engine("begin immediate", "begin; lock table t"));
  expect_answer(post("/loads/t?file=in.csv", kUpdate), 503, {"Retry-After: ", R"("exit":5)"});
  other->execute("rollback");
  expect_table({"1|a", "2|b"});
}

TEST_P(ServedLoads, ApplyAPreviewOnce) {
  serve();
  const std::string id = preview(kUpdate);
  expect_table({"1|a", "2|b"});
  EXPECT_EQ(spool.entries(), Texts{});
  const Answer applied = apply(id);
  expect_answer(applied, 200, {"committed"});
  EXPECT_EQ(applied.report().at("/applies"), id);
  expect_table({"1|a", "2|B", "3|c"});
  expect_answer(apply(id), 409, {"no preview"});
  expect_answer(apply(applied.report().at("/id")), 409, {"no preview"});
  expect_answer(apply("0123456789abcdef"), 404);
}

TEST_P(ServedLoads, RefuseAPreviewWhoseRowsHaveChanged) {
  serve();
  const std::string id = preview(kUpdate);
  db.execute("update t set v = 'edited' where k = 2");
  expect_answer(apply(id), 409, {"edited", R"("exit":4)"});
  expect_table({"1|a", "2|edited"});
  db.execute("update t set v = 'b' where k = 2");
  expect_answer(apply(id), 200);
}

TEST_P(ServedLoads, ApplyAnAppendOnceThoughAskedTwiceAtOnce) {
  serve("", "[[load]]\ntable = 't'\nmode = 'append'\n");
  const std::string target = "/runs/" + preview("k,v\n3,c\n") + "/apply";
  const Client one = begin_post(target);
  const Client other = begin_post(target);
  EXPECT_THAT((std::vector{one.receive().status, other.receive().status}), testing::UnorderedElementsAre(200, 409));
  expect_table({"1|a", "2|b", "3|c"});
}

TEST_P(ServedLoads, LeaveChangesAndALogRowOnlyWhenTheyCommit) {
  std::filesystem::create_directory(folder.path("changes"));
  serve("", "changes = 'changes'\nlog-table = 'log'\n" + std::string(kOneLoad));
  const std::string id = preview(kUpdate);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path("changes")));
  const std::string first = apply(id).report().at("/changes");
  const std::string second = post("/loads/t?file=more.csv", "k,v\n4,d\n").report().at("/changes");
  expect_rows("select files, inserts, length(sha256) from log", {"in.csv|1|64", "more.csv|1|64"});

  for (const std::string& changes : {second, first}) EXPECT_EQ(run("undo " + changes).exit, 0);
  expect_table({"1|a", "2|b"});
}

TEST_P(ServedLoads, RecordTheRowsThatAnAppliedSyncDeletesWhole) {
  serve("--changes changes/", std::string(kOneLoad) + "mode = 'sync'\n");
  const std::string changes = apply(preview("k\n1\n")).report().at("/changes");
  expect_table({"1|a"});
  EXPECT_EQ(run("undo " + changes).exit, 0);
  expect_table({"1|a", "2|b"});
}

TEST_P(ServedLoads, AppendALoggedFileOnce) {
  serve("--log-table log", "[[load]]\ntable = 't'\nmode = 'append'\n");
  expect_answer(apply(preview("k,v\n3,c\n")), 200);
  expect_answer(post("/loads/t?file=again.csv", "k,v\n3,c\n"), 200, {"passed over"});
  const std::string overtaken = preview("k,v\n4,d\n");
  EXPECT_EQ(load("k,v\n4,d\n", "--mode append --log-table log").exit, 0);
  expect_answer(apply(overtaken), 409, {"log table"});
  expect_table({"1|a", "2|b", "3|c", "4|d"});
}

TEST_P(ServedLoads, KeepEachRunsRejects) {
  serve("", std::string(kOneLoad) + "rejects = 'bad.jsonl'\nmax-rejects = 1\n");
  const Report report = post("/loads/t?file=in.csv", "k,v\n3,c\nthree,d\n").report();
  const std::string rejects = "bad." + report.at("/id") + ".jsonl";
  expect_mentions(report.wording("/notices"), {rejects});
  expect_answer(post("/loads/t?file=in.csv", "k,v\n4,d\n"), 200);
  EXPECT_EQ(folder.entries(), (Texts{rejects, "job.toml"}));
  expect_mentions(folder.read(rejects), {"three"});
}

using ServiceMemory = ServiceTest;
ON_SQLITE(ServiceMemory);

TEST_P(ServiceMemory, HoldsTwentyPreviewsAndAHundredReports) {
  serve();
  Texts ids;
  while (ids.size() < 101) ids.push_back(preview(kUpdate));
  const std::vector<Json> runs = get("/runs").report().elements("");
  ASSERT_EQ(runs.size(), 100);
  EXPECT_EQ(runs.front().at("/id"), ids[100]);
  expect_answer(apply(ids[0]), 404);
  expect_answer(apply(ids[80]), 409);
  expect_answer(apply(ids[81]), 200);
}

TEST_P(ServiceMemory, HoldsPreviewsUpToASize) {
  serve("--max-previews 16K");
  const auto of_size = [&](std::size_t bytes) { return preview("k,v\n3," + std::string(bytes, 'x') + "\n"); };
  const std::string displaced = of_size(10'000);
  const std::string kept = of_size(10'000);
  expect_answer(apply(of_size(20'000)), 409, {"--max-previews"});
  expect_answer(apply(displaced), 409);
  expect_answer(apply(kept), 200);
}

TEST_P(ServiceMemory, GivesMetricsThatPrometheusAccepts) {
  serve("", std::string(kOneLoad) + "[[load]]\nname = 'a \"b\" \\'\ntable = 't'\n");
  preview(kUpdate);
  post("/loads/t?file=in.csv", kUpdate);
  post("/loads/t?file=in.csv", "k,v\nx,y\n");
  const std::string metrics = get("/metrics").body;
  EXPECT_EQ(run_program({PROMTOOL, "check", "metrics"}, {.input = metrics}), "");
  expect_mentions(
      metrics,
      {R"(upsert_runs_total{load="t",status="committed"} 1)", R"(upsert_runs_total{load="t",status="dry-run"} 1)",
       R"(upsert_runs_total{load="t",status="failed"} 1)", R"(upsert_rows_total{load="t",outcome="inserts"} 1)",
       R"(upsert_run_duration_seconds_count{load="t"} 3)",
       R"(upsert_last_success_timestamp_seconds{load="a \"b\" \\"} 0)"});
  EXPECT_THAT(metrics, testing::ContainsRegex(R"(success_timestamp_seconds\{load="t"\} [0-9]{10})"));
}

}  // namespace
}  // namespace upsert::test
