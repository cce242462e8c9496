// The HTML report and the service's page, in a real browser.
#include "tests/service/browser.h"
#include "tests/service/service_test.h"

namespace upsert::test {
namespace {

using HtmlReport = LoadTest;
ON_SQLITE(HtmlReport);

TEST_P(HtmlReport, ShowsEveryValueAsText) {
  const std::string script = "</script><script>document.title = 1</script>";
  const std::string image = "<img src=x onerror=alert(1)> &amp;";
  table = "<b>t";
  db.execute(R"(create table "<b>t"(k integer, "<u>""v" text, n integer);
                insert into "<b>t" values (1, '</td><!--', 9007199254740993), (2, 'same', 1), (3, 'NULL', null))");
  const std::string csv = fmt::format(
      "k,\"<u>\"\"v\",n,<s>\n1,{},9007199254740995,\n2,same,2,\n4,{},,x\n5,\"a\x1b\r\",0,\n", script, image);
  ASSERT_EQ(load(csv, "--key k --mode sync --report out.html").exit, 0);

  Browser browser("file://" + folder.path("out.html"));
  EXPECT_EQ(browser.evaluate("document.title"), "<b>t: committed");
  EXPECT_EQ(browser.evaluate("document.querySelectorAll('main :is(script, img, b, u, s)').length"), "0");
  EXPECT_EQ(browser.texts(".counts dd"), "4|2|2|0|1");
  EXPECT_EQ(browser.texts(".bars :is(dt, dd:not(:has(progress)))"), "n|2 of 2|<u>\"v|1 of 2");
  EXPECT_EQ(browser.texts("del"), "</td><!--|9007199254740993|1");
  EXPECT_EQ(browser.texts("ins"), script + "|9007199254740995|2");
  EXPECT_EQ(browser.texts("tr.insert td"), "4|" + image + R"(|NULL|5|a\x1b\r|0)");
  EXPECT_EQ(browser.texts("tr.delete td"), "3|NULL|NULL");
  EXPECT_EQ(browser.texts("tr.delete i"), "NULL");
  expect_mentions(browser.texts(".notices"), {"<s>"});

  browser.evaluate("!document.querySelector('[type=search]').focus()");
  browser.type("ONERROR");
  EXPECT_EQ(browser.texts("td.key, output"), "1 of 5 match|4");
  browser.evaluate("!document.querySelector('[value=insert]').click()");
  EXPECT_EQ(browser.texts("td.key, output"), "0 of 5 match");
  EXPECT_EQ(browser.complaints(), "");

  // Even markup that got through could not run.
  browser.evaluate("!document.body.appendChild(document.createElement('script')).append('document.title = 1')");
  EXPECT_EQ(browser.evaluate("document.title"), "<b>t: committed");
}

TEST_P(HtmlReport, FitsAPhoneInTheDark) {
  db.execute("create table t(k integer, v text)");
  const std::string long_row = fmt::format("0,x{}\n", for_numbers(1, 600, "é"));
  ASSERT_EQ(load("k,v\n" + long_row + for_numbers(1, 1500, "{0},v\n"), "--key k --dry-run --report out.html").exit, 0);

  Browser browser("file://" + folder.path("out.html"));
  browser.emulate_phone_in_the_dark();
  expect_mentions(browser.texts(".changes"), {"é… 1,201 bytes in all", "200 of 1,501 changes"});
  EXPECT_EQ(browser.evaluate("document.documentElement.scrollWidth"), "360");
  EXPECT_EQ(browser.evaluate("(rows => rows.scrollWidth - rows.clientWidth)(document.querySelector('.rows'))"), "0");
  EXPECT_EQ(browser.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(15, 18, 24)");
}

using Page = ServiceTest;
ON_BOTH_ENGINES(Page);

TEST_P(Page, PreviewsADroppedWorkbookAndCommitsItByKeyboard) {
  db.execute(read_file(source_path("samples/stocks/stocks.sql")));
  serve("", "[[load]]\ntable = 'stocks'\nkey = ['date', 'trans', 'symbol']\n");
  Browser browser(address("/"));
  browser.type("wrong");
  browser.press_enter();
  browser.await_text("#error", "token");
  browser.evaluate("!document.activeElement.select()");
  browser.type(token);
  browser.press_enter();
  browser.await_text("#about", "upsert into stocks, by date, trans, symbol");

  browser.drop_file(folder.write("bad.csv", "date,trans,symbol,qty,price\n2006-01-05,BUY,RHAT,<b>many,1\n"));
  browser.await_text(".problems", R"(bad.csv:2: column "qty": "<b>many")");
  EXPECT_EQ(browser.texts("#commit"), "");

  browser.drop_file(source_path("samples/stocks/stocks_update_1.xlsx"));
  browser.await_text("#commit", "Commit");
  EXPECT_EQ(browser.texts(".counts :is(.inserts, .changed) dd"), "5|3");
  EXPECT_EQ(browser.texts("tr.update ins"), "200|10|300|20|400|30");
  EXPECT_EQ(db.value("select count(*) from stocks"), "7");

  for (int tabs = 0; tabs < 10 && browser.evaluate("document.activeElement.id") != "commit"; ++tabs) {
    browser.press_tab();
  }
  browser.press_enter();
  browser.await_text("h1 .status", "committed");
  EXPECT_EQ(db.value("select count(*) from stocks"), "12");
  EXPECT_EQ(browser.texts("#commit"), "");
  EXPECT_EQ(browser.texts("#runs td:nth-child(n + 4)"),
            "committed|5 inserts, 3 changed|dry-run|5 inserts, 3 changed|failed|1 problem");
  EXPECT_EQ(browser.complaints(), "");
}

}  // namespace
}  // namespace upsert::test
