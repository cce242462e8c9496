// Names that are mistyped or come in lists, and the help.
#include <sstream>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using Naming = LoadTest;
ON_BOTH_ENGINES(Naming);

Texts lines_in(const std::string& text) {
  Texts lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

TEST(Help, FitsEightyColumnsAndStartsWithExamplesThatParse) {
  const Scratch folder;
  for (const std::string command : {"", "load", "diff", "run", "apply", "undo", "inspect", "export", "serve"}) {
    const Outcome help = run_upsert(words("help " + command));
    EXPECT_EQ(help.exit, 0) << help;
    EXPECT_EQ(help.out, run_upsert(words(command + " --help")).out);
    const Texts lines = lines_in(help.out);
    EXPECT_THAT(lines, testing::Each(testing::SizeIs(testing::Le(80))));
    EXPECT_EQ(lines.at(2), "Examples:");
    EXPECT_THAT(lines.at(3), testing::StartsWith("  upsert " + command));
    for (std::size_t i = 3; !lines.at(i).empty(); ++i) {  // The files are missing, so each stops soon after its flags.
      const Outcome example = run_upsert(words(lines[i].substr(9)), {.folder = folder.path()});
      EXPECT_THAT(example.err, Not(HasSubstr("see upsert help"))) << lines[i];
    }
  }
}

TEST(Help, NamesTheNearestCommandOrFlag) {
  const auto refusal = [](const char* line) {
    const Outcome outcome = run_upsert(words(line));
    EXPECT_EQ(outcome.exit, 2) << outcome;
    return outcome.err;
  };
  EXPECT_THAT(refusal("laod a.csv"), HasSubstr(R"(the nearest name is "load")"));
  EXPECT_THAT(refusal("help udno"), HasSubstr(R"(the nearest name is "undo")"));
  EXPECT_THAT(refusal("load a.csv --softdelete gone"), HasSubstr(R"("--soft-delete")"));
  EXPECT_THAT(refusal("export --tabel=t"), HasSubstr(R"("--table")"));
  EXPECT_THAT(refusal("undo a.jsonl --skip_conflicts"), HasSubstr(R"("--skip-conflicts")"));
  EXPECT_THAT(refusal("load a.csv --frobnicate"), Not(HasSubstr("nearest")));
}

TEST_P(Naming, AMistypedColumnOrJobKeyGetsTheNearestName) {
  db.execute("create table t(k int primary key, country text)");
  expect_refusal("k,country\n1,NO\n", "--no-compare contry", {2, {}, {R"(nearest name is "country")"}});
  expect_refusal("kay,country\n1,NO\n", "--create --table u --key key", {3, {}, {R"(nearest name is "kay")"}});
  folder.write("job.toml", "[[load]]\nfile = 'in.csv'\ntable = 't'\nmax-delets = 1\n");
  expect_refused_run("run job.toml --json", {2, {4}, {R"(nearest name is "max-deletes")"}});
}

TEST_P(Naming, AnIgnoreOrARenameThatMatchesNothingGetsANotice) {
  db.execute("create table t(k int primary key, mail text)");
  const char* contents = "k,mail\n1,a\n";
  expect_mentions(expect_load(contents, "--ignore mial", {.inserts = 1}), {R"(--ignore "mial")", R"(is "mail")"});
  expect_mentions(expect_load(contents, "--rename maill=k", {.unchanged = 1}), {R"(--rename "maill")", R"(is "mail")"});
  EXPECT_THAT(expect_load(contents, "--ignore MAIL", {.unchanged = 1}), Not(HasSubstr("matches no column")));
  folder.write("day=1/in.csv", contents);
  EXPECT_THAT(expect_run("load day=1 --table t --json --ignore day", {.unchanged = 1}), Not(HasSubstr("matches no")));

  TestDatabase source(GetParam());
  source.execute("create table s(k int, mail text); insert into s values (1, 'b')");
  const std::string copy = fmt::format("load --json --table t --from-db '{}' --from-table s --ignore ", source.url());
  EXPECT_THAT(expect_run(copy + "mail", {.unchanged = 1}), Not(HasSubstr("matches no column")));
  expect_mentions(expect_run(copy + "mial", {.changed = 1}), {R"(--ignore "mial")", R"(is "mail")"});
}

TEST_P(Naming, AMistypedTableGetsTheNearestName) {
  db.execute("create table orders(k int primary key, who int); create table people(id int primary key, name text)");
  const auto expect_nearest = [&](const std::string& line, const char* name) {
    expect_refused_run(line + " --json", {2, {}, {fmt::format("the nearest name is \"{}\"", name)}});
  };
  folder.write("in.csv", "k,who\n1,Ann\n");
  expect_nearest("load in.csv --table odrers", "orders");
  expect_nearest("load in.csv --table orders --look-up who=poeple.name", "people");
  const std::string copy = fmt::format("load --table orders --from-db '{}' --from-table peopel", url);
  expect_nearest(copy, "people");
  EXPECT_EQ(run(copy + " --json").report().at("/problems/0/remedies"), "[]");
  EXPECT_THAT(run("export --table order --to out.csv").err, HasSubstr(R"("orders")"));
}

TEST_P(Naming, AnIgnoreTakesCommasUnlessAColumnHasThem) {
  db.execute(
      R"(create table t(k int primary key, a text, b text, "a,b" text); insert into t values (1, 'a', 'b', ''))");
  expect_load("k,a,b\n1,x,y\n", "--ignore 'a, b'", {.unchanged = 1});
  expect_load("k,a,b,\"a,b\"\n1,x,y,z\n", "--ignore a,b", {.changed = 1});
  expect_table({"1|x|y|"});
}

TEST_P(Naming, EveryListOfColumnsTakesCommasUnlessAColumnHasThem) {
  db.execute(
      R"(create table t(k int primary key, a text, b text, "a,b" text); insert into t values (1, 'a', 'b', 'c'))");
  expect_load("k,a,b\n1,x,y\n", "--no-compare 'b, a'", {.unchanged = 1});
  expect_load("k,a,b\n1,x,y\n", "--insert-only b,a", {.unchanged = 1});
  expect_load("k,a,b,\"a,b\"\n1,x,y,z\n", "--insert-only a,b", {.changed = 1});
  expect_load("k,a,b,\"a,b\"\n1,p,q,c\n", "--key a,b", {.changed = 1});
  expect_table({"1|p|q|c"});
  expect_refusal("k\n1\n", R"(--stamp '"b,a"')", {2, {}, {R"(no column "b,a")"}});

  TestDatabase source(GetParam());
  source.execute(R"(create table s(k int, a text, b text, "a,b" text); insert into s values (1, 'x', 'y', 'z'))");
  expect_run(fmt::format("load --json --table t --from-db '{}' --from-table s --ignore a,b", source.url()),
             {.changed = 1});
  expect_table({"1|x|y|c"});
}

TEST_P(Naming, ASourceIsOfferedOnlyTheOptionsThatApplyToIt) {
  db.execute("create table t(k int primary key, n int); create table s(id int)");
  const auto offered = [&](const std::string& line) { return run(line).report().wording("/problems/0/remedies"); };
  EXPECT_THAT(offered(loading("id\n1\n")), testing::AllOf(HasSubstr("skip-rows"), Not(HasSubstr("sheet"))));
  const auto only_renaming =
      testing::AllOf(HasSubstr("rename"), Not(HasSubstr("skip-rows")), Not(HasSubstr("columns")));
  EXPECT_THAT(offered(fmt::format("load --json --table t --from-db '{}' --from-table s", url)), only_renaming);
  file = "in.jsonl";
  EXPECT_THAT(offered(loading("{\"id\":1}\n")), only_renaming);
  EXPECT_THAT(offered(loading("{\"k\":1,\"n\":1}\n{\"k\":\"all\",\"n\":1}\n")), Not(HasSubstr("skip-footer")));
}

TEST_P(Naming, NoRemedyDropsAGoodRecordOrEmptiesAKey) {
  db.execute("create table t(k int primary key, day date)");
  const auto offered = [&](const char* contents) { return load(contents).report().wording("/problems"); };
  EXPECT_THAT(offered("k,day\n1,\n2,never\n3,\n"), Not(HasSubstr("skip-footer")));
  EXPECT_THAT(offered("k,day\n1,\n2,never\n"), Not(HasSubstr("skip-footer")));
  EXPECT_THAT(offered("k,day\n1,\n2\n3,\n"), Not(HasSubstr("skip-footer")));
  EXPECT_THAT(offered("k,day\n1,\nAll,\n"), Not(HasSubstr("--null")));
}

TEST_P(Naming, OneFilesFooterIsNoReasonToCutTheOthers) {
  db.execute("create table t(k text primary key, w text, n int)");
  folder.write("b.csv", "k,w,n\nx,,1\ny,,2\n");
  for (const char* contents : {"k,w,n\na,,1\nb,,2\nTotal,,3\n", "k,w,n\na,,1\nPage 1\n"}) {
    const std::string problems = run(loading(contents) + " b.csv").report().wording("/problems");
    EXPECT_THAT(problems, HasSubstr("footer"));
    EXPECT_THAT(problems, Not(HasSubstr("skip-footer 1")));
  }
}

TEST_P(Naming, ARenameIsOfferedOnlyForALikeName) {
  db.execute("create table t(k int primary key, name text, price int, stock int)");
  const auto first_remedy = [&](const char* contents) {
    return load(contents).report().at("/problems/0/remedies/0/options");
  };
  EXPECT_EQ(first_remedy("k,stok,prize\n1,2,3\n"),
            R"([{"option":"rename","value":"stok=stock"},{"option":"rename","value":"prize=price"}])");
  EXPECT_EQ(first_remedy("k,cost\n1,2\n"), R"([{"option":"rename","value":null}])");
}

TEST_P(Naming, ACommandIsOfferedOnlyItsOwnOptions) {
  db.execute("create table t(k int primary key)");
  EXPECT_EQ(run("export --table absent --to out.csv --json").report().at("/problems/0/remedies"), "[]");
  folder.write("job.toml", fmt::format("[[load]]\nfrom-db = '{}'\nfrom-query = 'select k from u'\ntable = 't'\n", url));
  EXPECT_THAT(run("run job.toml").err, Not(HasSubstr("[[load]]")));
}

}  // namespace
}  // namespace upsert::test
