// The main paths through the service's page, in a real browser.
#include "tests/service/page_test.h"

namespace upsert::test {
namespace {

using Page = PageTest;
ON_BOTH_ENGINES(Page);

TEST_P(Page, CommitsTheSampleWorkbookByKeyboardAndTakesItBack) {
  db.execute(read_file(source_path("samples/stocks/stocks.sql")));
  const Rows at_first = db.snapshot();
  serve("", read_file(source_path("samples/service/stocks.toml")));
  browser.emplace(address("/"));
  enter_token("wrong “token”");
  browser->await_text("#error", "token is missing or wrong");
  browser->await_true("!load.disabled");
  EXPECT_EQ(browser->evaluate("sessionStorage.length"), "0");
  enter_token("“" + token + "”");
  browser->await_text("#about", "upsert into stocks, by date, trans, symbol");

  drop(folder.write("bad.csv", "date,trans,symbol,qty,price\n2006-01-05,BUY,RHAT,<b>many,1\n"));
  expect_text(".problems", {R"(bad.csv:2: column "qty": "<b>many")"});
  EXPECT_EQ(buttons(), "");

  drop(source_path("samples/stocks/stocks_update_1.xlsx"));
  EXPECT_EQ(browser->texts("tr.update ins"), "200|10|300|20|400|30");
  EXPECT_EQ(db.snapshot(), at_first);
  for (int tabs = 0; tabs < 20 && browser->evaluate("document.activeElement.id") != "commit"; ++tabs) {
    browser->press_tab();
  }
  show([&] { browser->press_enter(); });
  EXPECT_EQ(browser->texts("h1 .status, .counts dd"), "committed|12|5|3|4|0");
  EXPECT_EQ(browser->texts("tr.update ins"), "200|10|300|20|400|30");
  EXPECT_EQ(db.value("select count(*) from stocks"), "12");
  EXPECT_EQ(browser->texts("#runs td:nth-child(n + 4)"),
            "committed|5 inserts, 3 changed|applied|5 inserts, 3 changed|failed|1 problem");

  click_to_show("#undo");
  EXPECT_EQ(browser->texts("tr.update del"), "200|10|300|20|400|30");
  expect_text("#meaning", {"Take stocks_update_1.xlsx back out of table stocks", "3 changed, 5 deletes"});
  EXPECT_EQ(db.value("select count(*) from stocks"), "12");

  // The first request to commit is lost on its way, and the second one's answer is.
  browser->evaluate(R"({
    const { open, send } = XMLHttpRequest.prototype;
    let commits = 0;
    XMLHttpRequest.prototype.open = function (method, path) {
      this.commit = path.endsWith("/apply") && ++commits;
      open.call(this, method, path);
    };
    XMLHttpRequest.prototype.send = function (body) {
      if (this.commit) this.onload = this.onerror;
      this.commit === 1 ? this.onerror() : send.call(this, body);
    };
    true })");
  click_to_show("#commit");
  expect_text("#error", {"the commit did not happen"});
  EXPECT_EQ(buttons(), "Discard|Commit the undo");
  click_to_show("#commit");
  EXPECT_EQ(browser->texts("h1 .status, #error"), "|committed");
  EXPECT_EQ(db.snapshot(), at_first);
  open_run(3);
  expect_text("#meaning", {"it has been undone"});
  EXPECT_EQ(buttons(), "");
}

TEST_P(Page, OffersOnlyTheCommitThatItDescribes) {
  db.execute(
      "create table s(k integer primary key, region text, v text);"
      "create table child(s integer references s on delete cascade);"
      "insert into s select n, 'eu', 'v' from " +
      numbers_to(50) + "; insert into child values (50), (50)");
  const std::string sync = "table = 's'\nmode = 'sync'\ncascade = true\n";
  visit("[[load]]\nname = 'eu'\nscope = ['region=eu']\n" + sync + "[[load]]\nname = 'us'\nscope = ['region=us']\n" +
        sync + "[[load]]\nname = 'log'\ntable = 't'\nmode = 'append'\nrejects = 'bad.jsonl'\nmax-rejects = 5\n");

  drop("eu", "eu.csv", "k,v\n" + for_numbers(1, 49, "{0},v\n"));
  EXPECT_EQ(
      browser->texts("#meaning"),
      "Commit eu.csv to table s, only where region=eu (load eu): 1 delete. It also deletes 2 rows of table child, "
      "which an undo cannot take back.");
  browser->set_value("#load", "us");
  EXPECT_EQ(browser->texts("#result, #decision"), "");
  open_run(1);
  EXPECT_EQ(browser->evaluate("load.value"), "eu");

  drop("eu", "short.csv", "k,v\n" + for_numbers(1, 20, "{0},v\n"));
  expect_text(".problems", {"would delete 30 of 50 rows"});
  EXPECT_EQ(browser->texts("tr.delete td:nth-child(2)") + "|", for_numbers(21, 50, "{0}|"));
  EXPECT_EQ(buttons(), "");

  drop("eu", "edit.csv", "k,v\n" + for_numbers(2, 50, "{0},v\n") + "1,new\n");
  db.execute("update s set v = 'edited' where k = 1");
  click_to_show("#commit");
  expect_text(".problems", {"edit.csv:51: ", "edited"});
  open_run(2);
  expect_text("#meaning", {"has changed since this preview"});
  EXPECT_EQ(buttons(), "");

  const std::string entries = "k,v\n3,c\nthree,dropped\n";
  drop("log", "log.csv", entries);
  expect_text("tr.reject", {"line 3", R"(column "k": "three" is not a number)", "dropped"});
  browser->click("#discard");
  browser->await_true("result.hidden && !load.disabled");
  drop("log", "log.csv", entries);
  drop("log", "log.csv", entries);
  click_to_show("#commit");
  expect_text("tr.reject", {"dropped"});
  for (int row = 2; const char* why : {"it has been committed", "has changed since this preview", "it was discarded"}) {
    open_run(row++);
    expect_text("#meaning", {why});
    EXPECT_EQ(buttons(), "");
  }
  expect_table({"1|a", "2|b", "3|c"});
}

TEST_P(Page, AdvisesAndAsksInASpreadsheetsTerms) {
  db.execute("create table e(k integer primary key, day date, amount real, who text)");
  visit("[[load]]\ntable = 'e'\n");

  drop("e", "old.xls", "\xD0\xCF\x11\xE0");
  expect_text(".problems", {"save it as .xlsx"});
  drop("e", "named.csv", "k,day,amount,person\n1,2020-01-01,1,a\n");
  expect_text(".problems", {"rename the heading to one of these: k, day, amount, who"});
  drop("e", "none.csv", "k,day,amount,who\n");
  expect_text(".notices", {"the file has no rows"});
  EXPECT_EQ(buttons(), "");
  browser->drop_files({folder.path("named.csv"), folder.path("none.csv")});
  browser->await_text("#error", "one file at a time");

  drop("e", "local.csv", "k;day;amount;who\n1;01/02/2020;1.234;Ren\xE9\n2;03/04/2020;5;b\n");
  expect_text(".problems", {"CSV UTF-8"});
  answer("encoding", "cp1252");
  expect_text(".problems ul", {"local.csv:2", "and 1 more like it, on line 3"});
  expect_text(".all-problems", {"03/04/2020"});
  browser->set_value("[name=decimal]", "comma");
  answer("dates", "day-first");
  click_to_show("#commit");
  expect_rows("select * from e", {"1|2020-02-01|1234|René", "2|2020-04-03|5|b"});

  with_openpyxl(
      "book = openpyxl.Workbook(); book.active.title = 'May'; book.create_sheet('<June>')\n"
      "for k, sheet in enumerate(book, 5): sheet.append(['k', 'who']); sheet.append([k, sheet.title])\n"
      "book.save('months.xlsx')");
  drop(folder.path("months.xlsx"));
  expect_text("#meaning", {"months.xlsx, sheet May,"});
  expect_text(".notices", {"only sheet \"May\" was read"});
  answer("sheet", "<June>");
  click_to_show("#commit");
  expect_rows("select k, who from e where k > 2", {"6|<June>"});
}

TEST_P(Page, PagesSearchesAndDownloadsEveryChangeOfAWideTable) {
  const std::string note = for_numbers(1, 400, "é{0} ");
  const std::string others = for_numbers(1, 28, ",some words {0}");
  db.execute("create table w(k integer primary key" + for_numbers(1, 28, ", c{0} text") + ", note text);" +
             "insert into w values (0" + for_numbers(1, 28, ", 'some words {0}'") + ", '" + note + "old end')");
  visit("[[load]]\ntable = 'w'\n");
  drop("w", "wide.csv",
       "k" + for_numbers(1, 28, ",c{0}") + ",note\n0" + others + "," + note + "new end\n" +
           for_numbers(1, 4999, "{0}" + std::string(28, ',') + ",note-{0}-\n"));

  EXPECT_EQ(browser->texts(".rows thead th").substr(0, 10), "k|note|c1|");
  EXPECT_EQ(browser->texts("del, ins"), "old|new");
  expect_text(".altered", {"é400 oldnew end"});
  EXPECT_LT(std::stod(browser->evaluate("document.querySelector('tr.update').offsetHeight")), 120);
  const std::string left_of_key = "document.querySelector('td.key').getBoundingClientRect().left";
  const double at_rest = std::stod(browser->evaluate(left_of_key));
  EXPECT_EQ(browser->evaluate("(rows => (rows.scrollLeft = 2000, rows.scrollLeft))(document.querySelector('.rows'))"),
            "2000");
  EXPECT_NEAR(std::stod(browser->evaluate(left_of_key)), at_rest, 1);

  browser->click("[name=next]");
  browser->await_text("td.key", "100|101|");
  browser->set_value("[name=page]", "50");
  browser->await_text("td.key", "4998|4999");
  browser->set_value("[type=search]", "NOTE-4321-");
  browser->await_text("output", "1 of 5,000 match");
  EXPECT_EQ(browser->texts("tr.insert :is(small, .key)"), "line 4323|4321");

  expect_text(".downloads", {"only these 1 of 5,000"});
  browser->download_into(folder.path());
  browser->click("[name=csv]");
  wait_until("the download", [&] { return folder.read("wide-changes-1-of-5000.csv").ends_with("\n"); });
  expect_mentions(folder.read("wide-changes-1-of-5000.csv"), {"\ninsert,4323,4321,,note-4321-,"});

  browser->set_value("[type=search]", "");
  browser->click("[value=insert]");
  browser->await_text("td.key", "0");
  browser->become_a_phone();
  EXPECT_LE(std::stoi(browser->evaluate("document.documentElement.scrollWidth")), 360);
}

}  // namespace
}  // namespace upsert::test
