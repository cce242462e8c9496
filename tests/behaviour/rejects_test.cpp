// Bad rows: found by upsert or by the database, traced to their lines, and set aside on request.
#include <sstream>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Rejects : public LoadTest {
 protected:
  Rejects() {
    db.execute(R"(create table owners(id int primary key); insert into owners values (1);
                  create table t(k int primary key, v int not null check (v < 100), tag text unique, owner int references owners);
                  insert into t values (1, 1, 'taken', 1), (2, 2, null, 1))");
  }

  std::vector<Json> rejected() const {
    std::vector<Json> records;
    std::istringstream lines(folder.read("bad.jsonl"));
    for (std::string line; std::getline(lines, line);) records.emplace_back(line);
    return records;
  }

  Texts rejected_lines() const {
    Texts lines;
    for (const Json& record : rejected()) lines.push_back(record.at("/line"));
    return lines;
  }
};
ON_BOTH_ENGINES(Rejects);

constexpr std::string_view kEveryKindOfBadRow =
    "k,v,tag,owner\n"
    "3,3,,1\n"
    "4,100,,1\n"
    "5,,,1\n"
    "6,6,taken,1\n"
    "7,7,,404\n"
    "2,200,,1\n"
    "8,eight,,1\n"
    "9\n"
    "1,11,taken,1\n";

TEST_P(Rejects, OneRunNamesEveryBadRowInFileOrder) {
  expect_refusal(kEveryKindOfBadRow, "", {.exit = 3, .lines = {3, 4, 5, 6, 7, 8, 9}});
}

TEST_P(Rejects, AreSetAsideWhileTheRestCommits) {
  const Counts counts{.inserts = 1, .changed = 1, .rejects = 7};
  expect_success(load(kEveryKindOfBadRow, "--rejects dry.jsonl --max-rejects 7 --dry-run"), counts);
  expect_success(load(kEveryKindOfBadRow, "--rejects bad.jsonl --max-rejects 7 --workers 3"), counts);
  expect_table({"1|11|taken|1", "2|2|~|1", "3|3|~|1"});
  ASSERT_EQ(rejected_lines(), (Texts{"3", "4", "5", "6", "7", "8", "9"}));
  expect_mentions(rejected()[5].at("/message"), {"eight"});
  expect_mentions(rejected()[5].wording("/record"), {"8", "eight"});
  expect_mentions(rejected()[3].wording("/record"), {"7", "404"});
}

TEST_P(Rejects, OneMoreThanAllowedFailsTheRun) {
  const std::string contents = "k,v\n" + for_numbers(10, 17, "{0},1\n") + "18,x\n19,100\n";
  for (const std::string limit : {"1", "19%"}) {
    expect_failure(load(contents, "--rejects bad.jsonl --max-rejects " + limit), {.exit = 3, .lines = {10, 11}});
  }
  expect_success(load(contents, "--rejects bad.jsonl --max-rejects 20%"), {.inserts = 8, .rejects = 2});
}

TEST_P(Rejects, OfTwoRecordsWithOneUniqueValueTheLaterIsBad) {
  expect_success(load("k,v,tag\n20,1,same\n30,1,same\n", "--rejects bad.jsonl --max-rejects 1"),
                 {.inserts = 1, .rejects = 1});
  EXPECT_EQ(rejected_lines(), Texts{"3"});
}

TEST_P(Rejects, ThousandsAreTraced) {
  const std::string contents = "k,v\n" + for_numbers(1, 2000, "{0}0,1\n{0}1,100\n{0}2,1\n");
  expect_success(load(contents, "--rejects bad.jsonl --max-rejects 50%"), {.inserts = 4000, .rejects = 2000});
  Texts every_third_line;
  for (int line = 3; line <= 6000; line += 3) every_third_line.push_back(std::to_string(line));
  EXPECT_EQ(rejected_lines(), every_third_line);
  expect_rows("select count(*) from t", {"4002"});
}

TEST_P(Rejects, UnderSyncKeepTheirStoredRows) {
  db.execute("insert into t(k, v) values (3, 3)");
  expect_success(load("k,v\n1,one\n2,200\n", "--mode sync --rejects bad.jsonl --max-rejects 2"),
                 {.deletes = 1, .rejects = 2});
  expect_rows("select k, v from t", {"1|1", "2|2"});
}

TEST_P(Rejects, UnderSyncAnUnreadableKeyFailsTheRun) {
  expect_failure(load("k,v\n1,1\ntwo,2\n", "--mode sync --rejects bad.jsonl --max-rejects 9"),
                 {.exit = 3, .lines = {3}});
  expect_rows("select k from t", {"1", "2"});
}

TEST_P(Rejects, ACutFileIsNeverJustABadRow) {
  expect_failure(load("k,v,tag\n3,3,a\n4,4,\"cut", "--rejects bad.jsonl --max-rejects 9"), {.exit = 3});
  expect_rows("select k from t", {"1", "2"});
}

TEST_P(Rejects, AFileThatCannotBeWrittenFailsTheRun) {
  const Outcome outcome = load("k,v\n3,3\n4,x\n", "--rejects no/such/folder.jsonl --max-rejects 1");
  expect_failure(outcome, {.exit = 2, .mentions = {"no/such/folder.jsonl"}});
  expect_rows("select k from t", {"1", "2"});
}

}  // namespace
}  // namespace upsert::test
