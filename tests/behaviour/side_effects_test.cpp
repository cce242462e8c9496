// Loads in which one write reaches further than its own row, and those in which the server would read too freely.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

using SideEffects = LoadTest;
ON_BOTH_ENGINES(SideEffects);

constexpr const char* kSetAside = " --rejects bad.jsonl --max-rejects 5";

TEST_P(SideEffects, ASyncWithNoKeyKeepsTheRowOfARefusedRecord) {
  db.execute("create table t(a text, b int check (b > 0)); insert into t values ('x', 1), ('y', 2)");
  expect_refusal("a,b\nx,-1\ny,2\n", std::string("--mode sync") + kSetAside, {3, {2}, {"no key"}});
}

TEST_P(SideEffects, ARecordThatOnlySomeOfItsRowsTakeIsNotSetAside) {
  db.execute("create table t(a text, b int, c int, check (b > c)); insert into t values ('x', 10, 1), ('x', 10, 7)");
  expect_refusal("a,b\nx,5\n", std::string("--key a --multiple-matches all") + kSetAside, {3, {2}, {"several rows"}});
}

TEST_P(SideEffects, AJobsCascadeMayNotTakeRowsThatItsFileNames) {
  db.execute(
      R"(create table p(id int primary key); create table t(id int primary key, p int references p on delete cascade);
                insert into p values (1), (2); insert into t values (1, 1), (2, 2))");
  folder.write("p.csv", "id\n1\n");
  folder.write(
      "job.toml",
      "[[load]]\nfile = 'p.csv'\ntable = 'p'\nmode = 'sync'\ncascade = true\n[[load]]\nfile = 't.csv'\ntable = 't'\n");
  folder.write("t.csv", "id,p\n1,1\n2,2\n");
  expect_refused_run("run job.toml --json", {1, {}, {"read-back", "cascade"}});
  folder.write("t.csv", "id,p\n1,1\n");
  const Outcome outcome = run("run job.toml --json");
  expect_success(outcome, {.unchanged = 2, .deletes = 1});
  EXPECT_EQ(outcome.report().number("/loads/1/rows_after"), 1);
}

TEST_P(SideEffects, AJobDoesNotWriteOverItself) {
  db.execute("create table t(k int primary key)");
  const std::string job = "report = 'job.toml'\n[[load]]\nfile = 't.csv'\ntable = 't'\n";
  folder.write("t.csv", "k\n1\n");
  folder.write("job.toml", job);
  expect_refused_run("run job.toml --json", {2, {1}, {"overwrite the job file"}});
  EXPECT_EQ(folder.read("job.toml"), job);
}

TEST_P(SideEffects, AGeneratedKeyMustComeOutAsTheFileSays) {
  db.execute("create table t(a text, k text generated always as (lower(a)) stored)");
  expect_refusal("a,k\nY,zz\n", "--key k", {1, {}, {"read-back"}});
  expect_load("a,k\nY,y\n", "--key k", {.inserts = 1});
}

TEST_P(SideEffects, ARowGetsItsNewParentBeforeTheOldOneCascades) {
  db.execute(
      "create table t(id int primary key, p int references t on delete cascade); insert into t values (1, null), (2, "
      "1)");
  expect_success(load("id,p\n2,3\n3,\n", "--mode sync --changes c.jsonl"), {.inserts = 1, .changed = 1, .deletes = 1});
  expect_table({"2|3", "3|~"});
  expect_success(run("undo c.jsonl --json"), {.inserts = 1, .changed = 1, .deletes = 1});
  expect_table({"1|~", "2|1"});
}

TEST_P(SideEffects, ARetriedAppendKeepsTheFirstRunsRejects) {
  db.execute("create table t(n int)");
  const std::string flags = std::string("--mode append --log-table loads --expect-rows 2") + kSetAside;
  expect_success(load("n\n1\nx\n", flags), {.inserts = 1, .rejects = 1});
  expect_success(load("n\n1\nx\n", flags), {});
  expect_mentions(folder.read("bad.jsonl"), {R"("line":3)"});
}

TEST_P(SideEffects, AnUndoOverlooksAStampThatATriggerOverwrote) {
  db.execute("create table t(k int primary key, v int, touched timestamp); insert into t values (1, 1, null)");
  add_trigger("after update of v", "update t set touched = '2001-01-01' where k = new.k");
  expect_success(load("k,v\n1,2\n", "--stamp touched --changes c.jsonl"), {.changed = 1});
  expect_success(run("undo c.jsonl --json"), {.changed = 1});
  expect_rows("select v from t", {"1"});
}

TEST_P(SideEffects, AHeaderInTheMiddleIsNoRecord) {
  db.execute("create table t(sku text primary key, name text)");
  expect_refusal("sku,name\nA,x\n\xEF\xBB\xBFsku,name\nB,y\n", "", {3, {3}, {"header"}});
}

TEST_P(SideEffects, APasswordIsHiddenInAnyLetterCase) {
  const Outcome outcome = run_upsert({"diff", "-", "--table", "t", "--db", "Host=h;Password=hunter2"}, launch);
  EXPECT_EQ(outcome.exit, 2);
  EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("hunter2")));
}

using ServerReadings = LoadTest;
ON_POSTGRES(ServerReadings);

TEST_P(ServerReadings, MoneyIsSpeltLikeOtherNumbers) {
  db.execute("create table t(k int primary key, m money)");
  expect_refusal("k;m\n1;12,500\n", "", {3, {2}, {"--decimal-comma"}});
  expect_load("k;m\n1;1.012,50\n2;$3.25\n", "--decimal-comma", {.inserts = 2});
  expect_rows("select k, m::numeric from t", {"1|1012.50", "2|3.25"});
}

TEST_P(ServerReadings, AnOffsetIsNotLeftForTheServerToDrop) {
  db.execute("create table t(k int primary key, at time, times timestamp[], span tsrange)");
  expect_refusal("k;at;times;span\n1;10:00+02;;\n2;;{2024-01-01T10:00:00.5Z};\n3;;;[2024-01-01 10:00-05,)\n", "",
                 {3, {2, 3, 4}, {"offset"}});
  expect_load("k;at;times;span\n1;10:00;{2024-01-01 10:00,2024-01-02};[2024-01-01 10:00,2024-01-02 10:00)\n", "",
              {.inserts = 1});
}

TEST_P(ServerReadings, ASwapIsNotSetAsideWithAnOrphan) {
  db.execute(R"(create table p(id int primary key); insert into p values (1);
                create table t(k int primary key, place int unique deferrable initially deferred, p int references p deferrable initially deferred);
                insert into t values (1, 1, 1), (2, 2, 1), (3, 3, 1))");
  expect_success(load("k,place,p\n1,2,1\n2,1,1\n3,3,9\n", kSetAside), {.changed = 2, .rejects = 1});
  expect_table({"1|2|1", "2|1|1", "3|3|1"});
}

}  // namespace
}  // namespace upsert::test
