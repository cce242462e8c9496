// An undo takes back only its own load.
#include <filesystem>
#include <random>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Undo : public LoadTest {
 protected:
  std::string id() const { return by_engine("id integer primary key", "id serial primary key"); }
  std::string token() const { return by_engine("default (hex(randomblob(8)))", "default gen_random_uuid()"); }

  void keep_updated_column() {
    db.execute(
        by_engine("create trigger touch after update of v on t begin update t set updated = strftime('%Y-%m-%d "
                  "%H:%M:%f') where k = new.k; end",
                  "create or replace function touch() returns trigger language plpgsql as 'begin new.updated = now(); "
                  "return new; end';"
                  "create trigger touch before update on t for each row execute function touch()"));
  }
};
ON_BOTH_ENGINES(Undo);

TEST_P(Undo, OfAnAppendFindsItsOwnRowsOnce) {
  for (const std::string& extra :
       {std::string("note text"), id(), "token text not null unique " + token(), "token text " + token()}) {
    SCOPED_TRACE(extra);
    db.execute("drop table if exists t; create table t(v text, " + extra + "); insert into t(v) values ('x'), ('x')");
    const Rows before = db.snapshot();
    std::filesystem::remove_all(folder.path("c.jsonl"));
    expect_success(load("v\nx\ny\n", "--mode append --changes c.jsonl"), {.inserts = 2});
    db.execute(by_engine("select 1", "update t set v = v where ctid = '(0,1)'"));  // It now lies last.
    expect_success(run("undo c.jsonl --json"), {.deletes = 2});
    EXPECT_EQ(db.snapshot(), before);
    expect_refused_run("undo c.jsonl --json", {.exit = 4});
  }
}

TEST_P(Undo, OfAPreviewThatWasNeverAppliedIsRefused) {
  db.execute("create table t(v text, " + id() + "); insert into t(v) values ('x')");
  folder.write("in.csv", "v\nx\n");
  for (const std::string command : {"diff", "load --dry-run"}) {
    std::filesystem::remove_all(folder.path("p.jsonl"));
    expect_success(run(command + " in.csv --table t --mode append --changes p.jsonl --json"), {.inserts = 1});
    expect_refused_run("undo p.jsonl --json", {4, {2}, {"expected 2 such rows; found 1"}});
    expect_success(run("apply p.jsonl --json"), {.inserts = 1});
    expect_success(run("undo p.jsonl --json"), {.deletes = 1});
    expect_table({"x|1"});
  }
}

TEST_P(Undo, SeesAnEditInAnyColumn) {
  db.execute("create table t(k int primary key, state text default 'new', token text " + token() + ")");
  expect_success(load("k\n" + for_numbers(1, 6, "{0}\n"), "--changes c.jsonl"), {.inserts = 6});
  db.execute(R"(update t set state = null where k = 1; update t set token = 'mine' where k = 2;
                alter table t add later text; alter table t add rank int default 5;
                update t set later = 'x' where k = 3; update t set rank = 6 where k = 4; update t set rank = null where k = 5)");
  expect_refused_run("undo c.jsonl --json", {4, {2, 3, 4, 5}, {"state", "token", "later", "rank"}});
  expect_success(run("undo c.jsonl --json --skip-conflicts"), {.deletes = 2, .skipped = 4});
}

TEST_P(Undo, WorksWhereATriggerKeepsAColumn) {
  db.execute("create table t(k int primary key, v text, updated timestamp)");
  keep_updated_column();
  expect_success(load("k,v,updated\n1,a,2020-01-01 00:00:00\n", "--changes 1.jsonl"), {.inserts = 1});
  expect_success(load("k,v,updated\n1,b,2020-01-02 00:00:00\n", "--changes 2.jsonl"), {.changed = 1});
  expect_success(load("k,v,updated\n1,c,2020-01-03 00:00:00\n", "--changes 3.jsonl --dry-run"), {.changed = 1});
  expect_success(run("apply 3.jsonl --json"), {.changed = 1});
  expect_refused_run("undo 3.jsonl --json", {4, {}, {"--no-compare updated"}});
  expect_success(run("undo 3.jsonl --no-compare updated --json"), {.changed = 1});
  expect_success(run("undo 2.jsonl --json"), {.changed = 1});
  expect_rows("select v from t", {"a"});
  expect_success(run("undo 1.jsonl --json"), {.deletes = 1});
}

TEST_P(Undo, ExpectsWhatATriggerMadeOfAValue) {
  db.execute("create table t(k int primary key, v text); insert into t values (1, 'a')");
  for (const std::string event : {"insert", "update"}) {
    add_trigger(by_engine("after ", "before ") + event,
                by_engine("update t set v = lower(v) where k = new.k", "new.v := lower(new.v)"));
  }
  expect_success(load("k,v\n1,B\n2,C\n3,D\n", "--changes c.jsonl"), {.inserts = 2, .changed = 1});
  db.execute("update t set v = 'mine' where k = 3");
  expect_success(run("undo c.jsonl --json --skip-conflicts"), {.changed = 1, .deletes = 1, .skipped = 1});
  expect_table({"1|a", "3|mine"});
}

TEST_P(Undo, RefusesAnotherDatabase) {
  const std::string schema = "create table t(k int primary key);";
  db.execute(schema);
  expect_success(load("k\n1\n", "--changes c.jsonl"), {.inserts = 1});
  TestDatabase other(GetParam());
  other.execute(schema + "insert into t values (1)");
  url = other.url();
  expect_failure(run("undo c.jsonl --json"), {.exit = 4, .mentions = {"--other-database"}});
  expect_success(run("undo c.jsonl --json --other-database"), {.deletes = 1});
  std::filesystem::create_symlink(db.url(), folder.path("link.db"));
  url = by_engine("link.db", db.url() + "&application_name=other");
  expect_success(run("undo c.jsonl --json"), {.deletes = 1});
}

TEST_P(Undo, ProtectsAColumnThatATriggerSetsOnlySometimes) {
  db.execute("create table t(k int primary key, status text, done_at timestamp)");
  add_trigger(
      by_engine("after update", "before update"),
      by_engine("update t set done_at = current_timestamp where k = new.k and case when new.status = 'done' then 1 end",
                "if new.status = 'done' then new.done_at := now(); end if"));
  expect_success(load("k,status\n1,new\n", "--changes c.jsonl"), {.inserts = 1});
  db.execute("update t set done_at = '2020-01-01 00:00:00'");
  expect_refused_run("undo c.jsonl --json", {4, {}, {"done_at"}});
}

TEST_P(Undo, DeletesNothingThroughAViewThatHidesColumns) {
  db.execute("create table base(k int primary key, v text, secret text); create view t as select k, v from base");
  if (!db.is_postgres()) add_trigger("instead of insert", "insert into base(k, v) values (new.k, new.v)");
  expect_success(load("k,v\n1,a\n", "--key k --changes c.jsonl"), {.inserts = 1});
  db.execute("update base set secret = 'written since'");
  expect_refused_run("undo c.jsonl --json", {4, {}, {"hides some columns"}});
}

TEST_P(Undo, OfADamagedFileStillWritesItsReport) {
  folder.write("c.jsonl", "not a changes file\n");
  expect_failure(run("undo c.jsonl --report r.html --json"), {3, {}, {"not a changes file"}});
  expect_mentions(folder.read("r.html"), {"not a changes file"});
}

TEST_P(Undo, OfVersionOneGoesByTheDatabasesName) {
  db.execute("create table t(k int primary key, made text " + token() + "); insert into t(k) values (1)");
  const auto write_file = [&](const std::string& database) {
    folder.write(
        "c.jsonl",
        R"({"format":"upsert-changes","version":1,"preview":false,"started":"2026-05-02T02:00:03Z","database":")" +
            database +
            R"(","loads":[{"table":"t","changes":1,"identity":"key","key":["k"],"columns":[],"always":[],"scope":{},)"
            R"("timezone":"UTC","cascade":false,"files":["in.csv"],"sha256":[]}]})"
            "\n"
            R"({"op":"insert","table":"t","key":{"k":1},"before":null,"after":{}})");
  };
  write_file(by_engine("elsewhere.db", "postgresql://db/elsewhere"));
  expect_refused_run("undo c.jsonl --json", {4, {}, {"--other-database"}});
  write_file(by_engine("../old/" + std::filesystem::path(url).filename().string(), "postgresql://db/" + db.name()));
  expect_success(run("undo c.jsonl --json"), {.deletes = 1});
}

TEST_P(Undo, ALoadThatCouldNotBeUndoneIsRefusedBeforeItDeletes) {
  db.execute(
      "create table base(k int primary key, v text, secret text); insert into base values (1, 'a', 's'), (2, 'b', 't');"
      "create view t as select k, v from base");
  if (!db.is_postgres()) add_trigger("instead of delete", "delete from base where k = old.k");
  expect_refusal("k,v\n1,a\n", "--key k --mode sync --changes c.jsonl", {4, {}, {"hidden by view"}});
  if (!db.is_postgres()) return;
  db.execute(
      "create view whole as select * from base; create table heir(more text) inherits (base); insert into heir values "
      "(3, 'c', 'u', 'm')");
  table = "base";
  expect_refusal("k,v\n1,a\n2,b\n", "--mode sync --changes c.jsonl", {4, {}, {"inherits"}});
  expect_success(load("k,v\n1,a\n3,c\n", "--mode sync --changes c.jsonl"), {.unchanged = 2, .deletes = 1});
  db.execute("drop table heir; analyze base");
  table = "whole";
  expect_success(load("k,v\n5,e\n", "--key k --mode sync --changes d.jsonl"), {.inserts = 1, .deletes = 1});
}

/// A random load, and then a random edit that leaves a mark in the rows of one key. The undo must refuse and change
/// nothing, or else restore all other keys' rows and keep every mark.
TEST_P(Undo, AfterRandomEditsRestoresExactlyOrRefuses) {
  int restored = 0;
  int refused = 0;
  for (unsigned seed = 1; seed <= 60 && !HasFailure(); ++seed) {
    std::mt19937 chance(seed);
    const auto pick = [&](const Texts& choices) { return choices[chance() % choices.size()]; };
    const std::string flags = pick({"--mode append", "--mode sync --max-deletes 100%", "--key k --duplicates last",
                                    "--key k --duplicates last --mode sync --max-deletes 100%"});
    const bool is_keyed = flags.starts_with("--key");
    const std::string extra = pick({"text", "text " + token(), "text default 'd'"});
    SCOPED_TRACE(fmt::format("seed {}: {}; {}", seed, flags, extra));
    db.execute(
        fmt::format("drop table if exists t; create table t(k int, v text, note text default 'n', extra {})", extra));
    std::string contents = "k,v\n";
    for (int k = 1; k <= 8; ++k) {
      for (unsigned copies = chance() % (is_keyed ? 2 : 3); copies > 0; --copies)
        db.execute(fmt::format("insert into t(k, v) values ({}, 'a')", k));
      for (unsigned copies = chance() % 3; copies > 0; --copies)
        contents += fmt::format("{},{}\n", k, pick({"a", "b"}));
    }
    if (chance() % 3 == 0) add_trigger("after update", by_engine("select 1", "null"));
    db.execute("drop table if exists expected; create table expected as select * from t");
    const std::string changes = fmt::format("{}.jsonl", seed);
    ASSERT_EQ(load(contents + "9,b\n", fmt::format("{} --changes {}", flags, changes)).exit, 0);

    const std::string k = std::to_string(1 + chance() % 12);
    const std::string edit =
        pick({"update {0} set note = 'edited' where k = {1}", "update {0} set extra = 'edited' where k = {1}",
              "update {0} set v = 'edited' where k = {1}", "insert into {0} values ({1}, 'edited', 'n', 'e')"});
    const std::string count_marks = "select count(*) from t where 'edited' in (v, note, extra)";
    db.execute(fmt::format(fmt::runtime(edit), "t", k));
    const std::string marks = db.value(count_marks);

    db.execute(fmt::format("delete from expected where k = {}", k));
    const Rows edited = db.snapshot();
    const Outcome outcome = run("undo " + changes);
    if (outcome.exit == 0) {
      ++restored;
      expect_rows("select * from t where k <> " + k, db.rows("select * from expected"));
      EXPECT_EQ(db.value(count_marks), marks);
      const Rows undone = db.snapshot();
      run("undo " + changes);
      EXPECT_EQ(db.snapshot(), undone) << "the second undo changed the table";
    } else {
      ++refused;
      EXPECT_EQ(outcome.exit, 4) << outcome;
      EXPECT_EQ(db.snapshot(), edited);
    }
  }
  EXPECT_GT(restored, 10);
  EXPECT_GT(refused, 10);
}

}  // namespace
}  // namespace upsert::test
