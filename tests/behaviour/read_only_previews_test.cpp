// Previews for a pull request: a job's diff, its exit code, and the report in Markdown.
#include <filesystem>
#include <regex>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class ReadOnlyPreviews : public LoadTest {
 protected:
  ReadOnlyPreviews() {
    db.execute(
        fmt::format("create table p(id {} primary key, name text unique); insert into p (name) values ('a'), ('b');"
                    "create table t(id int primary key, p int references p on delete cascade); insert into t values "
                    "(1, 1), (2, 2), (3, 2)",
                    by_engine("integer", "serial")));
    write_job("id,name\n1,a\n2,b\n", "id,p\n1,1\n2,2\n3,2\n");
  }

  void write_job(const std::string& parents, const std::string& children, const std::string& more = "") {
    folder.write("p.csv", parents);
    folder.write("t.csv", children);
    folder.write("job.toml",
                 "dry-run = false\n[defaults]\nmode = 'sync'\n[[load]]\nfile = 'p.csv'\ntable = 'p'\n[[load]]\nfile = "
                 "'${CHILDREN:-t.csv}'\ntable = 't'\n" +
                     more);
  }

  /// Runs `line` where nothing can be written.
  Outcome read_only(const std::string& line) {
    const Rows before = db.snapshot();
    launch.environment["PGOPTIONS"] = "-c default_transaction_read_only=on";
    Outcome outcome = run(line + " --json");
    launch.environment.erase("PGOPTIONS");
    EXPECT_EQ(db.snapshot(), before);
    EXPECT_EQ(outcome.report().number("/exit"), outcome.exit);
    return outcome;
  }

  /// The HTML that GitHub's own renderer makes of a file, with raw HTML let through.
  std::string rendered(const std::string& name) const {
    const std::string script =
        "import sys, cmarkgfm\n"
        "html = cmarkgfm.github_flavored_markdown_to_html(open(sys.argv[1], encoding='utf-8').read(), "
        "cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE)\n"
        "sys.stdout.buffer.write(html.encode())\n";
    return run_program({PACKAGED_PYTHON, "-c", script, folder.path(name)});
  }
};
ON_BOTH_ENGINES(ReadOnlyPreviews);

TEST_P(ReadOnlyPreviews, AJobsDiffIsWhatItsRunDoes) {
  // One child of the deleted parent moves, and the other goes, so nothing cascades.
  write_job("id,name\n1,a\n3,c\n", "id,p\n1,1\n2,3\n");
  const Counts counts{.inserts = 1, .changed = 1, .unchanged = 2, .deletes = 2};
  expect_success(read_only("diff job.toml --changes plan.jsonl"), counts);
  expect_success(run("run job.toml --dry-run --json"), counts);
  ASSERT_EQ(run("apply plan.jsonl").exit, 0);
  expect_table({"1|1", "2|3"});
}

TEST_P(ReadOnlyPreviews, AJobsDiffSeesTheCascadeThatIsLeft) {
  write_job("id,name\n1,a\n", "id,p\n1,1\n2,2\n");
  expect_failure(read_only("diff job.toml"), {4, {}, {"1 row deleted"}});
}

TEST_P(ReadOnlyPreviews, AJobsDiffLooksUpTheRowsThatItWouldAdd) {
  const std::string children = "id,p\n1,a\n2,c\n3,b\n4,c\n";
  const Counts counts{.inserts = 2, .changed = 1, .unchanged = 4};
  write_job("id,name\n1,a\n2,b\n9,c\n", children, "look-up = 'p=p.name'\n");
  const Outcome known = read_only("diff job.toml --changes plan.jsonl");
  expect_success(known, counts);
  EXPECT_EQ(known.report().wording("/notices"), "");

  folder.write("p.csv", "name\na\nb\nc\n");
  folder.write("job.toml", std::regex_replace(folder.read("job.toml"), std::regex("table = 'p'"), "$&\nkey = 'name'"));
  const Outcome made_up = read_only("diff job.toml");
  expect_success(made_up, counts);
  expect_mentions(made_up.out, {"ids-made-up", "numbers them from 3"});
  const Outcome recorded = read_only("diff job.toml --changes other.jsonl");
  expect_failure(recorded, {3, {3, 5}});
  expect_mentions(recorded.out, {"look-up-before-load"});

  ASSERT_EQ(run("apply plan.jsonl").exit, 0);
  expect_table({"1|1", "2|9", "3|2", "4|9"});
}

TEST_P(ReadOnlyPreviews, AJobsDiffTakesTheFlagsOfARun) {
  folder.write("other.csv", "id,p\n1,2\n2,2\n3,2\n");
  expect_success(read_only("diff job.toml --only t --var CHILDREN=other.csv"), {.changed = 1, .unchanged = 2});
  expect_failure(read_only("diff job.toml --mode upsert"), {2, {}, {"--mode", "[[load]]"}});
  expect_failure(read_only("diff job.toml t.csv"), {2, {}, {"by itself"}});
  expect_failure(read_only("diff t.csv --table t --only t"), {2, {}, {"--only needs a job file"}});
}

TEST_P(ReadOnlyPreviews, TheExitCodeSaysWhetherAnythingWouldChange) {
  const std::string line = "diff job.toml --exit-code";
  EXPECT_EQ(read_only(line).exit, 0);
  for (const char* children :
       {"id,p\n1,1\n2,2\n", "id,p\n1,2\n2,2\n3,2\n", "id,p\n1,1\n2,2\n3,2\n4,1\n", "id,p,note\n1,1,\n2,2,\n3,2,\n"}) {
    write_job("id,name\n1,a\n2,b\n", children, "add-columns = true\n");
    EXPECT_EQ(read_only(line).exit, 7) << children;
    EXPECT_EQ(read_only("diff job.toml").exit, 0) << children;
  }
  EXPECT_EQ(read_only(line + " --changes plan.jsonl --report plan.md").report().at("/status"), "diff");
  EXPECT_THAT(folder.entries(), testing::IsSupersetOf({"plan.jsonl", "plan.md"}));
  write_job("id,name\n1,a\n2,b\n", "id,p\n1,many\n");
  EXPECT_EQ(read_only(line).exit, 3);
  write_job("id,name\n1,a\n2,b\n", "id,p\n1,1\n", "max-deletes = 0\n");
  EXPECT_EQ(read_only(line).exit, 4);
}

TEST_P(ReadOnlyPreviews, ACopyHasADiff) {
  TestDatabase source(Engine::Sqlite);
  source.execute("create table s(k int primary key); insert into s values (1)");
  const std::string copy = "copy --from-db " + source.url();
  expect_success(read_only(copy + " --diff"), {.inserts = 1});
  EXPECT_EQ(read_only(copy + " --diff --exit-code").exit, 7);
  expect_failure(read_only(copy + " --exit-code"), {2, {}, {"--exit-code needs --diff"}});
  ASSERT_EQ(run(copy).exit, 0);
  EXPECT_EQ(read_only(copy + " --diff --exit-code").exit, 0);
}

TEST_P(ReadOnlyPreviews, MarkdownSaysWhatHappensToEachRow) {
  db.execute("alter table p add column gone timestamp");
  const std::string start(300, 'x');
  db.execute("update p set name = '" + start + "old' where id = 1");
  folder.write(file, "id,name\n1," + start + "new\n3,\n");
  ASSERT_EQ(read_only("diff in.csv --table p --mode sync --soft-delete gone --report plan.MD").exit, 0);
  expect_mentions(folder.read("plan.MD"), {"xold` → …`x", "xnew` |", "| insert | `3` | *NULL* |",
                                           "| marked as deleted | `2` | `b` |", "marked as deleted: **1**"});

  write_job("id,name\n1,a\n2,b\n", "id,p\n1,1\n", "max-deletes = 0\n");
  ASSERT_EQ(read_only("diff job.toml --report plan.md").exit, 4);
  expect_mentions(rendered("plan.md"),
                  {"upsert: failed", "--max-deletes 2", "The load was refused", "<td>delete</td>"});
}

TEST_P(ReadOnlyPreviews, ValuesAndNamesStayTextInMarkdown) {
  const Texts values{"a|b",
                     "a\\|b",
                     "a\\",
                     "`",
                     "``a```",
                     " ` ",
                     "  ",
                     "<script>alert(1)</script>",
                     "![x](http://example.com/x)",
                     "www.example.com",
                     "me@example.com",
                     "@all #1 :tada: $x$",
                     "**b** _i_ ~~s~~",
                     "&amp; &#124;",
                     "]]> <!--",
                     "NULL"};
  table = "<b>|*t*";
  db.execute(R"(create table "<b>|*t*"(k int primary key, "`[v](x)|" text))");
  std::string csv = "k,`[v](x)|,<i>extra</i>\n";
  for (std::size_t i = 0; i < values.size(); ++i) csv += fmt::format("{},\"{}\",\n", i, values[i]);
  ASSERT_EQ(load(csv + "99,\"a\n\n# b\",\n", "--dry-run --report plan.md").exit, 0);

  const std::string html = rendered("plan.md");
  const std::regex own_markup("</?(h2|h3|p|pre|code|strong|table|thead|tbody|tr|th|td)( align=\"right\")?>");
  EXPECT_THAT(std::regex_replace(html, own_markup, ""), testing::Not(testing::HasSubstr("<")));
  const std::string cells = std::regex_replace(html, std::regex("</?code>"), "");
  for (std::string value : values) {
    value = std::regex_replace(value, std::regex("&"), "&amp;");
    value = std::regex_replace(std::regex_replace(value, std::regex("<"), "&lt;"), std::regex(">"), "&gt;");
    EXPECT_THAT(cells,
                testing::HasSubstr(fmt::format("<td>{0}{1}{0}</td>", value.starts_with(' ') ? "&quot;" : "", value)));
  }
  // A forge makes mentions and pictures of any text that is outside code.
  expect_mentions(html, {"<code>@all #1 :tada: $x$</code>", "<code>a\\n\\n# b</code>"});
}

using ReferenceTables = LoadTest;
ON_POSTGRES(ReferenceTables);

TEST_P(ReferenceTables, ThePullRequestsStepsNeedOnlyARoleThatReads) {
  const std::string sample = source_path("samples/reference-tables");
  const std::string writer = url;
  const std::string role = "reader_of_" + db.name();
  db.execute(read_file(sample + "/schema.sql"));
  db.execute(
      fmt::format("create role {0} login; grant select on countries, currencies to {0}; revoke temporary on database "
                  "{1} from public",
                  role, db.name()));
  for (const char* branch : {"main", "proposed"}) std::filesystem::copy(sample + "/tables", folder.path(branch));
  ASSERT_EQ(run("run main/job.toml").exit, 0);
  folder.write("proposed/countries.csv", "code,name,currency\nBG,Bulgaria,EUR\nFR,France,EUR\n");
  folder.write("proposed/currencies.csv", "code,name\nEUR,Euro\n");

  url = writer + "&user=" + role;
  EXPECT_EQ(run("run proposed/job.toml --dry-run").exit, 2);
  EXPECT_EQ(run("diff main/job.toml --exit-code").exit, 0);
  EXPECT_EQ(run("diff proposed/job.toml --report preview.md").exit, 0);
  expect_mentions(folder.read("preview.md"), {"`BGN` → `EUR`", "| delete | `BGN` | `Lev` |"});
  db.execute("update countries set name = 'Gaul' where code = 'FR'");
  EXPECT_EQ(run("diff main/job.toml --exit-code").exit, 7);

  url = writer;
  EXPECT_EQ(run("run proposed/job.toml").exit, 0);
  EXPECT_EQ(run("diff proposed/job.toml --exit-code").exit, 0);
}

}  // namespace
}  // namespace upsert::test
