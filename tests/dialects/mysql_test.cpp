// What a MySQL connection promises beyond the values that it reads.
#include <gmock/gmock.h>

#include "core/rows/cells.h"
#include "dialects/mysql/login.h"
#include "dialects/registry.h"
#include "tests/support/database.h"

namespace upsert::test {
namespace {

class MysqlDialect : public testing::Test {
 protected:
  Rows first_values(const std::string& name, std::vector<Predicate> predicates = {}) {
    const Table table = database->catalog().describe(name).value();
    Rows values;
    database->scan({.table = table, .columns = table.columns, .predicates = std::move(predicates)},
                   [&](std::span<const Value> row, std::string_view) { values.push_back(to_text(row[0])); });
    return values;
  }

  TestDatabase server{Engine::Mysql};
  std::unique_ptr<ReadableDatabase> database = connect({.url = server.url(), .intent = Intent::Read});
};

TEST_F(MysqlDialect, AllTablesAreReadInOneSnapshotAndCannotBeReplacedMeanwhile) {
  server.execute("create table a(k int); create table b(k int); insert into b values (1); set lock_wait_timeout = 1");
  const auto id = [&](const char* name) { return database->catalog().describe(name).value().id; };
  database->begin({{{id("a")}, {id("b")}}});
  EXPECT_EQ(first_values("a"), Rows{});
  server.execute("insert into a values (2); update b set k = 2");
  EXPECT_THROW(server.execute("truncate b"), std::runtime_error);
  EXPECT_EQ(first_values("b"), Rows{"1"});
  database->rollback();
  EXPECT_EQ(first_values("b"), Rows{"2"});
}

TEST_F(MysqlDialect, DescribesKeysAndSeesAChangeBeforeTheLock) {
  server.execute("create table t(a int, b int, c int not null, primary key (b, a), unique (c), index (a))");
  const Table table = database->catalog().describe("t").value();
  EXPECT_THAT(table.primary_key, testing::ElementsAre(1, 0));
  EXPECT_EQ(table.indexes.size(), 2);
  EXPECT_TRUE(table.columns[2].not_null && table.is_unique_alone(table.columns[2]));
  server.execute("alter table t add d int");
  database->begin({{{table.id}}});
  EXPECT_EQ(database->catalog().describe("t")->columns.size(), 4);
  EXPECT_EQ(database->catalog().describe(table.id)->name, "t");
}

TEST_F(MysqlDialect, FiltersOnlyWhereItsComparisonLosesNoRow) {
  server.execute(
      "create table t(k int, v varchar(9) character set latin1, y year, day date);"
      "insert into t values (1, 'a', 2026, '2026-01-01'), (2, 'A', 2000, '2026-01-02'), (3, 'b', null, null)");
  const auto where = [&](std::size_t column, Comparison comparison, const Value& value) {
    return first_values("t", {{.column = column, .bounds = {{comparison, encode_cell(value)}}}});
  };
  EXPECT_EQ(where(0, Comparison::Greater, Value::integer(2)), Rows{"3"});
  EXPECT_EQ(where(1, Comparison::Equal, Value::text("b")), Rows{"3"});
  EXPECT_EQ(where(1, Comparison::Equal, Value::text("東'")), Rows{});
  EXPECT_THAT(where(1, Comparison::NotEqual, Value::text("a")), testing::Contains("2"));
  EXPECT_THAT(where(2, Comparison::Greater, Value::integer(26)), testing::IsSupersetOf({"1", "2"}));
  EXPECT_EQ(where(3, Comparison::Less, {Value::Kind::Date, 9498}), Rows{"1"});
}

TEST_F(MysqlDialect, TheServerIsGivenNoLocalFile) {
  const Scratch folder;
  server.execute("create table t(k int)");
  const mysql::Handle handle = mysql::log_in(mysql::parse_url(server.url()).value(), 60);
  const std::string sql = fmt::format("load data local infile '{}' into table t", folder.write("private", "1\n"));
  EXPECT_NE(mysql_query(handle.get(), sql.c_str()), 0);
  EXPECT_THAT(mysql_error(handle.get()), testing::ContainsRegex("disabled|forbidden"));
  EXPECT_EQ(server.rows("select * from t"), Rows{});
}

TEST(MysqlUrl, IsShownWithoutItsPassword) {
  EXPECT_EQ(describe_database("mysql+pymysql://me:secret@db:3307/shop?charset=utf8").name, "mysql://me@db:3307/shop");
  EXPECT_EQ(describe_database("mariadb://[::1]/shop").name, "mariadb://[::1]/shop");
  EXPECT_EQ(mysql::parse_url("mysql://db/shop?ssl_ca=ca.pem")->tls, mysql::Tls::Verified);
  for (const char* url : {"mysql://me:secret@db", "mysql://me:secret/shop", "mysql://me:1?secret@db/shop",
                          "mysql://me:1/a#secret@db/shop", "mysql://db/shop?password=secret",
                          "mysql://db/a?ssl-mode=secret", "mysql://db/shop?ssl-ca=ca.pem&ssl-mode=required"}) {
    EXPECT_THAT([&] { describe_database(url); },
                testing::ThrowsMessage<Failure>(testing::Not(testing::HasSubstr("secret"))))
        << url;
  }
}

}  // namespace
}  // namespace upsert::test
