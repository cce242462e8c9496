// A small file against a large table, where only the file's keys are looked up.
#include <random>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

constexpr int kLargeTable = 52'000;

class LookUps : public LoadTest {
 protected:
  /// The exit code, the counts, the problems and the changes of a diff.
  std::string findings(const std::string& contents, const std::string& flags, bool expects_look_up) {
    const std::string line = loading(contents, flags + " --show 1000");
    const Outcome outcome = run("diff" + line.substr(line.find(' ')));
    const Report report = outcome.report();
    EXPECT_EQ(report.at("/loads/0/rows_before") == "null", expects_look_up) << outcome;
    const std::string changes = outcome.exit == 0 ? report.at("/loads/0/preview") : "";
    return fmt::format("{} {} {} {}", outcome.exit, testing::PrintToString(report.counts()), report.at("/problems"),
                       changes);
  }

  void expect_as_a_scan(const std::string& contents, const std::string& flags) {
    SCOPED_TRACE(contents);
    EXPECT_EQ(findings(contents, flags, true), findings(contents, flags + " --max-changes 100%", false));
  }
};
ON_BOTH_ENGINES(LookUps);

TEST_P(LookUps, RefuseTheLikelyLookAlikes) {
  db.execute("create table t(a text, b text, v int, primary key (a, b)); insert into t select 'f' || n, 'x', 0 from " +
             numbers_to(kLargeTable) + R"(; insert into t values ('00417', 'x', 0), ('8123', 'x', 0), ('77.0', 'x', 0),
             ('0912', 'BUY', 0), ('Los Olmos', 'x', 0), ('ÉTÉ', 'x', 0), ('''055', 'x', 0); analyze)");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"417,x", "leading zeros"},     {"8123.0,x", "a final .0"},         {"77,x", "a final .0"},
      {"'0912,BUY", "mark for text"}, {"=\"0912\",BUY", "mark for text"}, {"912,buy", "leading zeros and letter case"},
      {"LOS OLMOS,x", "letter case"}, {"été,x", "letter case"},           {"055,x", "mark for text"},
      {"\"8123 \",x", "outer spaces"}};
  for (const auto& [key, difference] : cases) {
    const std::string contents = "a,b,v\n" + key + ",1\n";
    expect_failure(load(contents), {4, {2}, {difference, "--exact-keys"}});
    expect_as_a_scan(contents, "");
  }
  expect_success(load("a,b,v\n417,x,1\n00417,x,1\n"), {.inserts = 1, .changed = 1});
}

TEST_P(LookUps, RefuseALookAlikeInAnyColumnAmongManyNewKeys) {
  db.execute("create table t(a text, b text, v int, primary key (a, b)); insert into t select 'f' || n, 'x', 0 from " +
             numbers_to(kLargeTable) + "; insert into t values ('Oslo', 'Buy', 0); analyze");
  const std::string others = "a,b,v\n" + for_numbers(1, 300, "g{0},y,1\n");
  for (const char* key : {"Oslo,BUY", "OSLO,Buy", "oslo,buy"}) {
    expect_failure(load(others + key + ",1\n"), {4, {302}, {"letter case"}});
    expect_as_a_scan(others + key + ",1\n", "");
  }
  expect_success(load(others + "OSLO,sell,1\n"), {.inserts = 301});
}

TEST_P(LookUps, FindWhatAScanFinds) {
  struct KeyType {
    std::string declared;
    std::string filler;  ///< The SQL for row number `n`.
    Texts stored;        ///< SQL values.
    Texts cells;
  };
  const std::string uuid = "ab000000-0000-4000-8000-00000000000";
  std::vector<KeyType> types{
      {"text",
       "'f' || n",
       {"'a'", "'a '", "' b'", "'é'", "''", "null", "'\\x00'"},
       {"a", "a ", " b", "é", "\"\"", "", "new", "\\x00"}},
      {"numeric", "n + 100", {"1.5", "2", "-0.25", "null"}, {"1.50", "2.0", "-.25", "", "3"}},
      {"double precision",
       "n + 100",
       {"0.1", "1e300", "2", "0.30000000000000004", "3.0000000000000004"},
       {"0.1", "1e300", "2", "0.2", "0.3", "0.30000000000000004", "3"}},
      {"boolean", "null", {"true", "false"}, {"yes", "0"}},
      {by_engine("blob", "bytea"), "null", {by_engine("x'00ff'", "'\\x00ff'")}, {"\\x00FF", "\\x"}},
      {"uuid",
       "null",
       {"'" + uuid + "a'", "'AB00000000004000800000000000000B'", "'{" + uuid + "c}'"},
       {uuid + "A", uuid + "b", uuid + "c", uuid + "d"}},
      {"time", "'23:00:00'", {"'09:30'", "'10:00:00.500'", "'4:16 PM'"}, {"9:30:00", "10:00:00.5", "16:16", "1:00"}},
      {"date",
       "'2020-01-01'",
       {"'2031-03-04'", "'2031/03/05'", "'2031-3-6'", "'7 Mar 2031'", "'2031-03-08T00:00:00'", "'2031-10-9'"},
       {"2031-03-04", "2031-03-05", "2031-03-06", "2031-03-07", "2031-03-08", "2031-10-09", "2031-03-10"}},
      {by_engine("timestamp", "timestamptz"),
       "'2020-01-01 00:00:01'",
       {"'2031-03-04 10:00:00'", "'2031-03-05T01:00:00+05:30'", "'2031/03/06 10:00'", "'2031-03-07'",
        "'2031-03-08 10:00:00.250Z'"},
       {"2031-03-04T10:00Z", "2031-03-04 19:30", "2031-03-06 10:00", "2031-03-07 00:00", "2031-03-08 10:00:00.25",
        "2031-03-09"}}};
  if (db.is_postgres()) {
    db.execute("create extension citext; set timezone = 'UTC'");
    types.push_back({"citext", "'f' || n", {"'Ab'", "'c '"}, {"aB", "C ", "d"}});
    types.push_back({"inet", "null", {"'10.0.0.1'"}, {"10.0.0.1/32", "::1"}});
  } else {
    types.push_back({"text collate nocase", "'f' || n", {"'Ab'", "'c '", "x'41'"}, {"aB", "C ", "d", "\\x41"}});
    types.push_back({"datetime",
                     "1700000000 + n",
                     {"1893456000", "'2030-01-02 00:00:00'"},
                     {"2030-01-01", "2030-01-02", "1893456000"}});
  }
  for (std::mt19937 chance(7); const KeyType& type : types) {
    SCOPED_TRACE(type.declared);
    const auto fill = [&](int from) {
      return fmt::format("insert into t select {}, n + {}, 0 from {};", type.filler, from, numbers_to(kLargeTable / 2));
    };
    // The awkward values lie in the middle, where no sample sees them.
    std::string sql =
        fmt::format("drop table if exists t; create table t(k {}, n int, v int);", type.declared) + fill(10);
    for (const std::string& value : type.stored)
      sql += fmt::format("insert into t values ({0}, 1, 0), ({0}, 2, 0);", value);
    db.execute(sql + fill(kLargeTable) +
               fmt::format("create index i on t({}); analyze", chance() % 2 == 0 ? "k, n" : "n, k"));
    for (int round = 0; round < 3; ++round) {
      std::string contents = "k,n,v\n";
      for (const std::string& cell : type.cells) {
        if (round == 0 || chance() % 3 > 0)
          contents += fmt::format("{},{},{}\n", cell, round == 0 ? 1 : 1 + chance() % 3, chance() % 2);
      }
      expect_as_a_scan(contents, "--key k,n --exact-keys --duplicates last");
    }
  }
}

TEST_P(LookUps, ATextKeyIsReadAsDatesOnlyIfItHoldsNothingElse) {
  db.execute("create table t(k text, n int, v int, primary key (k, n)); insert into t select '2031-03-04', n, 0 from " +
             numbers_to(400));
  expect_load("k,n,v\n2031-03-04,1,1\n2031/03/04,2,1\n", "", {.changed = 2});
  db.execute("update t set k = 'TOTAL' where n = 200");
  expect_load("k,n,v\n2031/03/04,3,1\n", "", {.inserts = 1});
  expect_rows("select k from t where n = 3", {"2031-03-04", "2031/03/04"});
}

}  // namespace
}  // namespace upsert::test
