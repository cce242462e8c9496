// --changes, apply and undo.
#include <filesystem>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

namespace fs = std::filesystem;

class ChangesFile : public LoadTest {
 protected:
  /// Previews `line` and applies that, undoes it, runs it for real and undoes that. Each way must end alike.
  void expect_round_trip(const std::string& line, const Counts& counts, Where where = Where::current()) {
    const testing::ScopedTrace trace(where.file_name(), static_cast<int>(where.line()), line);
    const Rows before = db.snapshot();
    const Counts replayed{.inserts = counts.inserts, .changed = counts.changed, .deletes = counts.deletes};
    expect_success(run(line + " --dry-run --changes plan.jsonl"), counts);
    expect_success(run("apply plan.jsonl --json --dry-run"), replayed);
    EXPECT_EQ(db.snapshot(), before);
    expect_success(run("apply plan.jsonl --json"), replayed);
    const Rows applied = db.snapshot();
    undo("plan.jsonl");
    EXPECT_EQ(db.snapshot(), before);
    expect_success(run(line + " --changes done.jsonl"), counts);
    EXPECT_EQ(db.snapshot(), applied);
    undo("done.jsonl");
    EXPECT_EQ(db.snapshot(), before);
  }

  void undo(const std::string& name) const {
    const Outcome outcome = run("undo " + name);
    EXPECT_EQ(outcome.exit, 0) << outcome;
  }

  void make_small_table() {
    db.execute(
        "create table t(k int primary key, v text, note text); insert into t values (1, 'a', 'x'), (2, 'b', 'y')");
  }
};
ON_BOTH_ENGINES(ChangesFile);

TEST_P(ChangesFile, EveryValueComesBackExactly) {
  db.execute(by_engine(R"(
    create table t(k int primary key, s text, x real, n numeric, b blob, at timestamp, free, id int);
    insert into t values (1, '', 0.1, 12.5, x'00ff', '2024-01-31T10:00:00.000', 7, 10), (2, null, 1e308, 3, x'', null, 7.0, 20),
      (3, cast(x'ff41' as text), 9e999, 'junk', null, '2024-01-31', '7', 30), (4, 'a"\' || char(10), 5e-324, null, 'text', 17, x'07', 40))",
                       R"(
    create table t(k int primary key, s text, x float8, n numeric, b bytea, at timestamptz, free jsonb, id int generated always as identity,
                   f real, tags text[], span interval, u uuid, day date, flag boolean, twice int generated always as (k * 2) stored);
    insert into t(k, s, x, n, b, at, free, f, tags, span, u, day, flag) values
      (1, '', 0.1, 12.500, '\x00ff', '2024-01-31 10:00:00.000001+02', '{"a": [1.10]}', 0.1, '{"a,b",NULL}', '1 day', gen_random_uuid(), '0044-03-15 BC', true),
      (2, null, 'NaN', 'NaN', '\x', 'infinity', 'null', '-Infinity', '{}', '24 hours', null, '-infinity', false),
      (3, E'a"\\\n', '-0', 1e40, null, null, null, 3.4e38, null, null, null, null, null),
      (4, ' b ', 5e-324, -0.000, null, null, '"x"', 1e-45, null, null, null, null, null))"));
  const std::string exact = by_engine(
      "select k, hex(s), quote(x), quote(n), quote(b), quote(at), quote(free), id from t", "select t::text from t");
  const Rows before = db.rows(exact + " order by k");
  expect_success(load("k,s,x,n,b\n1,new,2,2,\\x01\n9,new,2,2,\n", "--mode sync --changes c.jsonl"),
                 {.inserts = 1, .changed = 1, .deletes = 3});
  undo("c.jsonl");
  EXPECT_EQ(db.rows(exact + " order by k"), before);
}

TEST_P(ChangesFile, AnUndoRemovesTheTwinThatTheLoadAdded) {
  db.execute(by_engine("create table t(id integer primary key, v text)", "create table t(id serial, v text)") +
             "; insert into t(v) values ('x'), ('x'), ('y')");
  db.execute("update t set v = 'x' where id = 1");
  const Rows before = db.snapshot();
  expect_success(load("v\nx\ny\n", "--mode append --changes c.jsonl"), {.inserts = 2});
  undo("c.jsonl");
  EXPECT_EQ(db.snapshot(), before);
}

TEST_P(ChangesFile, ASyncWithNoKeyIsNotAppliedTwice) {
  db.execute("create table t(v text); insert into t values ('x')");
  expect_success(load("v\nx\nx\n", "--mode sync --dry-run --changes c.jsonl"), {.inserts = 1, .unchanged = 1});
  expect_success(run("apply c.jsonl --json"), {.inserts = 1});
  expect_refused_run("apply c.jsonl --json", {4, {2}, {"expected 1 such row; found 2"}});
}

TEST_P(ChangesFile, AJobComesBackInMirrorOrder) {
  db.execute(R"(create table p(id int primary key, sku text unique);
                create table t(sku text references p(sku) on update cascade, shop int, qty int);
                insert into p values (1, 'OLD'), (2, 'GONE'); insert into t values ('OLD', 1, 5), ('GONE', 1, 1))");
  folder.write("p.csv", "id,sku\n1,NEW\n3,FRESH\n");
  folder.write("t.csv", "sku,shop,qty\nNEW,1,6\nFRESH,2,2\n");
  folder.write("job.toml",
               "[[load]]\nfile = 't.csv'\ntable = 't'\nkey = ['sku', 'shop']\nmode = 'sync'\n[[load]]\nfile = "
               "'p.csv'\ntable = 'p'\nmode = 'sync'\n");
  expect_round_trip("run job.toml --json", {.inserts = 2, .changed = 2, .deletes = 2});
}

TEST_P(ChangesFile, AConflictShowsWhatWasExpectedAndFound) {
  make_small_table();
  expect_success(load("k,v\n1,A\n2,B\n3,C\n4,D\n", "--changes c.jsonl"), {.inserts = 2, .changed = 2});
  db.execute("update t set v = 'mine' where k = 1; update t set note = 'kept' where k in (2, 3)");
  expect_refused_run("undo c.jsonl --json", {4,
                                             {2, 4},
                                             {R"(at k 1: expected v "A"; found v "mine")",
                                              R"(expected note NULL; found note "kept")", "--skip-conflicts"}});
  expect_success(run("undo c.jsonl --json --skip-conflicts"), {.changed = 1, .deletes = 1, .skipped = 2});
  expect_table({"1|mine|x", "2|b|kept", "3|C|kept"});
}

TEST_P(ChangesFile, WhenEveryRecordConflictsTheHintSaysWhatMayHaveHappened) {
  make_small_table();
  expect_success(load("k,v\n1,A\n3,C\n", "--dry-run --changes c.jsonl"), {.inserts = 1, .changed = 1});
  expect_refused_run("undo c.jsonl --json", {4, {2, 3}, {"already undone, or never applied"}});
  expect_success(run("apply c.jsonl --json"), {.inserts = 1, .changed = 1});
  expect_refused_run("apply c.jsonl --json", {4, {2, 3}, {"already applied"}});
  db.execute("delete from t where k = 3");
  EXPECT_THAT(run("undo c.jsonl").err, testing::Not(testing::HasSubstr("already")));
}

TEST_P(ChangesFile, AnUndoOfNoChangesSaysSo) {
  make_small_table();
  expect_success(load("k,v\n1,a\n", "--changes c.jsonl"), {.unchanged = 1});
  expect_mentions(run("undo c.jsonl").err, {"nothing to undo"});
}

TEST_P(ChangesFile, RejectedRowsAreNotRecorded) {
  db.execute("create table t(k int primary key, v int check (v > 0)); insert into t values (1, 1)");
  expect_round_trip(loading("k,v\n1,-1\n2,2\n3,-3\n4,x\n", "--rejects bad.jsonl --max-rejects 3"),
                    {.inserts = 1, .rejects = 3});
}

TEST_P(ChangesFile, AnApplyMakesWhatThePreviewWouldHaveMade) {
  expect_success(load("k,price,day\n1,1.5,2024-01-31\n", "--key k --create --dry-run --changes c.jsonl"),
                 {.inserts = 1});
  expect_success(run("apply c.jsonl --json"), {.inserts = 1});
  expect_table({"1|1.5|2024-01-31"});
  expect_mentions(run("undo c.jsonl").err, {"which the load made, will stay"});
  expect_table({});
}

TEST_P(ChangesFile, AnUndoDoesNotCascadeUnasked) {
  db.execute("create table t(k int primary key); create table child(k int references t on delete cascade)");
  expect_success(load("k\n1\n", "--changes c.jsonl"), {.inserts = 1});
  db.execute("insert into child values (1)");
  expect_refused_run("undo c.jsonl --json", {4, {}, {"child", "--cascade"}});
  expect_success(run("undo c.jsonl --json --cascade"), {.deletes = 1});
}

TEST_P(ChangesFile, AnUndoSaysThatTriggersAreBeyondIt) {
  make_small_table();
  add_trigger("after update", by_engine("select 1", "null"));
  expect_success(load("k,v\n1,A\n", "--changes c.jsonl"), {.changed = 1});
  expect_mentions(run("undo c.jsonl").err, {"beyond an undo"});
}

TEST_P(ChangesFile, IsPrivateAndNeverOverwritten) {
  make_small_table();
  expect_success(load("k,v\n1,A\n", "--changes c.jsonl"), {.changed = 1});
  EXPECT_EQ(fs::status(folder.path("c.jsonl")).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  expect_refusal("k,v\n1,B\n", "--changes c.jsonl", {2, {}, {"never overwritten"}});
  expect_refusal("k,v\n1,B\n", "--changes d.jsonl --report d.jsonl", {2, {}, {"would overwrite"}});
  expect_refusal("k,v\nx,B\n", "--changes e.jsonl", {3, {2}, {}});
  EXPECT_FALSE(fs::exists(folder.path("e.jsonl")));
}

TEST_P(ChangesFile, AFolderThatEndsInASlashIsMade) {
  make_small_table();
  expect_success(load("k,v\n1,A\n", "--changes job/changes/"), {.changed = 1});
  expect_success(load("k,v\n1,B\n", "--changes job/changes/"), {.changed = 1});
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path("job/changes")), {}), 2);
  expect_refusal("k,v\n1,C\n", "--changes in.csv/", {2, {}, {"cannot make the folder"}});
}

TEST_P(ChangesFile, ACutOrLengthenedFileIsRefused) {
  make_small_table();
  expect_success(load("k,v\n1,A\n3,C\n", "--dry-run --changes c.jsonl"), {.inserts = 1, .changed = 1});
  const std::string whole = folder.read("c.jsonl");
  const std::size_t last_line = whole.rfind('\n', whole.size() - 2) + 1;
  for (const std::string& damaged :
       {std::string(), whole.substr(0, 60), whole.substr(0, whole.find('\n') + 1), whole.substr(0, last_line),
        whole.substr(0, whole.size() - 3), whole + whole.substr(last_line)}) {
    folder.write("damaged.jsonl", damaged);
    expect_refused_run("apply damaged.jsonl --json", {3, {}, {"damaged.jsonl"}});
  }
  folder.write("later.jsonl", R"({"format":"upsert-changes","version":3})");
  expect_refused_run("apply later.jsonl --json", {3, {1}, {"version 3"}});
}

TEST_P(ChangesFile, TheReportIsWrittenForAFailureToo) {
  make_small_table();
  EXPECT_EQ(load("k,v\nseven,A\n", "--report page.html").exit, 3);
  expect_mentions(folder.read("page.html"), {"seven"});
}

// Users keep these files. This one stands for all that version 1 has written, and must never be edited.
TEST_P(ChangesFile, VersionOneAlwaysOpens) {
  db.execute(fmt::format(R"(create table items(shop int, sku text, price double precision, photo {}, gone boolean);
                            create table tags(label text);
                            insert into items values (1, 'a', 1.5, null, false), (1, 'b', 2, null, false), (2, 'a', 9, null, false);
                            insert into tags values ('x'), ('x'), ('y'))",
                         by_engine("blob", "bytea")));
  const Rows before = db.snapshot();
  const std::string sample = source_path("tests/behaviour/data/changes-version-1.jsonl");
  expect_success(run("apply --json '" + sample + "'"), {.inserts = 3, .changed = 1, .deletes = 2});
  expect_rows(by_engine("select shop, sku, price, nullif(lower(hex(photo)), ''), gone from items",
                        "select shop, sku, price, encode(photo, 'hex'), gone::int from items"),
              {"1|a|0.1|00ff|0", "1|b|2|~|1", "1|c|3|~|0", "2|a|9|~|0"});
  expect_rows("select * from tags", {"x", "x", "x"});
  expect_rows("select * from visits", {"2026-05-02|12.5"});
  undo("'" + sample + "'");
  db.execute("drop table visits");
  EXPECT_EQ(db.snapshot(), before);
}

}  // namespace
}  // namespace upsert::test
