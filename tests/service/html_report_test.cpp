// The HTML report, in a real browser.
#include "tests/behaviour/harness/load_test.h"
#include "tests/service/browser.h"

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

  browser.evaluate("document.querySelector('[type=search]').focus()");
  browser.type("ONERROR");
  EXPECT_EQ(browser.texts("td.key, output"), "1 of 5 match|4");
  browser.evaluate("document.querySelector('[value=insert]').click()");
  EXPECT_EQ(browser.texts("td.key, output"), "0 of 5 match");
  EXPECT_EQ(browser.complaints(), "");

  // Even markup that got through could not run.
  browser.evaluate("document.body.appendChild(document.createElement('script')).append('document.title = 1')");
  EXPECT_EQ(browser.evaluate("document.title"), "<b>t: committed");
}

TEST_P(HtmlReport, FitsAPhoneInTheDark) {
  db.execute("create table t(k integer, v text)");
  const std::string long_row = fmt::format("0,x{}\n", for_numbers(1, 600, "é"));
  ASSERT_EQ(load("k,v\n" + long_row + for_numbers(1, 1500, "{0},v\n"), "--key k --dry-run --report out.html").exit, 0);

  Browser browser("file://" + folder.path("out.html"));
  browser.become_a_phone();
  expect_mentions(browser.texts(".changes"), {"é… 1,201 bytes in all", "200 of 1,501 changes"});
  expect_mentions(browser.texts(".changes h3"), {"1,301 left out"});
  EXPECT_LE(std::stoi(browser.evaluate("document.documentElement.scrollWidth")), 360);
  EXPECT_EQ(browser.evaluate("(rows => rows.scrollWidth - rows.clientWidth)(document.querySelector('.rows'))"), "0");
  EXPECT_EQ(browser.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(15, 18, 24)");
}

TEST_P(HtmlReport, HoldsTheRowsThatAreAskedForAndThoseThatAGuardProtects) {
  db.execute("create table t(k integer, v text); insert into t select n, 'v' from " + numbers_to(50));
  const auto rows_of = [&](const std::string& kind) {
    const std::string html = folder.read("out.html");
    int rows = 0;
    for (std::size_t at = 0; (at = html.find("<tr class=\"" + kind, at + 1)) != std::string::npos;) ++rows;
    return rows;
  };
  ASSERT_EQ(load("k,v\n" + for_numbers(1, 20, "{0},v\n"), "--key k --mode sync --dry-run --report out.html").exit, 4);
  EXPECT_EQ(rows_of("delete"), 30);
  ASSERT_EQ(load("k,v\n" + for_numbers(51, 750, "{0},v\n"), "--key k --dry-run --show 600 --report out.html").exit, 0);
  EXPECT_EQ(rows_of("insert"), 600);
  expect_mentions(folder.read("out.html"), {"with 100 left out"});
}

TEST_P(HtmlReport, HoldsFiveThousandWideChangesAndLaysOutOnePage) {
  db.execute("create table t(k integer primary key" + for_numbers(1, 29, ", c{0} text") + "); insert into t select n" +
             for_numbers(1, 29, ", 'some words 42-{0}'") + " from " + numbers_to(5000));
  const std::string csv = "k" + for_numbers(1, 29, ",c{0}") + "\n1" + for_numbers(1, 29, ",new 42-{0}") + "\n" +
                          for_numbers(2, 5000, "{0}" + for_numbers(1, 28, ",some words 42-{0}") + ",new {0}\n");
  ASSERT_EQ(load(csv, "--dry-run --show 5000 --report out.html").exit, 0);

  Browser browser("file://" + folder.path("out.html"));
  EXPECT_EQ(browser.texts(".changes h3"), "Rows 5,000");
  EXPECT_EQ(browser.evaluate("document.querySelectorAll('tbody tr').length"), "100");
  browser.set_value("[name=page]", "50");
  browser.await_text("td.key", "4999|5000");
  browser.set_value("[type=search]", "42");
  browser.await_text("td.key", "42|1|2|");
  browser.evaluate("document.querySelector('.list').scrollIntoView()");
  EXPECT_TRUE(browser.is_in_sight("tbody .altered ins"));
  EXPECT_TRUE(browser.is_in_sight("td.key"));
  EXPECT_EQ(browser.complaints(), "");
}

TEST_P(HtmlReport, SaysWhatHappensToAVersionAsTheTerminalAndAnApplyDo) {
  db.execute(
      "create table t(k int, v text, since date, until date); insert into t values (1, 'a', '2020-01-01', null),"
      "(2, 'b', '2020-01-01', null), (2, 'x', '2019-01-01', '2020-01-01')");
  folder.write("in.csv", "k,v\n1,A\n3,c\n4,d\n");
  const std::string sizes = "2 -> 3 current versions";
  expect_mentions(
      run("diff in.csv --table t --key k --mode sync --history since,until --changes c.jsonl --report out.html").out,
      {"~ 1 (new version)", "- 2 (closed)", sizes});
  expect_mentions(run("apply c.jsonl --dry-run").out, {"~ 1 (closed)", "- 2 (closed)", sizes});
  expect_mentions(run("apply c.jsonl").out, {sizes});

  Browser browser("file://" + folder.path("out.html"));
  EXPECT_EQ(browser.texts(".rows th span"), "new version|insert|insert|closed");
  EXPECT_EQ(browser.texts(".counts dt"), "records read|inserts|new versions|unchanged|closed");
}

TEST_P(HtmlReport, ShowsADifferenceThatTheEyeWouldMiss) {
  db.execute(
      "create table t(k integer primary key, v text);"
      "insert into t values (1, 'à b'), (2, 'é'), (3, 'x'), (4, 'y'), (5, 'é')");
  folder.write("in.csv", "k,v\n1,à\u00A0b\n2,e\u0301\n3,x\u200B\n4,\"y \"\n5,è\n");
  const Outcome outcome = run("diff in.csv --table t --keep-spaces --report out.html");
  expect_mentions(outcome.out, {R"(à b -> à\u00a0b)", R"(\u00e9 -> e\u0301)"});

  Browser browser("file://" + folder.path("out.html"));
  EXPECT_EQ(browser.texts("ins"), R"(à\u00a0b|e\u0301|x\u200b|y |è)");
  EXPECT_EQ(browser.texts("q"), "y ");
}

}  // namespace
}  // namespace upsert::test
