// Nested JSON: paths, --flatten and --records.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Nested : public LoadTest {
 protected:
  Nested() { file = "in.jsonl"; }
};
ON_BOTH_ENGINES(Nested);

TEST_P(Nested, APathKeepsOnAMissingStepAndClearsOnANullOne) {
  db.execute("create table t(k int primary key, city text, note text)");
  db.execute("insert into t (k, city) values (1, 'old'), (2, 'old'), (3, 'old'), (4, 'old')");
  const std::string notices = expect_load(R"({"k": 1, "to": {"town": {"name": "Oslo"}}}
{"k": 2, "to": {}}
{"k": 3, "to": null}
{"k": 4})",
                                          "--rename to.town.name=city", {.changed = 2, .unchanged = 2});
  EXPECT_THAT(notices, testing::Not(testing::HasSubstr("the table lacks")));
  expect_table({"1|Oslo|~", "2|old|~", "3|~|~", "4|old|~"});
  expect_refusal(R"({"k": 1, "to": "Oslo"})", "--rename to.town.name=city", {3, {1}, {"is not an object"}});
}

TEST_P(Nested, ConditionsTakePaths) {
  db.execute("create table t(k int primary key); insert into t values (3)");
  expect_load(R"({"k": 1, "meta": {"op": "put", "size": 100}}
{"k": 2, "meta": {"op": "put", "size": 9}}
{"k": 3, "meta": {"op": "drop", "size": 100}}
{"k": 4, "meta": "none"})",
              "--where 'meta.size>=20' --delete-when meta.op=drop --strict-columns",
              {.inserts = 1, .deletes = 1, .skipped = 2, .markers = 1});
  expect_table({"1"});
}

TEST_P(Nested, APathTakesItsObjectsPlace) {
  db.execute("create table t(k text primary key, n bigint)");
  expect_load(R"({"k": {"$oid": "ab"}, "n": {"$numberLong": "9007199254740993"}}
{"k": "cd", "n": 5})",
              "--rename 'k.$oid=k' --rename 'n.$numberLong=n'", {.inserts = 2});
  expect_table({"ab|9007199254740993", "cd|5"});
}

TEST_P(Nested, AnIgnoredPathIsCutOutOfItsObject) {
  db.execute("create table t(k int primary key, who text, pin text)");
  expect_load(R"({"k": 1, "who": {"card": {"pin": {"a": 1}, "cvc": 7}, "name": "Ada"}})",
              "--ignore who.card --rename who.card.pin=pin", {.inserts = 1});
  expect_table({R"(1|{"name":"Ada"}|{"a":1})"});
}

TEST_P(Nested, ANullObjectClearsItsFlattenedColumnsThoughNoRecordShowsThem) {
  db.execute(
      "create table t(k int primary key, ship_to_city text, ship_to_geo_lat int, ship_to_code text, name text, "
      "name_seen text); insert into t values (1, 'a', 1, 'b', 'c', 'd'), (2, 'a', 1, 'b', 'c', 'd')");
  expect_load(R"({"k": 1, "shipTo": null, "name": null}
{"k": 2, "shipTo": {"geo": null}})",
              "--flatten --ignore shipTo.code", {.changed = 2});
  expect_table({"1|~|~|b|~|d", "2|a|~|b|c|d"});
}

TEST_P(Nested, FlatteningMakesAColumnForEachMemberThatHasValues) {
  expect_load(R"({"k": 1, "to": null}
{"k": 2, "to": {"city": "Oslo", "code": "4711", "tags": ["a"]}, "raw": {"a": 1}})",
              "--flatten --create --key k --ignore to.code --type raw=text", {.inserts = 2});
  expect_table({"1|~|~|~", R"(2|Oslo|["a"]|{"a":1})"});
}

TEST_P(Nested, TwoMembersThatFlattenToOneNameMustAgree) {
  db.execute("create table t(k int primary key, user_id int)");
  expect_load(R"({"k": 1, "user_id": 5, "user": {"id": 5}}
{"k": 2, "user": null, "user_id": 6})",
              "--flatten", {.inserts = 2});
  expect_table({"1|5", "2|6"});
  const char* differing = R"({"k": 1, "user_id": 7, "user": {"id": 8}})";
  expect_refusal(differing, "--flatten", {3, {1}, {"twice"}});
  expect_load(differing, "--flatten --ignore user.id", {.changed = 1});
}

const std::string lines_of_orders = "--records items --rename ../id=ord --mode sync --scope ord";

TEST_P(Nested, AnOrderWithNoItemsLosesItsLinesUnlessItDoesNotSaySo) {
  db.execute("create table t(ord int, sku text, primary key (ord, sku))");
  db.execute("insert into t values (1, 'a'), (1, 'b'), (2, 'a'), (3, 'a'), (4, 'a'), (5, 'a'), (6, 'a')");
  expect_load(R"({"items": [{"sku": "a"}], "id": 1}
{"id": 2, "items": []}
{"id": 3, "items": null}
{"id": 4})",
              lines_of_orders, {.unchanged = 1, .deletes = 3, .skipped = 2});
  file = "in.json";
  expect_load(R"({"items": [], "id": 5})", lines_of_orders, {.deletes = 1, .skipped = 1});
  expect_load(R"([{"id": 6, "lines": {"edges": []}}])",
              "--records lines.edges.node --rename ../../../id=ord --mode sync --scope ord",
              {.deletes = 1, .skipped = 1});
  expect_table({"1|a", "4|a"});
}

TEST_P(Nested, AnEmptyListIsStillAnEmptySync) {
  db.execute("create table t(ord int, sku text, primary key (ord, sku)); insert into t values (1, 'a')");
  expect_refusal(R"({"id": 1, "items": []})", "--records items --rename ../id=ord --mode sync", {4});
}

TEST_P(Nested, APathThatLeadsNowhereIsRefused) {
  db.execute("create table t(k int primary key)");
  for (const char* name : {"in.jsonl", "in.json"}) {
    file = name;
    expect_refusal(R"({"data": {"rows": [{"k": 1}]}})", "--records data.row", {3, {}, {"--records data.rows"}});
  }
}

TEST_P(Nested, TheFirstPathThatIsNotNullHasTheRecord) {
  db.execute("create table t(k int primary key, v text, lsn int); insert into t values (2, 'old', 1)");
  expect_load(R"({"before": {"k": 1, "v": "a"}, "after": {"k": 1, "v": "b"}, "op": "u", "source": {"lsn": 5}}
{"before": {"k": 2, "v": null}, "after": null, "op": "d", "source": {"lsn": 6}}
null)",
              "--records after,before --delete-when ../op=d --rename ../source.lsn=lsn --newer lsn",
              {.inserts = 1, .deletes = 1, .markers = 1});
  expect_table({"1|b|5"});
}

TEST_P(Nested, WorkersShareLinesOfManyRecordsAndKeepTheirPlaces) {
  db.execute("create table t(ord int, n int, size_w int, primary key (ord, n))");
  const std::string orders =
      for_numbers(1, 300,
                  R"({{"id": {0}, "items": [{{"n": 1, "size": {{"w": {0}}}}}, {{"n": 2}}, {{"n": 3, "size": null}}]}})"
                  "\n");
  const std::string flags =
      "--records items --rename ../id=ord --flatten --workers 2 --batch-size 4 "
      "--rejects bad.jsonl --max-rejects 1";
  expect_success(load(orders + R"({"id": 301, "items": [{"n": 1}, {"n": "two"}]})", flags),
                 {.inserts = 901, .rejects = 1});
  expect_rows("select count(size_w) from t where size_w = ord and n = 1", {"300"});
  expect_mentions(folder.read("bad.jsonl"), {R"("line":301)", R"({"../id":"301","n":"two"})"});
}

}  // namespace
}  // namespace upsert::test
