// What an apply adds to its preview: its own time, its own record, and care for the rows that it skips.
#include <chrono>
#include <filesystem>
#include <thread>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Apply : public LoadTest {
 protected:
  std::string id() const { return by_engine("id integer primary key", "id serial primary key"); }
  std::string token() const { return by_engine("default (hex(randomblob(8)))", "default gen_random_uuid()"); }

  /// A time that lies after all earlier runs, and before all later ones.
  std::string time_between_runs() {
    constexpr std::chrono::milliseconds kFinerThanSqliteTells(2);
    std::this_thread::sleep_for(kFinerThanSqliteTells);
    const std::string now =
        db.value(by_engine("select strftime('%Y-%m-%d %H:%M:%f')", "select clock_timestamp() at time zone 'UTC'"));
    std::this_thread::sleep_for(kFinerThanSqliteTells);
    return "'" + now + "'";
  }

  void preview_shop(const std::string& products, const std::string& sales, const std::string& more = "") {
    folder.write("products.csv", products);
    folder.write("sales.csv", sales);
    folder.write("job.toml",
                 "[[load]]\nfile = 'products.csv'\ntable = 'products'\nkey = 'sku'\n"
                 "[[load]]\nfile = 'sales.csv'\ntable = 't'\nkey = 'n'\nlook-up = 'product=products.sku'\n" +
                     more);
    const Outcome outcome = run("run job.toml --dry-run --changes plan.jsonl");
    ASSERT_EQ(outcome.exit, 0) << outcome;
  }
};
ON_BOTH_ENGINES(Apply);

TEST_P(Apply, GivesStampsAndMarksItsOwnTime) {
  db.execute(
      "create table t(k int primary key, v text, born timestamp, touched timestamp, gone timestamp);"
      "insert into t(k, v) values (1, 'a'), (2, 'b'), (3, 'c')");
  const std::string flags = "--mode sync --stamp touched --stamp born --insert-only born --soft-delete gone";
  expect_success(load("k,v\n1,A\n2,b\n4,d\n", flags + " --dry-run --changes plan.jsonl"),
                 {.inserts = 1, .changed = 1, .unchanged = 1, .deletes = 1});
  const std::string between = time_between_runs();
  expect_success(run("apply plan.jsonl --changes done.jsonl --json"), {.inserts = 1, .changed = 1, .deletes = 1});
  expect_rows("select k from t where k <> 3 and touched > " + between, {"1", "4"});
  expect_rows("select k from t where born is not null or born > " + between, {"4"});
  expect_rows("select k from t where gone > " + between, {"3"});
  expect_rows("select k from t where born = touched", {"4"});

  expect_refused_run("undo plan.jsonl --json", {4, {}, {"touched", "gone", "--no-compare", "loses"}});
  expect_success(run("undo done.jsonl --json"), {.changed = 2, .deletes = 1});
  expect_table({"1|a|~|~|~", "2|b|~|~|~", "3|c|~|~|~"});
}

TEST_P(Apply, SpellsItsTimeAsTheLoadWould) {
  db.execute("create table t(k int primary key, day text)");
  expect_success(load("k\n1\n", "--stamp day --type day=date --dry-run --changes plan.jsonl"), {.inserts = 1});
  expect_success(run("apply plan.jsonl --json"), {.inserts = 1});
  expect_rows("select length(day) from t", {"10"});
}

TEST_P(Apply, KeepsTheTimeOfAHistoryAndThePreviewSaysSo) {
  db.execute("create table t(k int, v text, since timestamp, until timestamp)");
  const Outcome preview = load("k,v\n1,a\n", "--key k --history since,until --dry-run --changes plan.jsonl");
  expect_mentions(preview.report().wording("/notices"), {"time of the preview"});
  const std::string between = time_between_runs();
  expect_success(run("apply plan.jsonl --json"), {.inserts = 1});
  expect_rows("select k from t where since < " + between, {"1"});
}

TEST_P(Apply, RecordsWhatTheTableGaveItsRows) {
  db.execute("create table t(k int primary key, token text " + token() + ")");
  expect_success(load("k\n1\n2\n", "--dry-run --changes plan.jsonl"), {.inserts = 2});
  const Outcome outcome = run("apply plan.jsonl --changes done.jsonl --json");
  EXPECT_EQ(outcome.report().at("/notices"), "[]");
  expect_mentions(folder.read("done.jsonl"), {R"("preview":false)", db.value("select token from t where k = 1")});
  db.execute("update t set token = 'mine' where k = 2");
  expect_refused_run("undo done.jsonl --json", {4, {3}, {"mine"}});
  expect_success(run("undo done.jsonl --skip-conflicts --json"), {.deletes = 1, .skipped = 1});
  expect_table({"2|mine"});
}

TEST_P(Apply, RecordsOnlyWhatItWrote) {
  db.execute("create table t(k int primary key, v text)");
  expect_success(load("k,v\n1,a\n2,b\n", "--dry-run --changes plan.jsonl"), {.inserts = 2});
  db.execute("insert into t values (2, 'b')");
  expect_success(run("apply plan.jsonl --skip-conflicts --changes done.jsonl --json"), {.inserts = 1, .skipped = 1});
  expect_success(run("undo done.jsonl --json"), {.deletes = 1});
  expect_table({"2|b"});
}

TEST_P(Apply, CountsTheEqualRowsThatAnAppendFinds) {
  db.execute("create table t(v text)");
  expect_success(load("v\nx\n", "--mode append --dry-run --changes plan.jsonl"), {.inserts = 1});
  db.execute("insert into t values ('x'), ('x')");
  expect_success(run("apply plan.jsonl --changes done.jsonl --json"), {.inserts = 1});
  expect_success(run("undo done.jsonl --json"), {.deletes = 1});
  expect_refused_run("undo done.jsonl --json", {.exit = 4});
}

TEST_P(Apply, WithNoRecordWarnsOfWhatAnUndoCouldNotKnow) {
  db.execute("create table t(" + id() + ", k int unique, state text default 'new', token text " + token() + ")");
  expect_success(load("k\n1\n2\n", "--key k --dry-run --changes plan.jsonl"), {.inserts = 2});
  expect_mentions(run("apply plan.jsonl").err, {"token", "--changes"});
  expect_refused_run("undo plan.jsonl --skip-conflicts --json", {4, {}, {"--no-compare token"}});
  expect_refused_run("undo plan.jsonl --no-compare tokens --json", {2, {}, {"tokens"}});
  expect_refused_run("undo plan.jsonl --no-compare k --json", {2, {}, {"finds its rows"}});
  db.execute("update t set state = 'paid' where k = 2");
  expect_refused_run("undo plan.jsonl --no-compare token --json", {4, {3}, {R"(expected state "new")"}});
  expect_success(run("undo plan.jsonl --no-compare token --no-compare state --json"), {.deletes = 2});
}

TEST_P(Apply, SkipsTheRowsWhoseLookedUpParentItSkips) {
  db.execute("create table products(" + id() +
             ", sku text unique, price int); insert into products(sku, price) values ('OLD', 1);"
             "create table t(n int primary key, product int); insert into t values (4, null)");
  preview_shop("sku,price\nOLD,2\nMUG,8\nTRAY,20\n", "n,product\n1,MUG\n2,TRAY\n3,OLD\n4,TRAY\n");
  db.execute("delete from products where sku = 'OLD'; insert into products values (3, 'TRAY', 99)");
  const Outcome outcome = run("apply plan.jsonl --skip-conflicts --json");
  expect_success(outcome, {.inserts = 2, .skipped = 5});
  expect_mentions(outcome.report().wording("/notices"), {"that was skipped"});
  expect_table({"1|2", "4|~"});
}

TEST_P(Apply, DoesNotCloseAVersionWhoseSuccessorItSkips) {
  db.execute("create table products(" + id() +
             ", sku text unique); create table t(n int, product int, since date, until date);"
             "insert into t values (1, null, '2026-01-01', null)");
  preview_shop("sku\nMUG\n", "n,product\n1,MUG\n", "history = 'since,until'\n");
  db.execute("insert into products values (9, 'MUG')");
  expect_success(run("apply plan.jsonl --skip-conflicts --json"), {.skipped = 3});
  expect_table({"1|~|2026-01-01|~"});
}

TEST_P(Apply, SkipsARowWhoseIdAStrangerHasTaken) {
  db.execute("create table products(" + id() + ", sku text unique); create table t(n int primary key, product int)");
  preview_shop("sku\nMUG\nTRAY\n", "n,product\n1,MUG\n2,TRAY\n");
  db.execute("insert into products values (1, 'KETTLE')");
  expect_refused_run("apply plan.jsonl --json", {3, {2}, {"--skip-conflicts"}});
  expect_success(run("apply plan.jsonl --skip-conflicts --json"), {.inserts = 2, .skipped = 2});
  expect_rows("select n, sku from t left join products on id = product", {"2|TRAY"});
}

TEST_P(Apply, ItsUndoKeepsTheParentOfARowThatItSkips) {
  for (const std::string reference : {"", "references products", "references products on delete cascade"}) {
    SCOPED_TRACE(reference);
    db.execute("drop table if exists t; drop table if exists products; create table products(" + id() +
               ", sku text unique); create table t(n int primary key, qty int, product int " + reference + ")");
    for (const char* name : {"plan.jsonl", "done.jsonl"}) std::filesystem::remove(folder.path(name));
    preview_shop("sku\nMUG\nTRAY\nJUG\n", "n,product\n1,MUG\n2,TRAY\n3,JUG\n");
    expect_success(run("apply plan.jsonl --changes done.jsonl --json"), {.inserts = 6});
    db.execute("update t set qty = 5 where n = 2; delete from t where n = 3");
    expect_success(run("undo done.jsonl --skip-conflicts --json"), {.deletes = 3, .skipped = 3});
    expect_rows("select sku, qty from products left join t on id = product", {"TRAY|5"});
  }
}

}  // namespace
}  // namespace upsert::test
