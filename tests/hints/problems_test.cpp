// How a run tells of its problems.
#include "tests/behaviour/harness/load_test.h"
#include "tests/hints/code_list.h"

namespace upsert::test {
namespace {

using Telling = LoadTest;
ON_BOTH_ENGINES(Telling);
using SqliteTelling = LoadTest;
ON_SQLITE(SqliteTelling);

TEST(Codes, TheManualListsJustThoseThatTheProductHas) {
  CodeList documented = documented_codes();
  const CodeList raised = codes_in_source();
  std::set<std::string> all_options;
  for (const auto& [code, options] : documented) {
    EXPECT_TRUE(raised.contains(code)) << "nothing raises " << code;
    all_options.insert(options.begin(), options.end());
  }
  documented[""] = all_options;
  for (const auto& [code, options] : raised) {
    EXPECT_TRUE(documented.contains(code)) << "docs/problems.md lacks " << code;
    EXPECT_THAT(documented[code], testing::IsSupersetOf(options)) << "the remedies of " << code;
  }
}

TEST_P(Telling, GivesRemediesAsOptionsWithValues) {
  db.execute("create table t(k int primary key, v text); insert into t values (1, 'a')");
  const auto options_of = [&](const char* contents, const char* flags, const char* code, const char* remedy) {
    const Report report = load(contents, flags).report();
    EXPECT_EQ(report.at("/problems/0/code"), code);
    return report.at(fmt::format("/problems/0/remedies{}", remedy));
  };
  EXPECT_EQ(options_of("k,v\n1,b\n", "--max-changes 0", "many-changes", "/0/options"),
            R"([{"option":"max-changes","value":"1"}])");
  EXPECT_EQ(options_of("k,v\n1\n2,b\n", "", "short-row", "/0/options"), R"([{"option":"short-rows","value":true}])");
  EXPECT_EQ(options_of("k\n1\n", "--strict-columns", "missing-column", "/0/options"),
            R"([{"option":"set","value":null}])");
  EXPECT_EQ(options_of("k\n1\n", "--strict-columns", "missing-column", "/1/options"),
            R"([{"option":"strict-columns","value":false}])");
  EXPECT_EQ(options_of("k,v\n1,b\n", "--expect-rows 2", "unexpected-count", ""), "[]");
}

TEST_P(Telling, PutsADatabasesRefusalInPlainWordsWithTheFilesHeading) {
  db.execute(R"(create table t(k int primary key, mail text unique, n int not null default 1 check (n > 0));
                insert into t values (1, 'a', 1))");
  const Report report = load("k,Address,n\n2,a,1\n3,b,\n4,c,0\n", "--rename Address=mail").report();
  const auto expect_problem = [&](int number, const Texts& code_and_column, const Texts& mentions) {
    const Json problem = report.elements("/problems").at(number);
    EXPECT_EQ((Texts{problem.at("/code"), problem.at("/column")}), code_and_column);
    expect_mentions(problem.at("/message"), mentions);
  };
  expect_problem(0, {"not-unique", "mail"}, {"clashes with another row", R"(calls this column "Address")"});
  expect_problem(1, {"null-value", "n"}, {"the cell is empty, and the column is NOT NULL"});
  expect_problem(2, {"row-refused", "n"}, {R"(fails a check of "n")"});
  db.execute("drop table t; create table t(k int primary key, needed text not null)");
  expect_refusal("k\n1\n", "", {3, {2}, {"needed", "does not give this column"}});
}

TEST_P(Telling, GivesANoticeAsTextAndAsData) {
  db.execute("create table t(k int primary key)");
  const Report report = load("k,w\n1,a\n").report();
  expect_mentions(report.at("/notices/0"), {"in.csv: ", report.at("/notice_details/0/message"), "--add-columns"});
  EXPECT_EQ(report.at("/notice_details/0/code"), "columns-skipped");
  EXPECT_EQ(report.at("/notice_details/0/file"), "in.csv");
  EXPECT_EQ(report.at("/notice_details/0/remedies/0/options/0/option"), "add-columns");
}

TEST_P(Telling, ShowsOneCauseInOneColumnOnce) {
  db.execute("create table t(k int primary key, a int, b int)");
  const std::string contents = "k,a,b\n1,x,y\n2,1.5,1\n3,\"z\"\" z\",1\n4,w,1\n";
  EXPECT_EQ(load(contents).report().lines(), (std::vector<std::int64_t>{2, 2, 3, 4, 5}));
  EXPECT_EQ(run("load in.csv --table t").err,
            "in.csv:2: column \"a\": \"x\" is not a number\n"
            "  and 2 more like it, on lines 4, 5\n"
            "  hint: if it stands for no value, give --null 'a=x'\n"
            "  hint: if it stands for no value, give --null 'a=z\" z'\n"
            "  hint: if it stands for no value, give --null 'a=w'\n"
            "in.csv:2: column \"b\": \"y\" is not a number\n"
            "  hint: if it stands for no value, give --null 'b=y'\n"
            "in.csv:3: column \"a\": \"1.5\" is not an integer\n"
            "failed: 5 problems in 4 records; nothing was changed\n");
}

TEST_P(Telling, ReportsEveryGuardOfEveryLoadInAJob) {
  db.execute(
      "create table a(k text primary key); create table b(k int primary key); create table c(k int primary key);"
      "insert into a values ('x'), ('y'); insert into c values (1)");
  folder.write("a.csv", "k\nX\n");
  folder.write("b.csv", "k\n1\n");
  folder.write("c.csv", "k\n");
  folder.write("job.toml",
               "[[load]]\nfile = 'a.csv'\ntable = 'a'\nmode = 'sync'\nmax-deletes = 0\nmax-changes = 0\n"
               "[[load]]\nfile = 'b.csv'\ntable = 'b'\n[[load]]\nfile = 'c.csv'\ntable = 'c'\nmode = 'sync'\n");
  const Rows before = db.snapshot();
  const Outcome outcome = run("run job.toml");
  EXPECT_EQ(outcome.exit, 4);
  expect_mentions(outcome.err, {"load \"a\": a.csv:2: the new key", "load \"a\": the sync would delete",
                                "load \"a\": the load would change", "load \"c\": the file has no records"});
  EXPECT_EQ(db.snapshot(), before);
}

TEST_P(Telling, CountsTheLikeProblemsThatAreNotListed) {
  db.execute("create table t(k int primary key, a int)");
  folder.write("in.csv", "k,a\n" + for_numbers(1, 30, "{0},x{0}y\n") + "31,1.5\n");
  expect_mentions(run("load in.csv --table t").err,
                  {"  and 29 more like it, on lines 3, 4, 5, 6, 7, ...\n", "\nand 1 more\n"});
}

TEST_P(Telling, CallsALoadByItsName) {
  db.execute("create table a(k int primary key); create table b(k int primary key)");
  folder.write("a.csv", "k\n1\n");
  folder.write("job.toml",
               "[[load]]\nfile = 'a.csv'\ntable = 'a'\n[[load]]\nname = 'late'\nfile = 'b.csv'\ntable = 'b'\n");
  EXPECT_EQ(run("run job.toml --json").report().at("/problems/0/load"), "late");
  folder.write("b.csv", "k\nx\n");
  EXPECT_EQ(run("run job.toml --json").report().at("/problems/0/load"), "late");
}

TEST_P(SqliteTelling, NamesADeferredForeignKeyToo) {
  db.execute("create table t(k int primary key, boss references t)");
  expect_refusal("k,boss\n1,9\n", "", {3, {2}, {R"("t" ("boss") refers to "t" ("k"))"}});
}

TEST_P(SqliteTelling, NamesTheForeignKeyThatRefuses) {
  db.execute(
      "create table p(id int primary key); create table q(x, y, primary key (x, y));"
      "create table t(k int primary key, a references p, b, c, foreign key (b, c) references q);"
      "create table follows(k references t on delete cascade); create table holds(held references t);"
      "insert into p values (1); insert into q values (1, 2); insert into t values (7, 1, 1, 2);"
      "insert into holds values (7); insert into follows values (7)");
  const Report report = load("k,a,b,c\n1,9,1,2\n2,1,1,2\n7,1,2,1\n").report();
  EXPECT_EQ(report.lines(), (std::vector<std::int64_t>{2, 4}));
  expect_mentions(report.at("/problems/0/message"), {R"("t" ("a") refers to "p" ("id"), which has no such row)"});
  expect_mentions(report.at("/problems/1/message"), {R"("t" ("b", "c") refers to "q" ("x", "y"))"});
  expect_refusal("k\n1\n", "--mode sync --cascade", {3, {}, {R"("holds" ("held") refers to "t" ("k"), and has rows)"}});
}

}  // namespace
}  // namespace upsert::test
