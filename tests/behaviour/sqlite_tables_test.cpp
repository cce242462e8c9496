// Tables as SQLite really holds them.
#include <filesystem>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

using SqliteTables = LoadTest;
ON_SQLITE(SqliteTables);

TEST_P(SqliteTables, WithoutRowidStrictOrWithAColumnNamedRowid) {
  for (const std::string shape : {"(k text primary key, rowid int) without rowid", "(k text, rowid int) strict",
                                  "(k text, rowid int, oid int, _rowid_ int)"}) {
    db.execute("drop table if exists t; create table t" + shape +
               "; insert into t(k, rowid) values ('a', 2), ('b', 2), ('c', 2)");
    expect_load("k,rowid\na,7\nb,2\nd,2\n", "--key k --mode sync",
                {.inserts = 1, .changed = 1, .unchanged = 1, .deletes = 1});
    expect_rows("select k, rowid from t", {"a|7", "b|2", "d|2"});
  }
}

TEST_P(SqliteTables, TheJournalModeIsLeftAsItIs) {
  db.execute("create table t(k int primary key, v text)");
  for (const std::string mode : {"wal", "delete"}) {
    db.execute("pragma journal_mode = " + mode + "; delete from t");
    expect_load("k,v\n1,a\n", "", {.inserts = 1});
    EXPECT_EQ(db.connect()->value("pragma journal_mode"), mode);
  }
}

TEST_P(SqliteTables, NocaseFoldsOnlyAscii) {
  db.execute(
      "create table t(k text collate nocase, v text collate nocase); insert into t values ('Rome', 'x'), ('É', 'x')");
  expect_load("k,v\nROME,X\né,x\n", "--key k --exact-keys", {.inserts = 1, .changed = 1});
  expect_table({"Rome|X", "É|x", "é|x"});
}

TEST_P(SqliteTables, ACollationMayBeOnTheIndexAlone) {
  db.execute(
      "create table t(k text, v int); create unique index i on t(k collate nocase); insert into t values ('Rome', 0)");
  expect_load("k,v\nrome,1\n", "--key k", {.changed = 1});
  expect_table({"Rome|1"});
}

TEST_P(SqliteTables, RtrimIgnoresTrailingSpaces) {
  db.execute("create table t(k text collate rtrim, v int); insert into t values ('a  ', 0)");
  expect_load("k,v\na,1\n", "--key k", {.changed = 1});
}

TEST_P(SqliteTables, AColumnDeclaredStringStoresNumbers) {
  db.execute("create table t(k string, v string); insert into t values ('007', 'word')");
  expect_load("k,v\n007,1.50\nabc,word\n", "--key k", {.inserts = 1, .changed = 1});
  expect_table({"7|1.5", "abc|word"});
}

TEST_P(SqliteTables, AColumnWithNoTypeLoadsOnce) {
  db.execute("create table t(k, v)");
  expect_load("k,v\n1,007\na,2.50\n", "--key k", {.inserts = 2});
  expect_table({"1|007", "a|2.50"});
}

TEST_P(SqliteTables, StoredValuesOfTheWrongTypeAreMendedOrDeleted) {
  db.execute(
      "create table t(k int, n int, d date); insert into t values (1, 'n/a', 'never'), (2, 2.5, x'00'), ('odd', 1, "
      "null)");
  expect_load("k,n,d\n1,1,2030-01-01\n2,2,\n", "--key k --mode sync", {.changed = 2, .deletes = 1});
  expect_table({"1|1|2030-01-01", "2|2|~"});
}

TEST_P(SqliteTables, AMatchedDateKeyKeepsItsStoredSpelling) {
  db.execute(
      "create table t(at timestamp primary key, v int) without rowid; insert into t values ('2030-01-02T03:04:05.000', "
      "0)");
  expect_load("at,v\n2030-01-02 03:04:05,1\n", "", {.changed = 1});
  expect_table({"2030-01-02T03:04:05.000|1"});
}

TEST_P(SqliteTables, AnEmptyIntegerPrimaryKeyGetsNoFreshId) {
  db.execute("create table t(id integer primary key, site text)");
  expect_refusal("id,site\n,north\n", "--key id,site", {.exit = 3, .lines = {2}});
}

TEST_P(SqliteTables, AConflictClauseNeitherReplacesNorIgnores) {
  for (const std::string clause : {"replace", "ignore"}) {
    db.execute("drop table if exists t; create table t(k int, v text unique on conflict " + clause +
               "); insert into t values (1, 'a'), (2, 'b')");
    expect_refusal("k,v\n3,a\n2,a\n", "--key k", {.exit = 3, .lines = {2, 3}});
  }
}

TEST_P(SqliteTables, ATriggersOwnOrIgnoreStillHolds) {
  db.execute("create table t(k int, v text); create table seen(v text primary key)");
  add_trigger("after insert", "insert or ignore into seen values (new.v)");
  expect_load("k,v\n1,a\n2,a\n", "--key k", {.inserts = 2});
}

TEST_P(SqliteTables, ATriggerThatEndsTheTransactionLetsNoLaterBatchCommit) {
  db.execute("create table t(k int)");
  add_trigger("before insert", "select raise(rollback, 'stop') where new.k = 12");
  const Outcome outcome =
      load("k\n" + for_numbers(1, 40, "{0}\n"), "--key k --batch-size 5 --rejects bad.jsonl --max-rejects 5");
  EXPECT_THAT(outcome.exit, testing::AnyOf(1, 3)) << outcome;
  expect_table({});
}

TEST_P(SqliteTables, RaiseFailKeepsNoPartOfAStatementTwice) {
  db.execute("create table t(k int)");
  add_trigger("before insert", "select raise(fail, 'stop') where new.k = 3");
  expect_success(load("k\n1\n2\n3\n4\n", "--key k --rejects bad.jsonl --max-rejects 1"), {.inserts = 3, .rejects = 1});
  expect_table({"1", "2", "4"});
}

TEST_P(SqliteTables, AFileThatIsNoDatabaseIsLeftAlone) {
  url = folder.write("notes.db", std::string(5000, 'x'));
  expect_failure(load("k\n1\n", "--key k --create"), {.exit = 2, .mentions = {"notes.db"}});
  EXPECT_EQ(folder.read("notes.db"), std::string(5000, 'x'));
}

TEST_P(SqliteTables, AColumnNamedConflictIsNoConflictClause) {
  db.execute("create table t(k int primary key, region text, conflict text); create table seen(region text unique)");
  add_trigger("after insert", "insert or ignore into seen values (new.region)");
  expect_load("k,region,conflict\n1,north,\n2,north,\n", "", {.inserts = 2});
}

TEST_P(SqliteTables, AFullDiskLeavesNoHalfWrittenFile) {
  db.execute(R"(create table t(k integer primary key, v int, ballast blob);
                insert into t select n, 0, zeroblob(3900) from )" +
             numbers_to(5000));
  const std::string before = read_file(db.url());
  launch.file_size_limit = before.size() / 4 * 3;  // By then the cache has spilt into the file.
  expect_failure(load("k,v\n" + for_numbers(1, 5000, "{0},1\n"), "--memory 48M"),
                 {.exit = 1, .mentions = {"database"}});
  EXPECT_FALSE(std::filesystem::exists(db.url() + "-journal"));
  EXPECT_TRUE(read_file(db.url()) == before);
}

TEST_P(SqliteTables, AReaderWhoMayNotWriteLeavesNoFilesBehind) {
  namespace fs = std::filesystem;
  url = folder.path("wal.db");
  open_sqlite(url)->execute("pragma journal_mode = wal; create table t(k int primary key); insert into t values (1)");
  fs::permissions(url, fs::perms::owner_read | fs::perms::group_read | fs::perms::others_read);
  fs::copy_file(upsert_executable(), folder.path("upsert"));  // That user may not be able to reach the build.
  folder.write("in.csv", "k\n1\n");
  for (const Scratch* each : {&folder, &spool}) give_to_server(each->path());
  launch.as_server = true;
  for (const auto& [command, exit] : {std::pair("diff", 0), std::pair("load", 2)}) {
    EXPECT_EQ(Process({folder.path("upsert"), command, "in.csv", "--table", "t", "--db", url}, launch).wait().exit,
              exit);
    EXPECT_EQ(folder.entries(), (Texts{"in.csv", "upsert", "wal.db"}));
  }
}

}  // namespace
}  // namespace upsert::test
