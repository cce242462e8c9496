// What is particular to MySQL and MariaDB as sources. The parameter is the target's engine.
#include "tests/behaviour/harness/load_test.h"
#include "tests/support/mysql_server.h"

namespace upsert::test {
namespace {

class FromMysql : public LoadTest {
 protected:
  std::string reading(const std::string& what, const std::string& flags = "") const {
    return fmt::format("load --from-db '{}' {} --table t --key k --json {}", from, what, flags);
  }
  std::string querying(const std::string& sql, const std::string& flags = "") const {
    return reading(fmt::format("--from-query '{}'", sql), flags);
  }
  /// Both ways to read all of the table `s`.
  Texts readings(const std::string& flags = "") const {
    return {reading("--from-table s", flags), querying("select * from s", flags)};
  }

  TestDatabase source{Engine::Mysql};
  std::string from = source.url();
};
ON_BOTH_ENGINES(FromMysql);

TEST_P(FromMysql, NewColumnsHoldEveryTypeExactly) {
  struct Kind {
    std::string declared;
    std::string value;
    std::string arrives;
  };
  const std::vector<Kind> kinds{
      {"bigint unsigned", "18446744073709551615", "18446744073709551615"},
      {"int unsigned", "4294967295", "4294967295"},
      {"smallint unsigned", "65535", "65535"},
      {"mediumint", "-8388608", "-8388608"},
      {"tinyint(1)", "2", "2"},
      {"bit(12)", "b'100000110001'", "2097"},
      {"bit(64)", "x'ff00000000000001'", "18374686479671623681"},
      {"year", "2155", "2155"},
      {"float", "1234567", by_engine("1234567", "1.234567e+06")},
      {"double", "0.30000000000000004e0", "0.30000000000000004"},
      {"decimal(8,2) zerofill", "0.25", "0.25"},
      {"decimal(65,30)", "-12345678901234567890.012345678901234567890123456789",
       "-12345678901234567890.012345678901234567890123456789"},
      {"enum('', '2', 'a unsigned')", "'2'", "2"},
      {"set('x', 'y', 'z')", "'z,x'", "x,z"},
      {"json", R"('{"a": ["🙂", null]}')", R"({"a": ["🙂", null]})"},
      {"char(5)", "' a'", " a"},
      {"varchar(5)", "'a '", "a "},
      {"varchar(5) character set latin1", "'é€?'", "é€?"},
      {"varchar(5) character set sjis", "'東?京'", "東?京"},
      {"text character set utf16", "'🙂'", "🙂"},
      {"mediumtext character set koi8r", "repeat('ж', 70000)", for_numbers(1, 70'000, "ж")},
      {"binary(3)", "x'ff'", "\\xff0000"},
      {"blob", "''", "\\x"},
      {"point", "point(0, 0)", "\\x000000000101000000" + std::string(32, '0')},
      {"date", "'1000-01-01'", "1000-01-01"},
      {"datetime(6)", "'9999-12-31 23:59:59.999999'", "9999-12-31 23:59:59.999999"},
      {"timestamp null", "'2026-05-01 10:00:00'", by_engine("2026-05-01 10:00:00", "2026-05-01 10:00:00+00")},
      {"time(3)", "'-838:00:00.5'", "-838:00:00.5"}};
  std::string columns;
  std::string values;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    columns += fmt::format(", c{} {}", i, kinds[i].declared);
    values += ", " + kinds[i].value;
  }
  source.execute(
      fmt::format("create table s(k int{}); insert into s(k) values (0); insert into s values (1{})", columns, values));
  for (const std::string& line : readings("--create")) {
    db.execute("drop table if exists t");
    expect_run(line, {.inserts = 2});
    for (std::size_t i = 0; i < kinds.size(); ++i)
      EXPECT_EQ(db.rows(fmt::format("select c{} from t order by k", i)), (Rows{"~", kinds[i].arrives}))
          << kinds[i].declared;
  }
}

TEST_P(FromMysql, TheTypesOfOnlyOneOfTheTwoArrive) {
  const bool is_mariadb = MysqlServer::is_mariadb();
  source.execute(is_mariadb ? "create table s(k bigint unsigned, a uuid, b inet6);"
                              "insert into s values (7, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '::1')"
                            : "create table s(k bigint unsigned, a vector(1), b json);"
                              "insert into s values (7, string_to_vector('[1]'), '1.5')");
  for (const std::string& line : readings("--create")) {
    db.execute("drop table if exists t");
    expect_run(line, {.inserts = 1});
    expect_table({is_mariadb ? "7|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|::1" : "7|\\x0000803f|1.5"});
    EXPECT_EQ(db.value(by_engine("select typeof(k) from t", "select pg_typeof(k) from t")),
              by_engine("integer", "bigint"));
  }
}

TEST_P(FromMysql, ADateThatIsInNoCalendarIsABadRowUntilItIsNamed) {
  source.execute(
      "create table s(k int, day date, seen datetime(3)); insert into s values (1, '0000-00-00', null),"
      "(2, '2024-02-29', '0000-00-00 00:00:00'), (3, '2024-00-10', null), (4, '2023-02-29', null)");
  const std::string line = reading("--from-table s", "--create");
  expect_refused_run(line, {3, {1, 2, 3, 4}, {"0000-00-00", "--null"}});
  expect_refused_run(line + " --null 0000-00-00 --null '0000-00-00 00:00:00'",
                     {3, {3, 4}, {"2024-00-10", "2023-02-29"}});
  source.execute("delete from s where k > 2");
  expect_run(line + " --null 0000-00-00 --null '0000-00-00 00:00:00'", {.inserts = 2});
  expect_table({"1|~|~", "2|2024-02-29|~"});
}

TEST_P(FromMysql, ACharacterThatUnicodeLacksIsABadRowAndNotAQuestionMark) {
  source.execute("create table s(k int, v text character set cp1251); insert into s values (1, '?'), (2, x'3f98')");
  for (const std::string& line : readings("--create")) expect_refused_run(line, {3, {2}, {"UTF-8"}});
}

TEST_P(FromMysql, AQueryKeepsItsOrderTakesParametersAndOnlyReads) {
  source.execute("create table s(k int, n bit(8)); insert into s values (1, 2), (1, 49), (1, 1), (2, 5)");
  db.execute("create table t(k int primary key, n int)");
  expect_run(querying("select k, max(n) as n from s where k < :k group by k; ", "--var k=2"), {.inserts = 1});
  expect_table({"1|49"});
  for (const char* limit : {"", "limit 4"}) {
    const std::string sql =
        fmt::format("with q as (select * from s) select * from q order by k, n desc {} -- last", limit);
    EXPECT_EQ(run(querying(sql, "--duplicates last")).exit, 0);
    expect_table({"1|1", "2|5"});
  }
  for (const char* sql :
       {"delete from s", "delete from s returning k", "select k from s; delete from s", "drop table s",
        "select k from nowhere", "select ? as k", "select 9223372036854775807 + k as k from s"}) {
    expect_refused_run(querying(sql), {2, {}, {"--from-query"}});
  }
  EXPECT_EQ(source.value("select count(*) from s"), "4");
}

TEST_P(FromMysql, NamesAreExactOrInAnyCase) {
  TestDatabase other(Engine::Mysql);
  source.execute(
      R"(create table "a`.`b"(k int, "x`y" int); insert into "a`.`b" values (1, 2); create table ab(k int);
         create table "AB"(k int); insert into "AB" values (3); create view "Few" as select 4 as k)");
  other.execute("create table far(k int); insert into far values (5)");
  expect_run(reading("--from-table a`.`b", "--create"), {.inserts = 1});
  for (const std::string& name : Texts{"AB", "FEW", other.name() + ".far"})
    expect_success(run(reading("--from-table " + name)), {.inserts = 1});
  expect_table({"1|2", "3|~", "4|~", "5|~"});
  expect_refused_run(reading("--from-table fev"), {2, {}, {"no table \"fev\""}});
}

TEST_P(FromMysql, ATableWithNoSnapshotIsNamed) {
  source.execute("create table s(k int) engine MyISAM; insert into s values (1); create table sound select * from s");
  expect_mentions(expect_run(reading("--from-table s", "--create"), {.inserts = 1}), {"snapshot"});
  EXPECT_EQ(expect_run(reading("--from-table sound"), {.unchanged = 1}), "");
}

TEST_P(FromMysql, NoMessageShowsThePassword) {
  const std::string user = "u" + source.name();
  source.execute(
      fmt::format("create table s(k int); insert into s values (1); create table hidden(k int);"
                  "create user {0}@localhost identified by 'se/c@ret'; grant select on s to {0}@localhost",
                  user));
  const auto as = [&](const std::string& password, const std::string& name = "s", const std::string& more = "") {
    from = mysql_url(MysqlServer::shared().socket(), source.name(), user + password) + more;
    const Outcome outcome = run(reading("--from-table " + name, "--create"));
    EXPECT_THAT(outcome.out + outcome.err, testing::Not(testing::ContainsRegex("se(/|%2F)c|(@|%40)ret")));
    return outcome;
  };
  expect_success(as(":se%2Fc%40ret"), {.inserts = 1});
  expect_failure(as(":se%2Fc%40ret", "hidden"), {2, {}, {"no table"}});
  expect_failure(as(":se%2Fc%40ret", "s", "&ssl-mode=required"), {2, {}, {"TLS"}});
  expect_failure(as(":se%2Fc%40ret2"), {2, {}, {"denied"}});
  expect_failure(as(":se/c@ret"), {2, {}, {"percent-encode"}});
  expect_failure(as(":12/c@ret"), {2, {}, {"percent-encode"}});
  expect_failure(as("", "s", "&se/c=1"), {2, {}, {"unknown parameter"}});
  launch.environment["MYSQL_PWD"] = "se/c@ret";
  expect_success(as(""), {.unchanged = 1});
}

TEST_P(FromMysql, AServerThatIsDownOrBusyIsWorthARetry) {
  source.execute("create table s(k int); lock tables s write");
  expect_failure(run(reading("--from-table s", "--create --wait 0")), {5, {}, {"--wait"}});
  source.execute("unlock tables");
  from = mysql_url(folder.path("no-socket"), "shop");
  expect_failure(run(reading("--from-table s", "--create")), {5, {}, {"--from-db"}});
}

TEST_P(FromMysql, ItIsNoTarget) {
  url = source.url();
  expect_failure(load("k\n1\n", "--create --key k"), {2, {}, {"cannot roll back", "--from-db"}});
}

}  // namespace
}  // namespace upsert::test
