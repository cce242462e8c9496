// Turning natural keys into the ids of another table.
#include <fmt/format.h>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

constexpr const char* kBySku = "--rename sku=product --look-up product=products.sku";

class Ids : public LoadTest {
 protected:
  Ids() {
    db.execute(
        fmt::format("create table products(id {} primary key, sku text, code int unique); "
                    "insert into products (sku, code) values ('bolt', 70), ('nut', 71), ('twin', 72), ('twin', 73); "
                    "create table t(n int primary key, product int references products)",
                    by_engine("integer", "serial")));
  }
};
ON_BOTH_ENGINES(Ids);

TEST_P(Ids, NoMatchOrSeveralIsABadRowAndAnEmptyCellStaysNull) {
  expect_refusal("n,sku\n1,screw\n2,twin\n3,nut\n", kBySku, {3, {2, 3}, {"no row", "screw", "2 rows", "twin"}});
  expect_load("n,sku\n1, nut\n2,\n3,\"\"\n", kBySku, {.inserts = 3});
  expect_table({"1|2", "2|~", "3|~"});
}

TEST_P(Ids, TheIdIsTheColumnThatTheForeignKeyNamesAlsoThroughAView) {
  db.execute(
      "create table u(product int primary key references products(code)); "
      "create view single as select * from products where code <> 73");
  table = "u";
  expect_load("sku\nnut\n", kBySku, {.inserts = 1});
  expect_load("product\ntwin\n", "--look-up product=single.sku", {.inserts = 1});
  expect_load("product\nnut\nscrew\n", "--look-up product=single.sku --mode delete",
              {.deletes = 1, .skipped = 1, .markers = 1});
  expect_rows("select * from u", {"72"});
}

TEST_P(Ids, ANewColumnTakesTheIdsType) {
  table = "u";
  expect_run(loading("n,sku\n1,nut\n", fmt::format("{} --create --key n", kBySku)), {.inserts = 1});
  expect_rows("select product + 1 from u", {"3"});
}

TEST_P(Ids, ATableLargerThanMemoryIsAskedInBatchesWithOrWithoutAnIndex) {
  db.execute("insert into products (id, sku) select n + 10, 's' || n from " + numbers_to(60'000));
  const std::string flags = fmt::format("{} --memory 42M --workers 1", kBySku);
  const std::string records = "n,sku\n" + for_numbers(1, 55'000, "{0},s{0}\n");
  expect_success(load(records, flags), {.inserts = 55'000});
  db.execute("create index i on products(sku)");
  expect_success(load(records, flags), {.unchanged = 55'000});
  expect_refusal("n,sku\n1,s1\n2,twin\n3,s0\n", flags, {3, {3, 4}, {}});
  expect_rows("select count(*) from t where product = n + 10", {"55000"});
}

TEST_P(Ids, AJobLoadsTheOtherTableFirstAndItsPreviewAppliesWithTheSameIds) {
  db.execute("create table facts(n int primary key, product int)");
  folder.write("facts.csv", "n,product\n1,washer\n");
  folder.write("products.csv", "code,sku\n80,washer\n");
  folder.write("job.toml",
               "[[load]]\nfile = 'facts.csv'\ntable = 'facts'\nlook_up = 'product=products.sku'\n"
               "[[load]]\nfile = 'products.csv'\ntable = 'products'\nkey = 'code'\n");
  EXPECT_EQ(run("run job.toml --dry-run --changes plan.jsonl").exit, 0);
  EXPECT_EQ(run("apply plan.jsonl").exit, 0);
  expect_rows("select sku from facts join products on id = product", {"washer"});
}

class PostgresIds : public LoadTest {};
ON_POSTGRES(PostgresIds);

TEST_P(PostgresIds, NaturalKeysCompareAsTheServerComparesThem) {
  db.execute(
      "create extension citext; create table hosts(id uuid primary key, name citext, ip inet); "
      "insert into hosts values ('00000000-0000-0000-0000-000000000001', 'Émile', '::1'); "
      "create table t(n int primary key, a uuid, b text)");
  const std::string flags = "--look-up a=hosts.name --look-up b=hosts.ip";
  expect_refusal("n,a,b\n1,ÉMILE,junk\n", flags, {3, {2}, {"junk"}});
  expect_load("n,a,b\n1,Émile,0::0:1\n", flags, {.inserts = 1});
  expect_rows("select count(*) from t join hosts on a = id and b = id::text", {"1"});
}

TEST_P(Ids, ARowThatTheRunDeletesIsNotFoundExceptByAMarker) {
  db.execute("create table facts(product int primary key, op text); insert into facts values (2, null)");
  folder.write("products.csv", "code\n70\n72\n");
  folder.write("job.toml",
               "[[load]]\nfile = 'facts.csv'\ntable = 'facts'\nlook-up = 'product=products.sku'\ndelete-when = 'op=D'\n"
               "[[load]]\nfile = 'products.csv'\ntable = 'products'\nkey = 'code'\nmode = 'sync'\n");
  folder.write("facts.csv", "product,op\nbolt,I\nnut,I\n");
  expect_refused_run("run job.toml --json", {3, {3}, {"this run deletes", "nut"}});
  folder.write("facts.csv", "product,op\ntwin,I\nnut,D\n");
  expect_success(run("run job.toml --json"), {.inserts = 1, .unchanged = 2, .deletes = 3, .markers = 1});
  expect_rows("select * from facts", {"3|I"});
}

TEST_P(Ids, ALookUpInItsOwnTableDoesNotFindARowThatItDeletes) {
  db.execute(
      fmt::format("create table staff(id {} primary key, name text unique, boss int); "
                  "insert into staff(name) values ('Ada'), ('Bo'), ('Cy')",
                  by_engine("integer", "serial")));
  table = "staff";
  const std::string flags = "--key name --mode sync --look-up boss=staff.name";
  expect_refusal("name,boss\nBo,Ada\nCy,Bo\n", flags, {3, {2}, {"this run deletes", "Ada"}});
  expect_load("name,boss\nBo,\nCy,Bo\n", flags, {.changed = 1, .unchanged = 1, .deletes = 1});
  expect_rows("select * from staff", {"2|Bo|~", "3|Cy|2"});
}

}  // namespace
}  // namespace upsert::test
