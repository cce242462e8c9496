// What a program reads: the one object that --json prints.
#include <array>
#include <map>
#include <set>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class JsonOutput : public LoadTest {
 protected:
  JsonOutput() {
    db.execute("create table t(k int, v text, w text); insert into t values (1, 'a', 'x'), (2, 'b', 'x')");
  }
};
ON_BOTH_ENGINES(JsonOutput);

TEST_P(JsonOutput, DescribesACommittedLoad) {
  const Outcome outcome = load("k,v,w\n1,a,x\n2,c,x\n3,d,x\n", "--key k");
  expect_success(outcome, {.inserts = 1, .changed = 1, .unchanged = 1});
  const Report report = outcome.report();
  EXPECT_EQ(report.at("/status"), "committed");
  EXPECT_EQ(report.number("/exit"), 0);
  EXPECT_THAT(report.at("/started"), testing::MatchesRegex("[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}Z"));
  EXPECT_GE(std::stod(report.at("/seconds")), 0);
  expect_mentions(report.at("/database"), {by_engine("test.db", db.name())});
  EXPECT_EQ(report.at("/loads/0/table"), "t");
  EXPECT_EQ(report.at("/loads/0/files"), R"(["in.csv"])");
  EXPECT_EQ(report.number("/loads/0/rows_before"), 2);
  EXPECT_EQ(report.number("/loads/0/rows_after"), 3);
  EXPECT_EQ(report.at("/notices"), "[]");
  EXPECT_EQ(report.at("/problems"), "[]");
  EXPECT_EQ(outcome.err, "");
}

TEST_P(JsonOutput, ListsWorkerProcessesWhoseCountsAddUp) {
  const Report report = load("k,v,w\n" + for_numbers(1, 900, "{0},a,x\n"), "--key k --workers 4").report();
  std::set<std::int64_t> pids;
  std::array<std::int64_t, 3> sums{};
  for (const Json& worker : report.elements("/loads/0/workers")) {
    pids.insert(worker.number("/pid"));
    sums = {sums[0] + worker.number("/selects"), sums[1] + worker.number("/inserts"),
            sums[2] + worker.number("/updates")};
  }
  EXPECT_EQ(pids.size(), 4);
  EXPECT_EQ(sums, (std::array<std::int64_t, 3>{900, 898, 2}));
}

TEST_P(JsonOutput, APreviewHoldsTheChanges) {
  const Report report = load("k,v,w\n2,new,x\n3,added,x\n", "--key k --mode sync --dry-run").report();
  EXPECT_EQ(report.at("/status"), "dry-run");
  EXPECT_EQ(report.at("/loads/0/changed_columns"), R"({"v":1})");
  std::map<std::string, Json> by_op;
  for (const Json& change : report.elements("/loads/0/preview")) by_op.emplace(change.at("/op"), change);
  ASSERT_EQ(by_op.size(), 3);
  EXPECT_EQ(by_op.at("update").wording("/key"), "2\n");
  EXPECT_EQ(by_op.at("update").at("/before/v"), "b");
  EXPECT_EQ(by_op.at("update").at("/after/v"), "new");
  EXPECT_EQ(by_op.at("insert").at("/after/v"), "added");
  EXPECT_EQ(by_op.at("delete").at("/before/v"), "a");
  EXPECT_EQ(run("diff in.csv --table t --key k --json").report().at("/status"), "diff");
}

TEST_P(JsonOutput, AProblemComesInParts) {
  const Json problem = load("k,v,w\n1,a,x\n\"2,500\",b,x\n", "--key k").report().elements("/problems").at(0);
  EXPECT_EQ(problem.at("/file"), "in.csv");
  EXPECT_EQ(problem.number("/line"), 3);
  EXPECT_EQ(problem.at("/column"), "k");
  expect_mentions(problem.at("/message"), {"2,500"});
  expect_mentions(problem.at("/hint"), {"--decimal-comma"});
}

TEST_P(JsonOutput, IsPrintedEvenForABadFlag) {
  expect_failure(load("k\n", "--frobnicate"), {.exit = 2, .mentions = {"--frobnicate"}});
}

TEST_P(JsonOutput, RowTotalsAreNullWhereOnlyTheFilesKeysWereLookedUp) {
  db.execute("insert into t select n + 2, 'v', 'w' from " + numbers_to(200'000) +
             "; create unique index i on t(k); analyze");
  const Outcome outcome = load("k,v,w\n1,z,x\n2,b,x\n0,n,x\n", "--key k");
  expect_success(outcome, {.inserts = 1, .changed = 1, .unchanged = 1});
  EXPECT_EQ(outcome.report().at("/loads/0/rows_before"), "null");
  EXPECT_EQ(outcome.report().at("/loads/0/rows_after"), "null");
  expect_rows("select * from t where k < 3", {"0|n|x", "1|z|x", "2|b|x"});
}

}  // namespace
}  // namespace upsert::test
