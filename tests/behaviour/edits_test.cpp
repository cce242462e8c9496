// A file that someone has edited, loaded against its base.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Edits : public LoadTest {
 protected:
  /// Makes the table, whose ids it generates itself, and exports it as the base.
  void send(const std::string& columns, const std::string& rows, const std::string& name = "sent.csv") {
    db.execute(fmt::format("create table t(id {} primary key, {}); insert into t {}", by_engine("integer", "serial"),
                           columns, rows));
    ASSERT_EQ(run("export --table t --to " + name).exit, 0);
  }

  void send_mugs() {
    send("name text, stock int default 0", "(name, stock) values ('mug', 1), ('tray', 2), ('pin', 3)");
  }

  const std::string base = "--base sent.csv ";
  const std::string sync = "--base sent.csv --mode sync ";
  const std::string mugs = "id,name,stock\n1,mug,1\n2,tray,2\n3,pin,3\n";
};
ON_BOTH_ENGINES(Edits);

TEST_P(Edits, OnlyEditedCellsAreWritten) {
  send_mugs();
  db.execute("update t set stock = stock + 10; delete from t where id = 3; insert into t (name) values ('cup')");
  expect_load("id,name,stock\n1,jug,1\n3,pin,3\n9,pot,4\n", base, {.inserts = 1, .changed = 1, .unchanged = 1});
  expect_rows("select id, name, stock from t where name <> 'cup'", {"1|jug|11", "2|tray|12", "9|pot|4"});
}

TEST_P(Edits, EachConflictSaysWhereItIsAndWhatBothSidesDid) {
  send_mugs();
  db.execute("update t set stock = 7 where id <> 2; delete from t where id = 2; insert into t values (8, 'cup', 0)");
  const std::string edited = "id,name,stock\n1,mug,5\n2,dish,2\n8,pot,0\n9,jug,0\n";
  expect_refusal(edited, sync,
                 {4,
                  {2, 3, 4, 4},
                  {"the base has stock 1, the file stock 5, and the table now stock 7", "no longer has it",
                   R"(adds this row with name "pot", and the table now has it with name "cup")", "sent.csv",
                   "had stock 3 and now has stock 7"}});
  expect_mentions(expect_load(edited, sync + "--skip-conflicts", {.inserts = 1, .skipped = 3}),
                  {"skipped a conflict at id 1", "skipped a conflict at id 3"});
  expect_table({"1|mug|7", "3|pin|7", "8|cup|0", "9|jug|0"});
}

TEST_P(Edits, ADeleteIsCheckedInTheColumnsThatOnlyTheBaseHas) {
  send_mugs();
  db.execute("update t set stock = 7 where id = 3");
  expect_refusal("id,name\n1,mug\n2,tray\n", sync, {4, {4}, {"now has stock 7"}});
}

TEST_P(Edits, AColumnThatOnlyTheFileHasWasEmpty) {
  send_mugs();
  db.execute("alter table t add column note text; update t set note = 'theirs' where id = 2");
  expect_refusal("id,note\n2,mine\n", base, {4, {2}});
  expect_load("id,note,size\n1,mine,\n2,,\n3,,7\n", base + "--add-columns", {.changed = 2, .unchanged = 1});
  expect_rows("select note, size from t", {"mine|~", "theirs|~", "~|7"});
}

TEST_P(Edits, TextThatLosesItsQuotesIsNoEdit) {
  db.execute(
      "create table t(k text primary key, v text, w text); insert into t values ('a ', ' x', ''), ('b ', 'y ', '')");
  ASSERT_EQ(run("export --table t --to sent.csv").exit, 0);
  db.execute("update t set v = 'theirs', w = 'theirs'; delete from t where k = 'b '");
  expect_load("k,v,w\na , x,\nb ,y ,\n", sync, {.unchanged = 2});
}

TEST_P(Edits, ACopiedRowThatKeepsItsKeyIsABadRow) {
  send_mugs();
  expect_refusal(mugs + "1,jug,1\n", base, {3, {5}, {"already on line 2"}});
  expect_load(mugs + "1,jug,1\n", base + "--duplicates first", {.unchanged = 3, .duplicates = 1});
  expect_load(mugs + "1,jug,1\n", base + "--duplicates last", {.changed = 1, .unchanged = 2, .duplicates = 1});
}

TEST_P(Edits, ABadRowIsSetAsideAndItsRowStays) {
  send_mugs();
  expect_load("id,name,stock\n1,jug,1\n2,tray,many\n,cup,lots\n,pot,\n", sync + "--rejects bad.jsonl --max-rejects 2",
              {.inserts = 1, .changed = 1, .deletes = 1, .rejects = 2});
  expect_table({"1|jug|1", "2|tray|2", by_engine("4", db.value("select max(id) from t")) + "|pot|0"});
  expect_mentions(folder.read("bad.jsonl"), {"many", "lots"});
}

TEST_P(Edits, ABaseThatCannotBeWhatTheTableHeldIsRefused) {
  send_mugs();
  expect_refusal(mugs, "--base absent.csv", {5, {}, {"absent.csv"}});
  expect_refusal(mugs, "--base ./in.csv", {2, {}, {"before the edits"}});
  folder.write("sent.csv", "id,name,stock\n1,mug\n");
  expect_refusal(mugs, base + "--rejects bad.jsonl --max-rejects 9", {3, {2}, {"sent.csv"}});
  folder.write("sent.csv", mugs + ",cup,1\n");
  expect_refusal(mugs, base, {3, {}, {"records with no id"}});
}

TEST_P(Edits, OptionsThatCannotApplyAreRefused) {
  send_mugs();
  for (const char* flags : {"--mode append", "--mode delete", "--newer stock", "--delete-when stock=0",
                            "--history a,b --as-of-column name"}) {
    expect_refusal(mugs, base + flags, {2, {}, {"--base", "contradict"}});
  }
  expect_refusal(mugs, "--skip-conflicts", {2, {}, {"needs --base"}});
  db.execute("drop table t; create table t(id int, name text, stock int)");
  expect_refusal(mugs, sync, {2, {}, {"--base needs a --key"}});
}

TEST_P(Edits, AModeLimitsWhatIsWritten) {
  send_mugs();
  const std::string edited = "id,name,stock\n1,jug,1\n2,tray,2\n,cup,\n9,pot,4\n";
  expect_load(edited, base + "--mode insert", {.inserts = 2, .skipped = 2});
  expect_rows("select name from t", {"mug", "tray", "pin", "cup", "pot"});
  db.execute("delete from t where id > 3");
  expect_load(edited, base + "--mode update", {.changed = 1, .unchanged = 1, .skipped = 2});
}

TEST_P(Edits, GuardsJudgeTheRowsThatWereSent) {
  send("name text", "(name) select 'mug' from " + numbers_to(20));
  db.execute("insert into t (name) select 'since' from " + numbers_to(500));
  expect_refusal("id,name\n1,mug\n", sync, {4, {}, {"19 of 20 rows"}});
  expect_refusal("id,name\n1,jug\n2,jug\n", base + "--max-changes 1", {4, {}, {"--max-changes 2"}});
  expect_refusal("id,name\n", sync, {4, {}, {"no records"}});
}

TEST_P(Edits, ANewKeyThatLooksLikeAnAddedRowsIsRefused) {
  db.execute("create table t(sku text primary key); insert into t values ('MUG')");
  folder.write("sent.csv", "sku\n");
  expect_refusal("sku\nmug\n", sync, {4, {2}, {"looks like"}});
}

TEST_P(Edits, StampsAndSoftDeletesGoOnlyToEditedRows) {
  send_mugs();
  db.execute("alter table t add column who text; alter table t add column gone timestamp");
  db.execute("update t set gone = '2031-01-01 00:00:00' where id = 2");
  const std::string flags = sync + "--set who=me --soft-delete gone";
  expect_refusal("id,name,stock\n1,mug,1\n2,dish,2\n3,pin,3\n", flags, {4, {3}});
  expect_load("id,name,stock\n1,jug,1\n2,tray,2\n", flags, {.changed = 1, .unchanged = 1, .deletes = 1});
  expect_rows("select name, who, cast(gone is null as int) from t", {"jug|me|1", "tray|~|0", "pin|me|0"});
}

TEST_P(Edits, ANewVersionKeepsWhatTheApplicationChanged) {
  db.execute(
      "create table t(k int, v text, w text, since date, until date); insert into t values (1, 'a', 'theirs', "
      "'2031-01-01', null)");
  folder.write("sent.csv", "k,v,w\n1,a,sent\n");
  expect_load("k,v,w\n1,mine,sent\n", sync + "--key k --history since,until --as-of 2031-02-01", {.changed = 1});
  expect_table({"1|a|theirs|2031-01-01|2031-02-01", "1|mine|theirs|2031-02-01|~"});
}

TEST_P(Edits, BothFilesAreLookedUp) {
  db.execute("create table p(id int primary key, name text); insert into p values (7, 'x'), (8, 'y'), (9, 'z')");
  send("p int", "(p) values (7), (9)");
  folder.write("sent.csv", "id,p\n1,x\n2,x\n");
  expect_load("id,p\n1,y\n2,x\n,z\n", base + "--look-up p=p.name", {.inserts = 1, .changed = 1, .unchanged = 1});
  expect_rows("select p from t", {"8", "9", "9"});
}

TEST_P(Edits, ATableWithATriggerIsCheckedAndUndone) {
  send_mugs();
  db.execute("create table seen(id int)");
  add_trigger("after insert", "insert into seen values (new.id)");
  db.execute("update t set name = 'theirs' where id = 2");
  const Rows before = db.rows("select * from t");
  expect_success(load("id,name,stock\n1,jug,1\n2,mine,2\n,cup,\n,cup,\n",
                      sync + "--skip-conflicts --changes c.jsonl --log-table loads"),
                 {.inserts = 2, .changed = 1, .deletes = 1, .skipped = 1});
  expect_rows("select inserts from loads", {"2"});
  expect_success(run("undo c.jsonl --json"), {.inserts = 1, .changed = 1, .deletes = 2});
  expect_table(before);
}

TEST_P(Edits, NewRowsAreFoundAgainWhateverTheirDefaults) {
  send("a int default 1, b int default 2, c int default 3", "(a) values (0)");
  // Each row fits the next record too.
  expect_load("id,a,b,c\n,1,,\n,,2,\n,1,5,\n,7,2,\n,1,,9\n,,2,9\n,,,3\n", base, {.inserts = 7});
}

TEST_P(Edits, ANewRowGetsNoIdThatEitherFileHas) {
  send_mugs();
  expect_load("id,name,stock\n1,mug,1\n2,tray,2\n,cup,\n", sync, {.inserts = 1, .unchanged = 2, .deletes = 1});
  expect_rows("select name from t where id > 3", {"cup"});
  const std::string next = db.value("select max(id) + 1 from t");
  expect_load("id,name,stock\n,pot,\n" + next + ",jug,0\n", base, {.inserts = 2});
}

TEST_P(Edits, NewRowsAreFoundInATableThatIsOtherwiseOnlyLookedUp) {
  send("name text", "(name) select 'row ' || n from " + numbers_to(60'000));
  db.execute("insert into t (name) values ('cup')" + by_engine("", "; analyze t"));
  folder.write("sent.csv", "id,name\n");
  expect_success(load("id,name\n,cup\n", base), {.unchanged = 1});
}

TEST_P(Edits, ANewRowGetsAUuidFromItsColumnsDefault) {
  const std::string random =
      by_engine("(lower(printf('%s-0000-4000-8000-%s', hex(randomblob(4)), hex(randomblob(6)))))", "gen_random_uuid()");
  db.execute(fmt::format("create table t(id uuid primary key default {}, name text, stock int default 7)", random));
  folder.write("sent.csv", "id,name,stock\n");
  const std::string edited = "id,name,stock\n,pot,1\n" + for_numbers(1, 1200, ",cup,\n");
  expect_success(load(edited, base + "--dry-run --changes plan.jsonl"), {.inserts = 1201});
  expect_success(run("apply plan.jsonl --json"), {.inserts = 1201});
  expect_load(edited + ",cup,\n", base, {.inserts = 1, .unchanged = 1201});
  expect_success(run("undo plan.jsonl --json"), {.deletes = 1201});
  expect_rows("select name, stock from t where id is not null", {"cup|7"});

  db.execute(
      "drop table t; create table t(id uuid primary key default '00000000-0000-0000-0000-000000000000', name text, "
      "stock int)");
  expect_refusal(edited, base, {3, {}, {"gives each another"}});
}

TEST_P(Edits, ANewRowNeedsTheRestOfItsKey) {
  send_mugs();
  expect_refusal(mugs + ",cup,\n", base + "--key stock,id", {3, {5}, {"id is empty"}});
  expect_load(mugs + ",cup,5\n", base + "--key stock,id", {.inserts = 1, .unchanged = 3});
}

TEST_P(Edits, WhatASpreadsheetMakesOfTheBasesNumbersIsNoEdit) {
  send("big bigint, code text",
       "(big, code) values (1234567890123456789, '0150'), (1234567890123456789, '1E5'),"
       "(10, '4111111111111111111'), (10, '4111111111111111111'), (1234567890123456789, '150')");
  const std::string saved =
      "id,big,code\n1,1.23456789012346E+018,150\n2,1234567890123450000,100000\n"
      "3,11,4.11111111111111E+018\n4,10,4.11111E+18\n5,1234567890123456780,0150\n";
  expect_mentions(expect_load(saved, base, {.changed = 2, .unchanged = 3}), {"6 cells", "spreadsheet"});
  expect_table({"1|1234567890123456789|0150", "2|1234567890123456789|1E5", "3|11|4111111111111111111",
                "4|10|4111111111111111111", "5|1234567890123456780|0150"});

  ASSERT_EQ(run("export --table t --to sent.xlsx").exit, 0);
  expect_load("id,code\n1,150\n", "--base sent.xlsx", {.changed = 1});
}

TEST_P(Edits, ATotalIsNoNewRow) {
  send_mugs();
  expect_refusal(mugs + ",Total,6\n", base, {3, {5}, {"looks like a total"}});
  // That flag would also take the last row from the base.
  EXPECT_THAT(load(mugs + ",Total,6\n", base).out, testing::Not(testing::HasSubstr("skip-footer")));
  expect_mentions(load(mugs + ",Total,6\n", base + "--skip-footer 1").out, {"base-footer-skipped"});
}

TEST_P(Edits, APreviewsNewRowsGetTheirIdsFromTheOneApply) {
  send_mugs();
  folder.write(file, mugs + ",mug,1\n");
  expect_mentions(run("diff in.csv --table t --changes plan.jsonl " + base).out, {"+ (new)   name mug, stock 1"});
  db.execute("insert into t (name) values ('since')");
  expect_success(run("apply plan.jsonl --json"), {.inserts = 1});
  expect_refused_run("apply plan.jsonl --json", {4, {2}, {"found id 5"}});
  db.execute("insert into t (name, stock) values ('mug', 1)");
  expect_refused_run("undo plan.jsonl --json", {4, {2}, {"more such rows"}});
  db.execute("delete from t where id = 6");
  expect_success(run("undo plan.jsonl --json"), {.deletes = 1});
  expect_rows("select id from t", {"1", "2", "3", "4"});
}

TEST_P(Edits, AJobFindsItsBaseBesideItself) {
  send_mugs();
  folder.write("job/sent.csv", mugs);
  folder.write("job/in.jsonl", "{\"id\": 1, \"name\": \"jug\"}\n{\"name\": \"cup\"}\n");
  folder.write("job/job.toml", "[[load]]\nfile = 'in.jsonl'\nbase = 'sent.csv'\ntable = 't'\n");
  folder.write("sent.csv", "");
  expect_run("run job/job.toml --json", {.inserts = 1, .changed = 1});
  expect_refused_run("run job/job.toml --json --report job/sent.csv", {2});
}

TEST_P(Edits, AWorkbookThatLibreOfficeHasSavedHasOnlyItsEdits) {
  const std::string line_end = by_engine("char(13, 10)", "E'\\r\\n'");
  send(
      "name text, stock int, ratio double precision, price numeric(20, 4), big bigint, due date, at timestamp, ok "
      "boolean",
      "(name, stock, ratio, price, big, due, at, ok) values "
      "('007', 1, 0.30000000000000004, 19.99, 9007199254740993, '2031-01-31', '2031-01-31 10:20:30.123456', true), "
      "(' two' || " +
          line_end +
          " || 'lines ', 2, 1e-20, 1234567890.1234, -1, '1899-12-31', '2031-01-31 23:59:59.999', false), "
          "('', 3, 123456789.12345679, 0, 0, '1900-02-28', '1999-12-31 00:00:01', null), "
          "('=1+1', 4, null, null, null, null, null, null), ('gone', 5, null, null, null, null, null, null)",
      "sent.xlsx");
  const std::string script =
      "import openpyxl\n"
      "book = openpyxl.load_workbook('sent.xlsx'); sheet = book.active\n"
      "sheet['C5'] = '=C2+C3+40'; sheet.delete_rows(6); sheet['B6'] = 'cup'; book.save('edited.xlsx')\n";
  run_program({PACKAGED_PYTHON, "-c", script}, {.folder = folder.path()});
  run_program({SOFFICE, "-env:UserInstallation=file://" + folder.path("profile"), "--headless", "--convert-to", "xlsx",
               "--outdir", "saved", "sent.xlsx", "edited.xlsx"},
              {.folder = folder.path()});

  expect_run("load saved/sent.xlsx --base sent.xlsx --table t --mode sync --json", {.unchanged = 5});
  db.execute(
      "update t set name = 'theirs', ratio = 1, price = 1, big = 1, due = null, at = null, ok = null where id < 4");
  expect_run("load saved/sent.xlsx --base sent.xlsx --table t --mode sync --json", {.unchanged = 5});
  expect_run("load saved/edited.xlsx --base sent.xlsx --table t --mode sync --json",
             {.inserts = 1, .changed = 1, .unchanged = 3, .deletes = 1});
  expect_rows("select name, stock from t", {"theirs|1", "theirs|2", "theirs|3", "=1+1|43", "cup|~"});
}

}  // namespace
}  // namespace upsert::test
