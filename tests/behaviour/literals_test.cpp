// Cells that are stored values exactly as they are written.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

using Literals = LoadTest;
ON_BOTH_ENGINES(Literals);

TEST_P(Literals, OuterSpacesThatAreStoredStay) {
  db.execute(
      "create table t(k text, part text, v text, unique (k, part));"
      "insert into t values ('ash', 'p', ' 1'), ('ash ', 'p', '2 '), (' ', 'q ', '  '), ('elm ', 'r', 'old')");
  const std::string notices = expect_load("k,part,v\nash ,p,2 \nash,p, 1\n ,q ,  \nelm , r, new \n fir,s,x\n",
                                          "--key k,part --mode sync", {.inserts = 1, .changed = 1, .unchanged = 3});
  expect_table({"ash|p| 1", "ash |p|2 ", " |q |  ", "elm |r|new", "fir|s|x"});
  expect_mentions(notices, {"3 cells", "--keep-spaces"});
}

TEST_P(Literals, TheyAlsoStayWithExactKeysAndWithNoKey) {
  db.execute("create table t(k text, v text); insert into t values ('é ', ' a'), ('é', 'a'), ('é', 'a')");
  expect_load("k,v\né , a\né,a\né,a\n", "--mode sync", {.unchanged = 3});
  expect_load("k,v\né , a\n", "--key k --exact-keys", {.unchanged = 1});
}

TEST_P(Literals, KeysThatDifferInSpacesAreNeverMerged) {
  db.execute("create table t(k text primary key, v int)");
  expect_refusal("k,v\noak,1\n oak,2\n", "--duplicates last", {3, {3}, {"line 2", "--keep-spaces"}});
  expect_load("k,v\n ivy,1\n ivy,2\n", "", {.inserts = 1, .duplicates = 1});
  expect_load("k,v\noak,1\n oak,2\n", "--keep-spaces", {.inserts = 2});
  expect_table({"ivy|2", "oak|1", " oak|2"});
}

TEST_P(Literals, SpacesAloneAreTheEmptyTextOfAPaddedColumn) {
  db.execute("create table t(k int primary key, v char(3)); insert into t values (1, '   ')");
  expect_load("k,v\n1,   \n", "", {.unchanged = 1});
}

using OddSqliteValues = LoadTest;
ON_SQLITE(OddSqliteValues);

TEST_P(OddSqliteValues, SurviveTheirOwnDump) {
  db.execute(
      "create table t(k date primary key, at datetime, n integer, day date, r real);"
      "insert into t values ('2024-01-01 ', ' 2024-01-01 10:00:00', ' ', 20240101, 1e999),"
      "('2024-01-02', null, 1, '2024-01-02', -1e999), ('2024-01-03', null, 1, '2024-01-03', 0)");
  expect_load("k,at,n,day,r\n2024-01-01 , 2024-01-01 10:00:00, ,20240101,1e999\n2024-01-02,, 1,2024-01-02,-9.0e+999\n",
              "", {.unchanged = 2});
  expect_load("k,n\n 2024-01-05,1\n2024-01-05,1\n", "", {.inserts = 1, .duplicates = 1});
}

TEST_P(OddSqliteValues, ThatCouldBeReadAsNumbersSurviveTheirOwnDumpInAKey) {
  db.execute("create table t(n integer, r real); insert into t values ('true', '$5.50'), ('(7)', '12,5'), (1, 5.5)");
  expect_load("n,r\ntrue,$5.50\n(7),\"12,5\"\n1,5.5\n", "--mode sync", {.unchanged = 3});
  expect_load("n,r\ntrue,$5.50\n(7),\"12,5\"\n1,5.5\n", "--key n", {.unchanged = 3});
}

TEST_P(OddSqliteValues, NanosecondsAreKeptAndTellKeysApart) {
  db.execute("create table t(k datetime primary key); insert into t values ('2024-01-01T10:00:00.123456789Z')");
  db.execute("insert into t select '2023-01-01T00:00:00.' || (100000000 + n) || 'Z' from (" + numbers_to(30'000) + ")");
  expect_load(
      "k\n2024-01-01 11:00:00.123456789+01:00\n2024-01-02T00:00:00.0000001Z\n2024-01-02T00:00:00.000000200Z\n"
      "2024-01-02T23:59:59.999999999Z\n",
      "", {.inserts = 3, .unchanged = 1});
  expect_rows("select k from t where k > '2024-01-02'",
              {"2024-01-02T00:00:00.000000100Z", "2024-01-02T00:00:00.000000200Z", "2024-01-02T23:59:59.999999999Z"});
}

TEST_P(OddSqliteValues, ZeroForNeverDoesNotMakeAColumnOfNumbers) {
  db.execute(
      "create table t(k int primary key, at datetime); insert into t values (1, 0), (2, 0), (3, "
      "'2024-01-01T10:00:00')");
  expect_load("k,at\n1,0\n4,2024-01-02 10:00:00\n", "", {.inserts = 1, .unchanged = 1});
  expect_rows("select at from t where k = 4", {"2024-01-02T10:00:00"});
}

TEST_P(Literals, ALookUpFindsLeadingZerosInKeysThatAreNotNumbers) {
  db.execute(
      "create table t(k text primary key); insert into t values ('0012-34'), ('55-1'), ('00A7');"
      "insert into t select 'filler ' || n from " +
      numbers_to(60'000) + "; analyze");
  for (const std::string key : {"12-34", "0055-1", "A7"})
    expect_refusal("k\n" + key + "\n", "", {4, {2}, {"leading zeros"}});
}

TEST_P(Literals, AnAppendCountsWhatItTrims) {
  db.execute("create table t(v text, n int)");
  expect_mentions(load("v,n\n a , 1\n", "--mode append").report().wording("/notices"), {"1 cell;"});
}

TEST_P(Literals, AnEmptyCellKeepsEmptyTextUnlessTheFileTellsThemApart) {
  const std::string fill = "delete from t; insert into t values (1, '', 1), (2, null, 2), (3, 'x', 3)";
  db.execute("create table t(k int, s text, v int); " + fill);
  expect_load("k,s,v\n1,,1\n2,,2\n3,x,3\n", "--mode sync", {.unchanged = 3});
  expect_mentions(expect_load("k,s,v\n1,,9\n2,,2\n3,,3\n", "--key k", {.changed = 2, .unchanged = 1}),
                  {"1 cell", "--null ''"});
  expect_table({"1||9", "2|~|2", "3|~|3"});
  for (const auto& [last, flags] : {std::pair{"\"\"", ""}, {"", "--null ''"}}) {
    db.execute(fill);
    expect_load(fmt::format("k,s\n1,\n3,{}\n", last), fmt::format("--key k {}", flags), {.changed = 2});
    expect_rows("select s from t where k = 1", {"~"});
  }
  db.execute(fill);
  file = "in.jsonl";
  expect_load("{\"k\": 1}\n{\"k\": 3, \"s\": \"x\"}\n", "--key k --absent null", {.changed = 1, .unchanged = 1});
}

TEST_P(Literals, AWorkbookWithoutCarriageReturnsChangesNothing) {
  db.execute("create table t(k int primary key, s text); insert into t values (1, 'a\nb'), (2, 'c\nd')");
  ASSERT_EQ(run("export --table t --to t.xlsx").exit, 0);
  db.execute("update t set s = 'a\r\nb'");
  expect_success(run("load t.xlsx --table t --json"), {.changed = 1, .unchanged = 1});
  expect_load("k,s\n1,\"a\nb\"\n", "", {.changed = 1});
}

TEST_P(Literals, ADumpDoesNotBringSoftDeletedRowsBack) {
  const std::string dump = "k,gone,since\n1,false,\n2,true,2030-01-01 00:00:00\n";
  db.execute(
      "create table t(k int primary key, gone boolean, since timestamp);"
      "insert into t values (1, false, null), (2, true, '2030-01-01 00:00:00')");
  const std::string truth = by_engine("1", "true");
  for (const auto& [column, condition] : {std::pair{"gone", "gone=" + truth}, {"since", "since!="}}) {
    const std::string flags = fmt::format("--mode sync --soft-delete {}", column);
    expect_refusal(dump, flags, {3, {3}, {"--delete-when '" + condition + "'"}});
    expect_load(dump, fmt::format("{} --delete-when {}", flags, condition), {.unchanged = 1, .skipped = 1});
  }
  expect_load("k,gone\n2,\n", "--soft-delete gone --delete-when gone=true", {.changed = 1});
}

TEST_P(Literals, AnEmptyKeyMayOnlyRepeatItsRow) {
  db.execute("create table t(k text, v int); insert into t values ('', 1), (null, 2), (null, null)");
  db.execute("delete from t where v = 2");
  expect_load("k,v\n\"\",1\n,\n", "--key k --mode sync", {.unchanged = 1});
  expect_refusal("k,v\n\"\",5\n", "--key k", {3, {2}, {"no key"}});
}

TEST_P(Literals, AJsonRecordsStringMayBeTextOrAString) {
  db.execute(
      fmt::format(R"(create table t(k int primary key, doc {}); insert into t values (1, '"12"'), (2, '"\u00e9"'))",
                  by_engine("json", "jsonb")));
  file = "in.jsonl";
  expect_load(R"({"k": 1, "doc": "12"}
{"k": 2, "doc": "é"}
{"k": 3, "doc": "[1]"}
{"k": 4, "doc": "a \"word\""}
{"k": 5, "doc": ""}
)",
              "", {.inserts = 3, .unchanged = 2});
  expect_rows("select doc from t where k <> 2", {R"("12")", "[1]", R"("a \"word\"")", R"("")"});
}

TEST_P(Literals, AKeyThatIsTheRoundingOfAStoredDoubleIsRefused) {
  db.execute(
      "create table t(x double precision primary key, v int);"
      "insert into t values (0.30000000000000004, 1), (1700000000123456, 2), (-3.0000000000000004, 3)");
  for (const bool is_large : {false, true}) {
    if (is_large) db.execute("insert into t select n, 0 from " + numbers_to(60'000) + "; analyze");
    for (const char* mode : {"upsert", "update", "delete"}) {
      expect_refusal("x,v\n0.3,5\n1.70000000012346e+15,5\n-3.0,5\n0.31,5\n", fmt::format("--mode {}", mode),
                     {4, {2, 3, 4}, {"0.30000000000000004", "17 digits"}});
    }
  }
  expect_load("x,v\n0.30000000000000004,5\n0.3000000000000001,6\n", "", {.inserts = 1, .changed = 1});
  expect_load("x,v\n0.3,7\n", "--exact-keys", {.inserts = 1});
}

TEST_P(Literals, AStoredKeyIsTakenForARoundingOnlyIfItIsRepeated) {
  db.execute(
      "create table t(x double precision primary key, v int); insert into t values (0.30000000000000004, 1), (0.3, 2)");
  expect_load("x,v\n0.3,5\n", "", {.changed = 1});
  expect_rows("select v from t order by x", {"5", "1"});
  expect_refusal("x,v\n0.3,5\n0.3,1\n", "--mode sync", {4, {}, {"15 digits"}});
}

TEST_P(Literals, ARoundedKeyCannotPrecedeItsHistory) {
  db.execute(
      "create table t(x double precision, v int, since date, until date);"
      "insert into t values (0.30000000000000004, 1, '2020-01-01', '2021-01-01')");
  expect_refusal("x,v\n0.3,2\n", "--key x --history since,until --as-of 2020-06-01", {4, {2}, {"15 digits"}});
}

using SqliteLiterals = LoadTest;
ON_SQLITE(SqliteLiterals);

TEST_P(SqliteLiterals, AValueAgainstItsColumnsTypeIsRefusedOnlyIfItIsNew) {
  db.execute(
      "create table t(at time primary key, n integer, id uuid, day date);"
      "insert into t values ('noon', 'n/a', 'none', 'soon'), ('08:00:00', '', null, 17)");
  expect_load("at,n,id,day\nnoon,n/a,none,soon\n8:00,\"\",,17\n", "--mode sync", {.unchanged = 2});
  expect_refusal("at,n,id,day\ndusk,1,,\n8:00,n/a,,\nnoon,1,nil,\n", "", {3, {2, 3, 4}, {"is not a time of day"}});
  expect_refusal("at,n\ndusk,1\n", "--mode sync --rejects r.jsonl --max-rejects 1", {3, {2}, {"key is unreadable"}});
  expect_load("at,n\nnoon,n/a\n8:00,x\n", "--mode sync --rejects r.jsonl --max-rejects 1",
              {.unchanged = 1, .rejects = 1});
}

TEST_P(SqliteLiterals, ADoubleIsUnchangedHoweverManyDigitsNameIt) {
  db.execute("create table t(k int primary key, n numeric, x real, free); insert into t values (1, 0.1, 1.0 / 3, 7.0)");
  expect_load("k,n,x,free\n1,0.10000000000000000555,0.333333333333333,7.0\n", "", {.unchanged = 1});
  expect_refusal("k,n\n1,0.20000000000000001110\n", "", {3, {2}, {"more digits"}});
  expect_mentions(expect_load("k,x\n1,0.333333333333333\n", "", {.unchanged = 1}), {"left in 1 cell where"});
  expect_load("k,x\n1,0.33333333333333\n", "", {.changed = 1});
}

TEST_P(SqliteLiterals, TheShellsDumpFindsItsDoublesOnlyWhereThereIsNoKey) {
  db.execute("create table t(x real, y numeric, v int); insert into t select n / 7.0, n / 3.0, n from " +
             numbers_to(3000) + "; insert into t values (0.1 + 0.2, 1, 0), (3 + 4e-16, 2, 0), (1e20 / 3, 3, 0)");
  db.execute("delete from t where v = 21");  // Its key is 3.
  std::string dump = "x,y,v\n";
  for (const std::string& row : db.rows("select x || ',' || y || ',' || v from t")) dump += row + '\n';
  expect_load(dump, "--mode sync", {.unchanged = 3002});
  expect_refusal(dump, "--key x --mode sync --max-deletes 100%", {4, {}, {"rounded to 15 digits"}});
}

TEST_P(SqliteLiterals, ARoundedKeyIsRefusedInEveryColumnThatKeepsDoubles) {
  for (const char* type : {"numeric", "string", ""}) {
    SCOPED_TRACE(type);
    db.execute(fmt::format("drop table if exists t; create table t(x {} primary key, v int);", type) +
               "insert into t values (1 / 3.0, 1), (7, 2)");
    expect_refusal("x,v\n0.333333333333333,1\n7,2\n", "--mode sync", {4, {2}, {"0.3333333333333333,"}});
    db.execute("insert into t select n + 7, 0 from " + numbers_to(60'000) + "; analyze");
    expect_refusal("x,v\n7,2\n0.333333333333333,1\n", "", {4, {3}, {"15 digits"}});
  }
}

// Newer shells print 17 digits, of which the last may not be the nearest.
TEST_P(SqliteLiterals, SeventeenDigitsFindTheirDoubleInANumericKey) {
  db.execute("create table t(x numeric primary key, v int); insert into t values (1 / 3.0, 1), (2 / 3.0, 2)");
  expect_load("x,v\n0.33333333333333332,1\n0.66666666666666663,2\n", "--mode sync", {.unchanged = 2});
  expect_refusal("x,v\n0.14285714285714286001,1\n", "", {3, {2}, {"more digits"}});
  db.execute("insert into t select n, 0 from " + numbers_to(60'000) + "; analyze");
  expect_load("x,v\n0.33333333333333332,5\n", "", {.changed = 1});
}

TEST_P(SqliteLiterals, ABareScopeThatIsTheRoundingOfAStoredOneIsRefused) {
  db.execute("create table t(g real, k int, v int); insert into t values (0.1 + 0.2, 1, 0), (0.1 + 0.2, 2, 0)");
  const std::string flags = " --scope g --mode sync --max-deletes 1";
  const Refusal refusal{4, {}, {"0.30000000000000004", "17 digits"}};
  expect_refusal("g,k,v\n0.3,1,0\n0.3,2,0\n", flags, refusal);
  expect_refusal("g,k,v\n0.3,1,0\n0.3,3,0\n", "--key k" + flags, refusal);

  // In a large table the groups are looked up.
  db.execute("insert into t select n, 1, 0 from " + numbers_to(60'000) + "; create unique index i on t(g, k); analyze");
  expect_refusal("g,k,v\n0.3,1,7\n", "--key k" + flags, refusal);
  expect_load("g,k,v\n0.30000000000000004,1,7\n", "--key k" + flags, {.changed = 1, .deletes = 1});
  expect_load("g,k,v\n0.3,1,8\n", "--key k --exact-keys" + flags, {.inserts = 1});
  expect_rows("select g = 0.3, k, v from t where g < 1", {"0|1|7", "1|1|8"});
}

TEST_P(SqliteLiterals, BytesGoWhereBlobsAre) {
  db.execute("create table t(k int primary key, shape geometry, note text, free, word text);" +
             fmt::format("insert into t select n, 'none', 'a', 'b', 'c' from {};", numbers_to(500)) +
             "update t set shape = x'01', note = x'02' where k = 250");
  expect_load("k,shape,note,free,word\n250,\\x01,\\x02,b,c\n501,\\x0a,\\x0b,\\x0c,\\x0d\n", "",
              {.inserts = 1, .unchanged = 1});
  expect_rows("select typeof(shape), typeof(note), typeof(free), typeof(word) from t where k = 501",
              {"blob|blob|text|text"});
}

using PostgresLiterals = LoadTest;
ON_POSTGRES(PostgresLiterals);

TEST_P(PostgresLiterals, QuotedNothingIsTheEmptyValueOfATypeThatHasOne) {
  db.execute(
      "create extension hstore; create extension ltree;"
      "create table t(k int primary key, h hstore, w tsvector, p ltree, x xml, b varbit, y bytea, i inet, m money)");
  expect_load("k,h,w,p,x,b,y,i,m\n1,\"\",\"\",\"\",\"\",\"\",\"\",\"\",\"\"\n2,,,,,,,,\n", "", {.inserts = 2});
  expect_table({R"(1||||||\x|~|~)", "2|~|~|~|~|~|~|~|~"});
}

}  // namespace
}  // namespace upsert::test
