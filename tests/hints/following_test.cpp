// Each hint that names a flag is followed, and must then give the right rows.
#include <filesystem>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

struct HintCase {
  std::string columns;  ///< Of the table `t`, and perhaps more SQL after its closing bracket.
  std::string contents;
  std::string hint;      ///< Some words of the refusal.
  std::string followed;  ///< All the flags of the run that follows the hint.
  Rows rows;
  std::string flags;  ///< Those of the refused run.
  std::string file = "in.csv";
};

class Following : public LoadTest {
 protected:
  void follow(const std::vector<HintCase>& cases) {
    for (const HintCase& each : cases) {
      SCOPED_TRACE(each.hint + "\n" + each.contents);
      db.execute("drop table if exists child; drop table if exists t; create table t" + each.columns);
      file = each.file;
      follow(loading(each.contents, each.flags), each.hint, loading(each.contents, each.followed));
      expect_table(each.rows);
    }
  }

  void follow(const std::string& refused_line, const std::string& hint, const std::string& followed_line) {
    const Outcome refused = run(refused_line);
    ASSERT_NE(refused.exit, 0) << refused;
    expect_mentions(refused.report().wording("/problems"), {hint});
    const Outcome followed = run(followed_line);
    EXPECT_EQ(followed.exit, 0) << followed;
  }
};

using Hints = Following;
ON_BOTH_ENGINES(Hints);
using SqliteHints = Following;
ON_SQLITE(SqliteHints);
using PostgresHints = Following;
ON_POSTGRES(PostgresHints);

const std::string text_table = "(k int primary key, v text)";
const std::string integer_table = "(k int primary key, v bigint)";
const std::string real_table = "(k int primary key, v double precision)";
const std::string date_table = "(k int primary key, v date)";
const std::string timestamp_table = "(k int primary key, v timestamp)";

// clang-format off
TEST_P(Hints, AboutNumbersAndNulls) {
  follow({
    {integer_table, "k,v\n1,\"1,234\"\n", "--decimal-point if commas group", "--decimal-point", {"1|1234"}},
    {real_table, "k,v\n1,\"1,234\"\n", "--decimal-comma if a comma is", "--decimal-comma", {"1|1.234"}},
    {real_table, "k;v\n1;2.155\n", "--decimal-point if a point is", "--decimal-point", {"1|2.155"}},
    {integer_table, "k,v\n1,2.155\n", "--decimal-comma if points group", "--decimal-comma", {"1|2155"}},
    {real_table, "k,v\n1,41.5%\n", "--percent fraction", "--percent fraction", {"1|0.415"}},
    {real_table, "k,v\n1,41.5%\n", "--percent points", "--percent points", {"1|41.5"}},
    {integer_table, "k,v\n1,4.00638E+12\n", "give --exact-keys", "--exact-keys", {"1|4006380000000"}},
    {"(k text primary key, v int)", "k,v\nNA,NA\n", "--null 'v=TEXT'", "--null v=NA", {"NA|~"}},
    {"(k text primary key, v int)", "k,v\nNA,NA\n", "--null 'COLUMN=TEXT'", "--null v=NA", {"NA|~"}, "--null NA"},
    {text_table, "k,v\n1,\\N\n", "--null '\\N'", "--null '\\N'", {"1|~"}},
    {text_table, "k\tv\n1\t\\N\n2\ta\\tb\n", "--format copy", "--format copy", {"1|~", "2|a\tb"}},
    {text_table, "k,v\n1,\\N\n", "--type 'v=text'", "--type v=text", {"1|\\N"}},
    {"(k int, j int)", "{\"k\":1}\n{\"k\":2,\"j\":3}\n", "--absent null", "--key k,j --absent null", {"1|~", "2|3"},
     "--key k,j", "in.jsonl"},
    {integer_table, "k,v\n1,\n", "--default 'v=VALUE'", "--default v=7", {"1|7"}, "--default v"},
  });
}

TEST_P(Hints, AboutDates) {
  follow({
    {date_table, "k,v\n1,03/04/2031\n", "--date-format '%d/%m/%Y'", "--date-format %d/%m/%Y", {"1|2031-04-03"}},
    {date_table, "k,v\n1,03/04/2031\n", "--date-format '%m/%d/%Y'", "--date-format %m/%d/%Y", {"1|2031-03-04"}},
    {date_table, "k,v\n1,3/4/21\n", "'%m/%d/%y'", "--date-format %m/%d/%y", {"1|2021-03-04"}},
    {date_table, "k,v\n1,45356\n", "--date-format excel", "--date-format excel", {"1|2024-03-05"}},
    {timestamp_table, "k,v\n1,1709632801\n", "--date-format %s", "--date-format %s", {"1|2024-03-05 10:00:01"}},
    {timestamp_table, "k,v\n1,1709632801000\n", "--date-format milliseconds", "--date-format milliseconds",
     {"1|2024-03-05 10:00:01"}},
    {timestamp_table, "k,v\n1,1709632801000000\n", "--date-format microseconds", "--date-format microseconds",
     {"1|2024-03-05 10:00:01"}},
    {date_table, "k,v\n1,3/4/45\n", "--first-year", "--date-format %d/%m/%y --first-year 1930", {"1|1945-04-03"},
     "--date-format %d/%m/%y"},
    {date_table, "k,v\n1,3/4/2031\n", "--date-format 'v=FORMAT'", "--date-format %m/%d/%Y --date-format v=%d/%m/%Y",
     {"1|2031-04-03"}, "--date-format %m/%d/%Y --date-format %d/%m/%Y"},
    {timestamp_table, "k,v\n1,2031-07-01 09:00:01 PDT\n", "America/Los_Angeles", "--timezone America/Los_Angeles",
     {"1|2031-07-01 09:00:01"}},
    {date_table, "k,v\n1,2031-07-01\n", "such as Europe/Berlin", "--timezone Europe/Berlin", {"1|2031-07-01"},
     "--timezone Berlin"},
    {date_table, "k,v\n1,0000-00-00\n", "--null 'v=0000-00-00'", "--null v=0000-00-00", {"1|~"}},
    {date_table, "k,v\n1,never\n", "--null 'v=TEXT'", "--null v=never", {"1|~"}},
    {"(v date primary key, n int)", "v,n\n2031-01-01,5\nAll,5\n", "--skip-footer 1", "--skip-footer 1", {"2031-01-01|5"}},
    {"(k text primary key)", "k\n2031-01-01\nsoon\n", "--type 'k=text'", "--type k=text", {"2031-01-01", "soon"}},
    {"(k text primary key)", "k\n2031-01-01\n2031-01-01 10:00\n", "--type 'k=text'", "--type k=text",
     {"2031-01-01", "2031-01-01 10:00"}},
  });
}

TEST_P(SqliteHints, AboutWhatOnlySqliteStores) {
  follow({
    {"(k text primary key, v real)", "k,v\nNaN,NaN\n", "--null 'v=NaN'", "--null v=NaN", {"NaN|~"}},
    {date_table, "k,v\n1,17\n", "--type 'v=decimal'", "--type v=decimal", {"1|17"}},
    {timestamp_table + "; insert into t values (1, 1709632801)", "k,v\n2,1709632801000\n", "--type 'v=decimal'",
     "--type v=decimal", {"1|1709632801", "2|1709632801000"}},
    {text_table, "k\tv\n1\ta\\012\n", "--format postgres", "--format postgres", {"1|a\n"}, "--format copy"},
  });
  db.execute("delete from t");
  follow(loading("k\tv\n1\t\\012\n", "--format copy"), "--format mysql", loading("k\tv\n1\t\\012\n", "--format mysql"));
  expect_rows("select hex(v) from t", {"003132"});
}

TEST_P(Hints, AboutLayouts) {
  const std::string totals = "(k text primary key, w text, v int)";
  follow({
    {text_table, "k,v\n1,K\xF6ln\n", "--encoding cp1252", "--encoding cp1252", {"1|Köln"}},
    {text_table, std::string("k\0,\0v\0\n\0" "1\0,\0a\0\n\0", 16), "--encoding utf-16le", "--encoding utf-16le", {"1|a"}},
    {text_table, "k,v\n1,\x80\n", "such as cp1252", "--encoding cp1252", {"1|€"}, "--encoding ansi"},
    {text_table, "k,v\n1,a\\b\n", "--encoding cp932", "--encoding cp932", {"1|a\\b"}, "--encoding shift_jis"},
    {text_table, "k,v\n1,\"a\" b\n", "--quote ''", "--quote ''", {"1|\"a\" b"}},
    {text_table, "k,v\n1,\"a\n2,b\n", "--quote ''", "--quote ''", {"1|\"a", "2|b"}},
    {text_table, "k,v\n1,\"a\\\"b\\\"\"\n", "--escape", "--escape '\\'", {"1|a\"b\""}},
    {text_table, "k,v\n1\n2,b\n", "--short-rows", "--short-rows", {"1|~", "2|b"}},
    {text_table, "v\nk,v\n1,a\n", "--skip-rows 1", "--mode append --skip-rows 1", {"1|a"}, "--mode append"},
    {text_table, "Title\nk,v\n1,a\n", "--skip-rows", "--mode append --skip-rows 1", {"1|a"}, "--mode append"},
    {text_table, "1,a\n2,b\n", "--columns", "--columns k,v", {"1|a", "2|b"}},
    {integer_table, "k,v\nno.,kg\n1,5\n", "--skip-rows 2", "--columns k,v --skip-rows 2", {"1|5"}},
    {"(k int primary key, v text, w text)", "Title\nk,v,v\n1,a,b\n", "--skip-rows LINE",
     "--columns k,v,w --skip-rows 2", {"1|a|b"}},
    {"(k int primary key, v text, w text)", "k,both,\n,v,w\n1,a,b\n", "if the header has two rows",
     "--columns k,v,w --skip-rows 2", {"1|a|b"}},
    {totals, "k,w,v\na,,1\nb,,2\nTotal,,3\n", "--skip-footer 1", "--skip-footer 1", {"a|~|1", "b|~|2"}},
    {totals, "k,w,v\na,,1\nb,,2\nc,Sum:,3\n", "--skip-footer 0", "--skip-footer 0", {"a|~|1", "b|~|2", "c|Sum:|3"}},
    {text_table, "k,v\n1,a\n", "--format one of csv", "--format csv", {"1|a"}, "", "in.data"},
    {text_table, "[{\"k\":1,\"v\":\"a\"}]\n", "--format json", "--format json", {"1|a"}, "", "in.jsonl"},
    {text_table, R"({"old":[{"k":1}],"new":[{"k":2}]})", "--records new", "--records new", {"2|~"},
     "", "in.json"},
    {text_table, R"([{"k":1}])", "leave out --records", "", {"1|~"}, "--records data", "in.json"},
  });
}

TEST_P(Hints, AboutColumns) {
  follow({
    {text_table, "id,v\n1,a\n", "--rename 'NAME=k'", "--rename id=k", {"1|a"}},
    {text_table, "k,w\n1,a\n", "--rename 'w=v'", "--rename w=v", {"1|a"}},
    {text_table, "k,w\n1,a\n", "--ignore w", "--ignore w", {"1|~"}},
    {text_table, "k,w\n1,a\n", "--add-columns", "--add-columns", {"1|~|a"}},
    {text_table, "k,v,V\n1,a,b\n", "leave one out with --ignore", "--ignore V", {"1|a"}},
    {text_table, "k,v,w\n1,a,b\n", "--ignore for each", "--strict-columns --ignore w", {"1|a"}, "--strict-columns"},
    {text_table, "k\n1\n", "--set for each", "--strict-columns --set v=a", {"1|a"}, "--strict-columns"},
    {"(k int primary key, a_b text, \"a b\" text)", "k,a-b\n1,x\n", "with --rename", "--rename a-b=a_b", {"1|x|~"}},
    {"(k int, v text)", "k,v\n1,a\n", "with --key", "--key k", {"1|a"}},
    {"(k int unique, v text unique)", "k,v\n1,a\n", "which has a unique index", "--key k", {"1|a"}},
    {"(k int); drop table t", "k,v\n1,a\n", "--create", "--key k --create", {"1|a"}, "--key k"},
  });
}

TEST_P(Hints, AboutKeysAndGuards) {
  const std::string one_row = text_table + "; insert into t values (1, 'abc')";
  const std::string two_rows = one_row + ", (2, 'd')";
  const std::string many_rows = integer_table + "; insert into t select n, n from " + numbers_to(20);
  const std::string repeats = "k,v\n" + for_numbers(1, 12, "1,{0}\n");
  const std::string codes = "(k text primary key); insert into t values ('a')";
  follow({
    {codes, "k\nA\n", "give --exact-keys", "--exact-keys", {"a", "A"}},
    {codes, "k\na \n", "leave out --keep-spaces", "", {"a"}, "--keep-spaces"},
    {"(k text, v int)", "k,v\nb,1\nb ,2\n", "give --keep-spaces", "--key k --keep-spaces", {"b|1", "b |2"}, "--key k"},
    {text_table, "k,v\n1,a\n1,b\n", "--duplicates first", "--duplicates first", {"1|a"}, "--duplicates error"},
    {"(k int, v int)", repeats, "--duplicates last", "--key k --duplicates last", {"1|12"}, "--key k"},
    {"(k int, v int)", repeats, "--newer", "--key k --newer v", {"1|12"}, "--key k"},
    {"(k int, v int); insert into t values (1, 1), (1, 2)", "k,v\n1,3\n", "--multiple-matches all",
     "--key k --multiple-matches all", {"1|3", "1|3"}, "--key k"},
    {one_row, "k,v\n1,ab", "give --whole", "--whole", {"1|ab"}},
    {one_row, "k,v\n1,x\n", "--max-changes 1", "--max-changes 1", {"1|x"}, "--max-changes 0"},
    {one_row, "k,v\n", "--expect-rows 0", "--mode sync --expect-rows 0", {}, "--mode sync"},
    {two_rows, "k,v\n1,abc", "--expect-rows", "--mode sync --whole", {"1|abc"}, "--mode sync"},
    {two_rows, "k,v\n1,abc", "--expect-rows", "--mode sync --expect-rows 1", {"1|abc"}, "--mode sync"},
    {many_rows, "k,v\n1,1\n", "--max-deletes 19", "--mode sync --max-deletes 19", {"1|1"}, "--mode sync"},
    {integer_table + "; insert into t values (1, 5), (2, 9)", "k,v\n1,4\n", "--max-deletes 1",
     "--mode sync --newer v --max-deletes 1", {"1|5"}, "--mode sync --newer v"},
    {two_rows + "; create table child(k int references t on delete cascade); insert into child values (2)",
     "k,v\n1,abc\n", "give --cascade", "--mode sync --cascade", {"1|abc"}, "--mode sync"},
    {text_table, "k,v\n1,a\n", "at least --memory 42M", "--memory 42M", {"1|a"}, "--memory 1M"},
  });
}
// clang-format on

TEST_P(PostgresHints, AboutWhatOnlyPostgresRefuses) {
  const std::string skipped = "k,v\n1,2031-03-30 02:30:00\n";
  follow({{"(k int primary key, v timestamptz)",
           skipped,
           "correct --timezone",
           "--timezone UTC",
           {"1|2031-03-30 02:30:00+00"},
           "--timezone Europe/Berlin"}});
  db.execute("drop table t");
  const char* contents = "k,xmin\n1,a\n";
  follow(loading(contents, "--key k --create"), "--rename 'xmin=NAME'",
         loading(contents, "--key k --create --rename xmin=v"));
  expect_table({"1|a"});
}

TEST_P(Hints, AboutWorkbooks) {
  db.execute("create table t" + text_table + "; insert into t values (1, 'a')");
  ASSERT_EQ(run("export --table t --to t.xlsx").exit, 0);
  db.execute("delete from t");
  follow("load t.xlsx --table t --json --sheet other", R"(--sheet one of "Sheet1")",
         "load t.xlsx --table t --sheet Sheet1");
  expect_table({"1|a"});
  db.execute("delete from t");
  std::filesystem::rename(folder.path("t.xlsx"), folder.path("t.csv"));
  follow("load t.csv --table t --json", "--format xlsx", "load t.csv --table t --format xlsx");
  expect_table({"1|a"});
}

TEST_P(Hints, AboutJobsAndChanges) {
  db.execute("create table t" + text_table);
  folder.write("in.csv", "k,v\n1,a\n2,b\n");
  folder.write("job.toml", "[[load]]\nfile = '${name}.csv'\ntable = 't'\n");
  folder.write("taken.jsonl", "");
  follow("run job.toml --json", "--var 'name=VALUE'", "run job.toml --var name=in --dry-run");
  follow("run job.toml --var name=in --json --changes taken.jsonl", "--changes a new name",
         "run job.toml --var name=in --changes new.jsonl");
  expect_table({"1|a", "2|b"});
  db.execute("update t set v = 'mine' where k = 2");
  follow("undo new.jsonl --json", "--skip-conflicts", "undo new.jsonl --skip-conflicts");
  expect_table({"2|mine"});
}

TEST_P(SqliteHints, AboutDatabasesAndLocks) {
  db.execute("create table t" + text_table);
  const auto other = db.connect();
  other->execute("begin immediate");
  expect_failure(load("k,v\n1,a\n", "--wait 0"), {5, {}, {"raise --wait"}});
  expect_failure(load("k,v\n1,a\n", "--deadline 0.1"), {5, {}, {"raise --deadline"}});
  Process patient = start(loading("k,v\n1,a\n", "--wait 60 --deadline 60 --changes c.jsonl"));
  other->execute("commit");
  expect_success(finish(patient), {.inserts = 1});

  url = "new.db";
  follow("load in.csv --table t --key k --json", "--create", "load in.csv --table t --key k --create");
  follow("undo c.jsonl --json", "--other-database", "undo c.jsonl --other-database");
  expect_success(run("diff in.csv --table t --json"), {.inserts = 1});
}

}  // namespace
}  // namespace upsert::test
