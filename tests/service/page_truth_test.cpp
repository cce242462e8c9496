// What the page says must stay true beside other people, other programs, restarts and odd files.
#include <chrono>
#include <csignal>
#include <filesystem>
#include <utility>

#include "tests/service/page_test.h"

namespace upsert::test {
namespace {

class PageTruth : public PageTest {
 protected:
  void restart(std::string_view job) {
    browser.reset();
    service->signal(SIGTERM);
    finish(*service);
    visit(job, "--state state");
  }

  std::string states() { return browser->texts("#runs .status"); }
};
ON_SQLITE(PageTruth);

TEST_P(PageTruth, SaysWhatReallyHappensToARow) {
  db.execute(
      "create table h(k int, v text, since date, until date); create table s(k int primary key, gone timestamp);"
      "insert into h values (1, 'a', '2020-01-01', null), (2, 'b', '2020-01-01', null), (2, 'x', '2019-01-01', "
      "'2020-01-01');"
      "insert into s(k) values (1), (2)");
  visit(
      "[defaults]\nmode = 'sync'\nkey = 'k'\n[[load]]\ntable = 'h'\nhistory = 'since,until'\n[[load]]\ntable = "
      "'s'\nsoft-delete = 'gone'\n");
  drop("h", "h.csv", "k,v\n1,A\n3,c\n4,d\n");
  for (const bool is_committed : {false, true}) {
    if (is_committed) click_to_show("#commit");
    EXPECT_EQ(browser->texts(".rows th span"), "new version|insert|insert|closed");
    EXPECT_EQ(browser->texts(".filter label"), "new versions|inserts|closed");
    expect_text(".outcome", {"2 -> 3 current versions"});
    expect_text("#meaning", {"2 inserts, 1 new version, 1 closed"});
  }
  drop("s", "s.csv", "k\n1\n");
  EXPECT_EQ(browser->texts(".rows th span, .counts .deletes dt"), "marked as deleted|marked as deleted");
  expect_text("#meaning", {": 1 marked as deleted."});
}

TEST_P(PageTruth, LearnsOfAColleaguesCommit) {
  visit(kOneLoad);
  drop("t", "mine.csv", "k,v\n1,A\n2,b\n");
  commit("k,v\n2,theirs\n");
  browser->await_text("#meaning", "has changed since this preview, so make a new one. Committed since: in.csv");
  EXPECT_EQ(states(), "committed|outdated");
  EXPECT_EQ(buttons(), "");

  // The commit is pressed before the page has heard.
  drop("t", "mine.csv", "k,v\n1,A\n2,theirs\n");
  browser->evaluate("Object.defineProperty(document, 'hidden', {value: true}).hidden");
  commit("k,v\n2,again\n");
  click_to_show("#commit");
  expect_text("#error", {"the commit did not happen", "something else has been committed"});
  expect_table({"1|a", "2|again"});
}

TEST_P(PageTruth, ASecondClickOnUndoCommitsNothing) {
  visit(kOneLoad);
  drop("t", "in.csv", "k,v\n1,A\n");
  click_to_show("#commit");
  // The second click comes at the worst moment: just after the commit button has appeared.
  browser->evaluate(
      "new MutationObserver(() => setTimeout(() => document.getElementById('commit').click()))"
      ".observe(document.getElementById('meaning'), {childList: true})");
  click_to_show("#undo");
  EXPECT_EQ(buttons(), "Discard|Commit the undo");
  expect_table({"1|A", "2|b"});
}

TEST_P(PageTruth, UndoesAllButTheRowsThatHaveChangedSince) {
  visit(kOneLoad);
  drop("t", "big.csv", "k,v\n" + for_numbers(3, 42, "{0},v\n"));
  click_to_show("#commit");
  commit("k,v\n" + for_numbers(3, 32, "{0},edited\n"));
  click_to_show("#undo");
  expect_text("#meaning", {"Nothing was undone", "Committed since: in.csv"});
  EXPECT_EQ(browser->texts(".all-problems output"), "30");
  click_to_show("#skip");
  expect_text("#meaning", {"10 deletes, 30 skipped", "Committed since: in.csv"});
  expect_text(".load .all-problems", {"left alone", "line 31", "at k 32"});
  click_to_show("#commit");
  expect_rows("select v, count(*) from t group by v", {"a|1", "b|1", "edited|30"});
  EXPECT_EQ(states(), "committed|applied|failed|committed|partly undone|applied");
}

TEST_P(PageTruth, ARunKeepsItsTableAndDatabaseWhateverTheJobCallsThem) {
  db.execute("create table u(k integer, v text)");
  visit(kOneLoad, "--state state");
  drop("t", "in.csv", "k,v\n3,c\n");
  const std::string to_u = "[[load]]\nname = 't'\ntable = 'u'\nkey = 'k'\n";
  restart(to_u);
  open_run(1);
  expect_text("#meaning", {"another job or database"});
  EXPECT_EQ(buttons(), "");

  const std::filesystem::path stored = std::exchange(url, "other.db");
  restart(kOneLoad);
  EXPECT_EQ(states(), "expired");

  url = stored;
  restart(to_u + "[[load]]\nname = 'renamed'\ntable = 'T'\nkey = 'k'\n");
  open_run(1);
  expect_text("#meaning", {"to table t "});
  click_to_show("#commit");
  expect_table({"1|a", "2|b", "3|c"});

  url = stored.parent_path() / "." / stored.filename();
  restart(kOneLoad);
  open_run(1);
  click_to_show("#undo");
  click_to_show("#commit");
  expect_table({"1|a", "2|b"});
}

TEST_P(PageTruth, OffersTheSheetsBehindABlankOneAndWarnsOfThoseLeftOut) {
  db.execute("insert into t values (3, 'c')");
  visit(std::string(kOneLoad) + "mode = 'sync'\n");
  with_openpyxl(R"(
from openpyxl.chart import BarChart, Reference
for first in 'blank', 'chart', 'cover':
  book = openpyxl.Workbook()
  book.create_sheet('Empty')
  for k, name in enumerate(['May', 'June', 'July'], 1):
    sheet = book.create_sheet(name); sheet.append(['k', 'v']); sheet.append([k, name])
  chart = BarChart(); chart.add_data(Reference(sheet, 1, 2))
  if first == 'chart': book.active.add_chart(chart); book.create_chartsheet('Chart', 0).add_chart(BarChart())
  if first == 'cover': book.active['B2'] = 'Sales'
  book.save(first + '.xlsx'))");
  for (const std::string first : {"cover", "chart", "blank"}) {
    drop(folder.path(first + ".xlsx"));
    expect_mentions(browser->evaluate("asked.textContent"), {"MayJuneJuly"});
  }
  answer("sheet", "June");
  expect_text("#meaning", {"sheet June,", "2 deletes", R"(Take care: the same headings are on "May")"});
  answer("sheet", "June/May/July");
  EXPECT_EQ(browser->texts("#meaning"), "Commit blank.xlsx, sheets June, May, July, to table t (load t): 3 changed.");
  click_to_show("#commit");
  expect_table({"1|May", "2|June", "3|July"});
}

TEST_P(PageTruth, AsksAboutDatesOnlyIfAnAnswerHelps) {
  db.execute("create table d(k integer primary key, day date)");
  visit(
      "[defaults]\ntable = 'd'\n[[load]]\nname = 'strict'\n[[load]]\nname = 'lax'\nrejects = 'bad.jsonl'\nmax-rejects "
      "= 5\n");
  drop("strict", "in.csv", "k,day\n1,2024-02-30\n");
  EXPECT_EQ(browser->texts("#questions"), "");
  expect_text(".problems", {"a date that the calendar has"});

  drop("lax", "in.csv", "k,day\n1,03/04/2024\n2,2024-05-06\n3,2024-02-30\n");
  EXPECT_EQ(buttons(), "Discard");
  answer("dates", "day-first");
  expect_text("#meaning", {"2 inserts, 1 reject"});
  click_to_show("#commit");
  expect_rows("select * from d", {"1|2024-04-03", "2|2024-05-06"});
}

TEST_P(PageTruth, ASearchShowsItsKeyFirstAndWhatChangesInIt) {
  db.execute("create table w(k integer primary key" + for_numbers(1, 29, ", c{0} text") + "); insert into w select n" +
             for_numbers(1, 29, ", 'some words 42-{0}'") + " from " + numbers_to(150));
  visit("[[load]]\ntable = 'w'\n");
  drop("w", "wide.csv",
       "k" + for_numbers(1, 29, ",c{0}") + "\n1" + for_numbers(1, 29, ",new") + "\n" +
           for_numbers(2, 150, "{0}" + for_numbers(1, 28, ",some words 42-{0}") + ",new {0}\n"));
  expect_text(".downloads", {"Download all 150"});
  browser->set_value("[type=search]", "42");
  browser->await_text("td.key", "42|1|2|");
  browser->evaluate("document.querySelector('.list').scrollIntoView()");
  EXPECT_TRUE(browser->is_in_sight("tbody .altered ins"));
}

TEST_P(PageTruth, ShowsHowEachRunEndedEvenOnAPhone) {
  visit(kOneLoad);
  browser->become_a_phone();
  drop("t", "long.csv", "k,v\n" + for_numbers(3, 200, "{0},v\n"));
  browser->evaluate("scrollTo(0, 4000)");
  click_to_show("#commit");
  EXPECT_TRUE(browser->is_in_sight("h1 .committed"));
  EXPECT_TRUE(browser->is_in_sight("#meaning"));
  click_to_show("#undo");
  click_to_show("#commit");
  post("/runs/" + preview("k,v\n3,c\n") + "/discard");
  drop("t", "a-rather-long-name-for-the-screen-of-a-phone.csv", "k,v\n3,c\n");
  EXPECT_EQ(states(), "waiting|discarded|committed|applied|undone|applied");
  EXPECT_EQ(browser->evaluate("new Set(['waiting', 'committed', 'undone'].map("
                              "state => getComputedStyle(document.querySelector(`#runs .${state}`)).color)).size"),
            "3");
  browser->evaluate("document.getElementById('history').scrollIntoView()");
  EXPECT_TRUE(browser->is_in_sight("#runs .status"));
  EXPECT_EQ(browser->texts("time"), browser->texts("#runs tr:first-child button"));
  expect_mentions(browser->texts("time"), {"GMT+9"});
}

TEST_P(PageTruth, KeepsTheCommitButtonWhileTheDatabaseIsLocked) {
  visit("wait = 0\n" + std::string(kOneLoad) + "file = '${NOT_SET_ANYWHERE}.csv'\n");
  drop("t", "in.csv", "k,v\n3,c\n");
  db.execute("begin immediate");
  click_to_show("#commit");
  expect_text("#error", {"you can try again"});
  db.execute("rollback");
  click_to_show("#commit");
  expect_table({"1|a", "2|b", "3|c"});
}

TEST_P(PageTruth, TellsThatAFileWasSavedAgainBeforeAnAnswer) {
  db.execute("create table d(day date primary key)");
  visit("[[load]]\ntable = 'd'\n");
  drop("d", "in.csv", "day\n03/04/2024\n");
  const std::string path = folder.write("in.csv", "day\n05/06/2024\n07/08/2024\n");
  std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) + std::chrono::minutes(1));
  browser->set_value("[name=dates]", "day-first");
  browser->click("#answer");
  browser->await_text("#error", "in.csv has been saved again");
}

}  // namespace
}  // namespace upsert::test
