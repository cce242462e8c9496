// Changes that depend on each other through a unique index or a foreign key.
#include <algorithm>
#include <numeric>
#include <random>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class WriteOrder : public LoadTest {
 protected:
  static constexpr const char* kKeepGoing = "--rejects bad.jsonl --max-rejects 100%";

  /// The rows from 1 to `rows`, each in the slot of its own number.
  void fill_slots(const std::string& definition, int rows) {
    db.execute(fmt::format("create table t(k int primary key, {}); insert into t(k, slot) select n, n from {}",
                           definition, numbers_to(rows)));
  }

  static std::string shifted_slots(int rows) {
    std::string contents = "k,slot\n";
    for (int k = 1; k <= rows; ++k) contents += fmt::format("{},{}\n", k, k + 1);
    return contents;
  }
};
ON_BOTH_ENGINES(WriteOrder);

TEST_P(WriteOrder, ValuesMoveAlongAChainAndBack) {
  fill_slots("slot int not null unique", 2000);
  expect_load(shifted_slots(2000) + "0,1\n", "--batch-size 300", {.inserts = 1, .changed = 2000});
  expect_rows("select count(*) from t where slot = k + 1", {"2001"});
}

TEST_P(WriteOrder, AnApplyAndAnUndoAreOrderedToo) {
  fill_slots("slot int unique", 500);
  const std::string contents = shifted_slots(300) + "301,0\n400,500\n500,400\n";
  expect_success(load(contents, "--dry-run --changes c.jsonl"), {.changed = 303});
  expect_success(run("apply c.jsonl --json"), {.changed = 303});
  expect_rows("select slot from t where k in (1, 300, 400, 500)", {"2", "301", "500", "400"});
  expect_success(run("undo c.jsonl --json"), {.changed = 303});
  expect_rows("select count(*) from t where slot = k", {"500"});
}

TEST_P(WriteOrder, AChainIsFoundFromSomeOfAnIndexsColumnsAndBesideATrigger) {
  fill_slots("shelf int not null default 1, slot int not null, unique (shelf, slot)", 1500);
  db.execute("create table seen(slot int)");
  add_trigger("after update", "insert into seen values (new.slot)");
  expect_success(load(shifted_slots(1500)), {.changed = 1500});
  expect_rows("select count(*), count(distinct slot) from seen", {"1500|1500"});
}

TEST_P(WriteOrder, AChainIsFoundInAPartialIndex) {
  fill_slots("slot int, gone int", 400);
  db.execute("create unique index live on t(slot) where gone is null");
  expect_success(load(shifted_slots(400)), {.changed = 400});
}

TEST_P(WriteOrder, RowsThatOnlySeemToSwapAreWrittenOneByOne) {
  db.execute(R"(create table t(k int primary key, shelf int, slot int not null, unique (shelf, slot));
                insert into t values (1, 1, 1), (2, 1, 2), (3, 2, 3), (4, 2, 2))");
  expect_load("k,slot\n1,2\n2,3\n3,2\n4,1\n", "", {.changed = 4});
}

TEST_P(WriteOrder, AShortChainPassesThroughAnIndexOnAnExpression) {
  fill_slots("slot int", 20);
  db.execute("create unique index magnitude on t(abs(slot))");
  expect_load(shifted_slots(20), "", {.changed = 20});
}

TEST_P(WriteOrder, AChainStopsBehindABadRow) {
  fill_slots("slot int unique check (slot <> 4 or k = 4)", 6);
  expect_success(load(shifted_slots(6), kKeepGoing), {.changed = 3, .rejects = 3});
  expect_table({"1|1", "2|2", "3|3", "4|5", "5|6", "6|7"});
}

TEST_P(WriteOrder, RowsMoveUnderNewParentsWhileTheOldOnesGo) {
  db.execute(
      "create table t(k int primary key, up int references t); create index children on t(up);"
      "insert into t select -n, null from " +
      numbers_to(600) + "; insert into t select n, -n from " + numbers_to(600));
  expect_load("k,up\n" + for_numbers(1, 600, "{0},1000{0}\n1000{0},\n"), "--mode sync --max-deletes 600",
              {.inserts = 600, .changed = 600, .deletes = 600});
}

TEST_P(WriteOrder, ANewParentMayTakeItsChildsValue) {
  db.execute(
      "create table t(k int primary key, up int references t, name text unique); insert into t values (1, null, "
      "'top')");
  expect_load("k,up,name\n1,2,below\n2,,top\n", "", {.inserts = 1, .changed = 1});
}

TEST_P(WriteOrder, AnyPermutationOfTwoUniqueColumnsLoads) {
  constexpr int kRows = 60;
  fill_slots("slot int unique, tag text unique, round int", kRows);
  std::mt19937 random(7);
  std::vector<int> slots(kRows + 5);
  std::iota(slots.begin(), slots.end(), 1);
  std::vector<int> tags = slots;
  for (int round = 0; round < 6; ++round) {
    std::ranges::shuffle(slots, random);
    std::ranges::shuffle(tags, random);
    std::string contents = "k,slot,tag,round\n";
    Rows expected;
    for (std::size_t k = 1; k <= kRows; ++k) {
      contents += fmt::format("{},{},t{},{}\n", k, slots[k], tags[k], round);
      expected.push_back(fmt::format("{}|{}|t{}|{}", k, slots[k], tags[k], round));
    }
    expect_success(load(contents, "--batch-size 7"), {.changed = kRows});
    expect_table(expected);
  }
}

TEST_P(WriteOrder, ASwapWithABadRowLeavesBothRowsAsTheyWere) {
  fill_slots("slot int unique, size int default 0 check (size >= 0)", 6);
  expect_success(load("k,slot,size\n1,2,0\n2,1,0\n3,4,0\n4,3,-1\n5,6,0\n6,5,0\n", kKeepGoing),
                 {.changed = 4, .rejects = 2});
  expect_table({"1|2|0", "2|1|0", "3|3|0", "4|4|0", "5|6|0", "6|5|0"});
  expect_mentions(folder.read("bad.jsonl"), {"the swap fails as a whole", "size"});
}

TEST_P(WriteOrder, ASwapInAColumnWithoutNullsIsCalledASwap) {
  fill_slots("slot int not null unique", 3);
  expect_refusal("k,slot\n1,2\n2,1\n3,9\n", "", {3, {2, 3}, {"would swap", "deferrable"}});
}

TEST_P(WriteOrder, OnlyATriggerOnUpdatesForbidsASwap) {
  fill_slots("slot int unique", 2);
  db.execute("create table seen(slot int)");
  add_trigger("after insert", "update seen set slot = new.slot");
  expect_load("k,slot\n1,2\n2,1\n", "", {.changed = 2});
  add_trigger("after update", "insert into seen values (new.slot)");
  expect_refusal("k,slot\n1,1\n2,2\n", "", {3, {2, 3}, {"would swap"}});
}

TEST_P(WriteOrder, ValuesThatAreReferredToNeverPassThroughNull) {
  fill_slots("slot int unique", 2);
  db.execute("create table uses(slot int references t(slot) on update cascade); insert into uses values (1)");
  expect_refusal("k,slot\n1,2\n2,1\n", "", {3, {2, 3}, {"would swap"}});
  expect_rows("select * from uses", {"1"});
}

TEST_P(WriteOrder, ALoadThatMustFailStopsEvenBesideATrigger) {
  db.execute("create table p(id int primary key); create table t(k int primary key, p int references p)");
  add_trigger("after update", "delete from p");
  const Outcome outcome = load("k,p\n" + for_numbers(1, 3000, "{0},{0}\n"));
  expect_failure(outcome, {.exit = 3, .mentions = {"there may be more"}});
  EXPECT_LT(outcome.report().number("/problem_count"), 200);
}

TEST_P(WriteOrder, AChainOfAnyLengthIsWritten) {
  fill_slots("slot int not null unique", 20'000);
  expect_success(load(shifted_slots(20'000)), {.changed = 20'000});
}

TEST_P(WriteOrder, OrphansAndClashesAreRefusedInTheSameWordsHoweverTheyAreFound) {
  db.execute(R"(create table p(id int primary key); insert into p values (1);
                create table t(k int primary key, p int references p, slot int unique); insert into t values (0, 1, 0))");
  std::string contents = "k,p,slot\n";
  for (int k = 1; k <= 3000; ++k) {
    const int taken = k % 20 == 7 ? 0 : k - 1;
    contents += fmt::format("{},{},{}\n", k, k % 10 == 3 ? 2 : 1, k % 10 == 7 ? taken : k);
  }
  expect_success(load(contents, kKeepGoing), {.inserts = 2400, .rejects = 600});
  expect_rows("select count(*) from t where slot = k and k % 10 not in (3, 7)", {"2401"});
  const std::string rejects = folder.read("bad.jsonl");
  expect_mentions(rejects, {"breaks a reference by", "clashes with another row in"});
  EXPECT_THAT(rejects, testing::Not(testing::HasSubstr("UNIQUE constraint")));
}

TEST_P(WriteOrder, AnInsertMayTakeTheValueOfAnEarlierOneThatIsRefused) {
  db.execute("create table t(k int primary key, slot int unique, size int, check (size + coalesce(slot, 0) < 5000))");
  const std::string contents = "k,slot,size\n1,7,9999\n2,7,0\n3,7,0\n" + for_numbers(10, 600, "{0},{0},0\n");
  expect_success(load(contents, kKeepGoing), {.inserts = 592, .rejects = 2});
  expect_rows("select k from t where slot = 7", {"2"});
}

TEST_P(WriteOrder, AValueThatItsBatchFreesIsNotForeseenAsAClash) {
  fill_slots("slot int not null unique", 1000);
  expect_success(load(shifted_slots(600) + "601,0\n700,1000\n701,1000\n", kKeepGoing), {.changed = 601, .rejects = 2});
}

TEST_P(WriteOrder, OrphansUnderADeferredKeyAreSetAside) {
  db.execute(R"(create table p(id int primary key); insert into p values (1);
                create table t(k int primary key, p int references p deferrable initially deferred))");
  expect_success(load("k,p\n" + for_numbers(1, 3000, "{0}1,1\n{0}2,-{0}\n"), kKeepGoing),
                 {.inserts = 3000, .rejects = 3000});
}

TEST_P(WriteOrder, ADeferredKeyIsLeftForALaterLoadWhileOtherRowsAreRefused) {
  db.execute(R"(create table p(id int primary key); create table later(id int primary key); insert into p values (1);
                create table t(k int primary key, p int references p, q int references later deferrable initially deferred))");
  expect_success(load("k,p,q\n0,2,\n" + for_numbers(1, 600, "{0},1,5\n"),
                      std::string(kKeepGoing) + " --after 'insert into later values (5)'"),
                 {.inserts = 600, .rejects = 1});
}

using PostgresWriteOrder = WriteOrder;
ON_POSTGRES(PostgresWriteOrder);

TEST_P(PostgresWriteOrder, ADeferrableConstraintAllowsASwapOfAnySize) {
  fill_slots("slot int not null unique deferrable", 500);
  expect_load(shifted_slots(499) + "500,1\n", "--batch-size 3", {.changed = 500});
}

// A sequence is not rolled back, so it counts every row that a write has got as far as.
TEST_P(PostgresWriteOrder, OrphansAndClashesAreFoundWithoutWritingThem) {
  db.execute(R"(create table p(id bigint primary key); insert into p values (1);
                create table t(k int primary key, p int references p, slot int, tries serial);
                create unique index slots on t(slot); insert into t(k, slot) values (0, 0))");
  std::string contents = "k,p,slot\n";
  for (int k = 1; k <= 6000; ++k) contents += fmt::format("{},{},{}\n", k, k % 10 == 3 ? 2 : 1, k % 10 == 7 ? 0 : k);
  expect_success(load(contents, kKeepGoing), {.inserts = 4800, .rejects = 1200});
  expect_rows("select count(*) from t_tries_seq where last_value < 9000", {"1"});
  expect_mentions(folder.read("bad.jsonl"), {"has no such row", "must be unique"});
}

TEST_P(PostgresWriteOrder, ClashesAmongTheRecordsAndInPartitionsAreFoundWithoutHalving) {
  db.execute(R"(create table t(k int, slot int, tries serial, unique (slot)) partition by hash (slot);
                create table even partition of t for values with (modulus 2, remainder 0);
                create table odd partition of t for values with (modulus 2, remainder 1))");
  expect_success(load("k,slot\n" + for_numbers(1, 2000, "{0}1,{0}\n{0}2,{0}\n"), std::string(kKeepGoing) + " --key k"),
                 {.inserts = 2000, .rejects = 2000});
  expect_rows("select count(*) from t where k = slot * 10 + 1", {"2000"});
  expect_rows("select count(*) from t_tries_seq where last_value < 3500", {"1"});
  expect_mentions(folder.read("bad.jsonl"), {"must be unique"});
}

}  // namespace
}  // namespace upsert::test
