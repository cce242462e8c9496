// Change feeds: a key's records in order, versions, markers under conditions, and cells that change nothing.
#include <fmt/format.h>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

using Feeds = LoadTest;
ON_BOTH_ENGINES(Feeds);

TEST_P(Feeds, AfterADeleteOnlyWhatTheFilesFillStartsAgain) {
  db.execute(
      "create table t(k int primary key, a text, b text default 'preset', made timestamp default current_timestamp,"
      "first text, own text); insert into t values (1, 'a', 'b', '2020-01-01 00:00:00', 'old', 'own')");
  file = "in.jsonl";
  expect_load(R"({"op": "D", "k": 1}
{"op": "I", "k": 1, "first": "new"}
{"op": "I", "k": 2, "a": "x", "b": "y", "made": "2021-01-01 00:00:00", "first": "one"}
{"op": "U", "k": 2, "a": "z", "first": "two"}
)",
              "--delete-when op=D --insert-only first", {.inserts = 1, .changed = 1, .duplicates = 2});
  expect_table({"1|~|preset|2020-01-01 00:00:00|new|own", "2|z|y|2021-01-01 00:00:00|one|~"});
}

TEST_P(Feeds, RepeatsActOnEachRowOfTheirKey) {
  db.execute("create table t(k int, a text, v int); insert into t values (1, 'x', 1), (1, 'y', 3), (1, 'z', 9)");
  file = "in.jsonl";
  expect_load("{\"k\": 1, \"v\": 4}\n{\"k\": 1, \"a\": \"new\", \"v\": 2}\n",
              "--key k --multiple-matches all --newer v", {.changed = 1, .duplicates = 1});
  expect_table({"1|new|4", "1|y|4", "1|z|9"});
}

TEST_P(Feeds, ColumnsThatAreNotComparedMakeNoDifferenceBetweenRepeats) {
  db.execute("create table t(k int, a text, sent int)");
  const std::string records = "k,a,sent\n" + for_numbers(1, 30, "1,same,{0}\n");
  EXPECT_EQ(expect_load(records, "--key k --no-compare sent", {.inserts = 1, .duplicates = 29}), "");
  expect_refusal(records, "--key k", {4, {}, {"short of a column"}});
}

TEST_P(Feeds, VersionsAreOrderedByTheirValuesInSeveralColumns) {
  db.execute("create table t(k int primary key, a text, era numeric, step int); insert into t values (1, 'x', -20, 0)");
  expect_load("k,a,era,step\n1,last,10,1\n1,b,9.5,7\n1,c,-3,9\n1,d,10,0\n1,e,0.25,9\n1,f,-100,9\n", "--newer era,step",
              {.changed = 1, .duplicates = 5});
  expect_load("k,a,era,step\n1,stale,10,0\n", "--newer era,step", {.skipped = 1});
  expect_table({"1|last|10|1"});
}

TEST_P(Feeds, TextVersionsWhoseBytesMayMisleadNeedAType) {
  db.execute(
      "create table t(k int primary key, v text);"
      "insert into t values (1, '99'), (2, '2026-03-01T10:00:00+02:00'), (3, 'bb')");
  expect_refusal("k,v\n1,100\n2,2026-03-01T09:00:00+00:00\n3,cc\n4,9\n4,10\n", "--newer v",
                 {3, {2, 3, 5}, {"v=decimal", "v=timestamp"}});
  expect_load("k,v\n1,100\n", "--newer v --type v=text", {.skipped = 1});
  expect_load("k,v\n1,100\n", "--newer v --type v=decimal", {.changed = 1});
}

TEST_P(Feeds, AMarkerNeedsAVersionAndLeavesItBehind) {
  db.execute("create table t(k int primary key, a text default 'preset', v int, gone boolean not null default false)");
  const std::string flags = "--delete-when op=D --newer v --soft-delete gone";
  expect_refusal("op,k,a,v\nD,1,,\n", flags, {3, {2}, {"no version"}});
  expect_load("op,k,a,v\nD,1,,5\nU,2,x,1\n", flags, {.inserts = 2});
  expect_load("op,k,a,v\nD,1,,7\n", flags, {.changed = 1});
  expect_load("op,k,a,v\nU,1,late,6\n", flags, {.skipped = 1});
  expect_rows("select k, a, v from t where gone", {"1|preset|7"});

  db.execute("drop table t; create table t(k int primary key, a text not null, v int, gone boolean)");
  expect_load("op,k,a,v\nD,1,,5\n", flags, {.skipped = 1});
}

TEST_P(Feeds, ABareMarkerPassesWhereUnlessItsKeyFails) {
  db.execute("create table t(k int primary key, shop text, a text); insert into t select n, 'n', 'a' from " +
             numbers_to(5));
  expect_load("op,k,shop,a\nD,1,,\nD,2,,a\nD,3,s,\nD,5,,\n", "--delete-when op=D --where shop=n --where 'k<5'",
              {.deletes = 1, .skipped = 3, .markers = 1});
  file = "in.jsonl";
  expect_load("{\"op\": \"D\", \"k\": 2, \"a\": \"a\", \"at\": 7}\nnull\n", "--delete-when op=D --where shop=n",
              {.deletes = 1, .markers = 1});
  expect_rows("select k from t", {"3", "4", "5"});
}

TEST_P(Feeds, AMarkersFieldMayBeMissingOnlyIfThatDeletesNothing) {
  db.execute("create table t(k int primary key)");
  file = "in.jsonl";
  expect_mentions(expect_load("{\"k\": 1}\n", "--delete-when gone=true", {.inserts = 1}), {"none deletes"});
  expect_refusal("{\"k\": 1}\n", "--delete-when 'state!=live'", {2, {}, {"no column"}});
}

TEST_P(Feeds, AFileOfRecordsIsStillCheckedForARename) {
  db.execute("create table t(k int primary key, a text); insert into t values (1, 'x')");
  expect_refusal("op,k,aa\nU,1,y\n", "--delete-when op=D", {3, {}, {"looks like a rename"}});
  expect_load("op,k,aa\nD,1,y\n", "--delete-when op=D", {.deletes = 1, .markers = 1});
}

TEST_P(Feeds, AConditionOnAFieldComparesByWhatItNames) {
  db.execute("create table t(k int primary key); insert into t select n from " + numbers_to(3));
  expect_load("k,stock\n1,12\n2,4\n3,\n", "--delete-when 'stock<5'", {.unchanged = 2, .deletes = 1, .markers = 1});
  expect_refusal("k,stock\n1,few\n", "--delete-when 'stock<5'", {3, {2}, {"not a number"}});
  expect_load("k,on\n4,Y\n5,0\n", "--where on=true", {.inserts = 1, .skipped = 1});
  expect_load("k,at\n6,2026-03-01T01:00:00+02:00\n7,2026-02-28T23:30:00-01:00\n", "--where 'at>=2026-03-01T00:00Z'",
              {.inserts = 1, .skipped = 1});
  expect_load("k,at\n7,01/03/2026\n6,-\n", "--where 'at>=2026-03-01' --date-format at=%d/%m/%Y --null at=-",
              {.unchanged = 1, .skipped = 1});
  expect_load("k,code\n8,07\n", "--where code=7", {.skipped = 1});
  expect_load("k,code\n8,07\n", "--where code=7 --type code=integer", {.inserts = 1});
  file = "in.jsonl";
  expect_load("{\"k\": 9, \"n\": 1.0}\n{\"k\": 10, \"n\": true}\n{\"k\": 11, \"n\": \"1.0\"}\n", "--where n=1",
              {.inserts = 2, .skipped = 1});
  expect_table({"1", "3", "4", "7", "8", "9", "10"});
}

TEST_P(Feeds, ARecordThatIsPassedOverBringsItsGroup) {
  db.execute("create table t(g int, k int, primary key (g, k)); insert into t values (1, 1), (1, 2), (2, 1), (3, 1)");
  expect_load("g,k,state\n1,1,on\n2,junk,off\njunk,1,off\n", "--mode sync --scope g --where state=on",
              {.unchanged = 1, .deletes = 2, .skipped = 2});
  expect_table({"1|1", "3|1"});
}

TEST_P(Feeds, AKeyOutsideTheScopeStopsASyncWhateverElseIsWrong) {
  db.execute("create table t(g int, k int, v int, primary key (g, k))");
  expect_refusal("g,k,v\n0,1,junk\n", "--mode sync --scope 'g>0' --rejects r.jsonl --max-rejects 9",
                 {3, {}, {"outside"}});
}

TEST_P(Feeds, AnUnchangedCellIsLikeAMissingField) {
  db.execute("create table t(k int primary key, a text, n int default 7); insert into t values (1, 'x', 1)");
  expect_load("k,a,n\n1,,2\n2,y, \n", "--unchanged ''", {.inserts = 1, .changed = 1});
  expect_load("k,a,n\n2,-,-\n", "--unchanged n=-", {.changed = 1});
  expect_table({"1|x|2", "2|-|7"});
  expect_refusal("k,a\n1,x\n", "--unchanged k=1", {2, {}, {"part of the key"}});
  file = "in.jsonl";
  expect_load(R"({"k": 1, "a": null, "n": ""})", "--unchanged '' --absent null", {.changed = 1});
  expect_table({"1|~|2", "2|-|7"});
}

TEST_P(Feeds, DebeziumsPlaceholderIsNeverStoredUnasked) {
  db.execute("create table t(k int primary key, a text); insert into t values (1, 'long')");
  const std::string records = "k,a\n1,__debezium_unavailable_value\n";
  expect_refusal(records, "", {3, {2}, {"--unchanged __debezium_unavailable_value"}});
  expect_load(records, "--unchanged __debezium_unavailable_value", {.unchanged = 1});
  expect_load(records, "--null __debezium_unavailable_value", {.changed = 1});
  expect_load(records, "--type a=text", {.changed = 1});
  expect_load(records, "", {.unchanged = 1});
}

using PostgresFeeds = LoadTest;
ON_POSTGRES(PostgresFeeds);

TEST_P(PostgresFeeds, DebeziumsArraysTimesAndIntervalsAreRead) {
  db.execute("create table t(k int primary key, a text[], i interval, c time); insert into t values (1, '{x,y}')");
  folder.write("a.jsonl", R"({"k": 1, "a": [ "__debezium_unavailable_value" ], "i": -90001800000, "c": 36000000000})");
  const std::string line = "load a.jsonl --table t --json --date-format microseconds";
  expect_refused_run(line, {3, {1}, {"--unchanged __debezium_unavailable_value"}});
  expect_run(line + " --unchanged __debezium_unavailable_value", {.changed = 1});
  expect_table({"1|{x,y}|-25:00:01.8|10:00:00"});
}

TEST_P(PostgresFeeds, APlaceInTheLogIsAVersion) {
  db.execute("create table t(k int primary key, a text, lsn pg_lsn); insert into t values (1, 'x', '0/FF')");
  expect_load("k,a,lsn\n1,last,10/0\n1,y,9/FFFF\n1,z,0/100\n", "--newer lsn", {.changed = 1, .duplicates = 2});
  expect_table({"1|last|10/0"});
}

class FeedHistory : public LoadTest {
 protected:
  FeedHistory() {
    db.execute(
        "create table t(k int, a text check (a <> 'bad'), v int, since date, until date, cur char(1), unique (k, "
        "since))");
  }

  const std::string history = "--history since,until ";
};
ON_BOTH_ENGINES(FeedHistory);

TEST_P(FeedHistory, EachRecordTakesEffectAtItsOwnTime) {
  db.execute("insert into t (k, a, since) values (1, 'x', '2026-01-05'), (2, 'x', '2026-01-05')");
  const std::string flags = history + "--as-of-column day --delete-when op=D";
  const Outcome outcome = load("op,k,a,day\nU,1,z,2026-01-09\nU,1,old,2026-01-01\nU,1,y,2026-01-06\nD,1,,2026-01-07\n",
                               flags + " --mode sync --as-of 2026-01-20");
  expect_success(outcome, {.inserts = 1, .changed = 1, .deletes = 2, .skipped = 1, .markers = 1});
  expect_rows("select k, a, since, until from t", {"1|x|2026-01-05|2026-01-06", "1|y|2026-01-06|2026-01-07",
                                                   "1|z|2026-01-09|~", "2|x|2026-01-05|2026-01-20"});
  expect_load("op,k,a,day\nU,2,y,2026-01-19\n", flags, {.skipped = 1});
  expect_refusal("op,k,a,day\nU,1,y,\n", flags, {3, {2}, {"no time"}});
  expect_refusal("op,k,a\nU,1,y\n", flags, {3, {}, {"--as-of-column"}});
  expect_refusal("op,k,a,day\nU,1,y,2026-02-01\nU,1,bad,2026-02-02\n", flags + " --rejects r.jsonl --max-rejects 9",
                 {3, {3}, {"a gap"}});
}

TEST_P(FeedHistory, AClosedVersionRemembersItsMarker) {
  db.execute("insert into t (k, a, v, since) values (1, 'x', 1, '2026-01-01')");
  const std::string flags = history + "--newer v --delete-when op=D --as-of ";
  expect_load("op,k,a,v\nD,1,,3\n", flags + "2026-01-02", {.deletes = 1, .markers = 1});
  expect_load("op,k,a,v\nD,1,,5\n", flags + "2026-01-03", {.changed = 1});
  expect_load("op,k,a,v\nU,1,y,4\n", flags + "2026-01-04", {.skipped = 1});
  expect_table({"1|x|5|2026-01-01|2026-01-02|~"});
}

TEST_P(FeedHistory, AMarkerThatOvertakesItsRecordLeavesAnEmptyVersion) {
  const std::string flags = history + "--newer v --delete-when op=D --as-of-column at";
  expect_load("op,k,a,v,at\nD,1,,2,2026-01-02\n", flags, {.inserts = 1});
  expect_load("op,k,a,v,at\nU,1,x,1,2026-01-01\n", flags, {.skipped = 1});
  expect_load("op,k,a,v,at\nU,1,y,3,2026-01-03\n", flags, {.inserts = 1});
  expect_table({"1|~|2|2026-01-02|2026-01-02|~", "1|y|3|2026-01-03|~|~"});
}

TEST_P(FeedHistory, AKeyThatReturnsAtOnceReopensItsVersion) {
  const std::string flags = history + "--current cur --mode sync --as-of 2026-01-02";
  db.execute("insert into t (k, a, since, cur) values (2, 'x', '2026-01-01', 'Y')");
  expect_load("k,a\n1,x\n2,x\n", flags, {.inserts = 1, .unchanged = 1});
  expect_load("k,a\n2,x\n", flags, {.unchanged = 1, .deletes = 1});
  expect_rows("select cur from t where k = 1", {"N"});
  expect_load("k,a\n1,y\n2,x\n", flags, {.changed = 1, .unchanged = 1});
  expect_table({"1|y|~|2026-01-02|~|Y", "2|x|~|2026-01-01|~|Y"});
}

TEST_P(FeedHistory, AnotherWayToMarkCurrentVersionsIsRefused) {
  db.execute("insert into t (k, a, since) values (1, 'x', '2026-01-01')");
  expect_refusal("k,a\n2,x\n", history + "--history-end 9999-12-31", {4, {}, {"leave out --history-end"}});
  db.execute("update t set until = '9999-12-31'");
  expect_refusal("k,a\n2,x\n", history, {4, {}, {"--history-end 9999-12-31"}});
  expect_refusal("k,a\n2,x\n", history + "--history-end 2999-01-01", {4, {}, {"--history-end 9999-12-31"}});
  expect_load("k,a\n2,x\n", history + "--history-end 9999-12-31", {.inserts = 1});
}

TEST_P(FeedHistory, ALookUpFindsTheCurrentVersionAlsoWhenItsLoadHasNoFile) {
  db.execute(
      "create table items(id int primary key, code text, until date, since date);"
      "insert into items values (1, 'mug', '2026-01-01', null), (2, 'mug', null, '2026-01-01');"
      "create table sales(k int primary key, item int)");
  folder.write("sales.csv", "k,item\n1,mug\n");
  folder.write("job.toml", R"(
    [[load]]
    file = "items-*.csv"
    optional = true
    table = "items"
    key = "code"
    history = "since,until"
    [[load]]
    file = "sales.csv"
    table = "sales"
    look-up = "item=items.code")");
  expect_success(run("run job.toml --json"), {.inserts = 1});
  expect_rows("select * from sales", {"1|2"});
}

}  // namespace
}  // namespace upsert::test
