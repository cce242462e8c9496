// On SQLite, a column keeps its spelling.
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

class Spellings : public LoadTest {
 protected:
  /// In a column of `type` that holds the SQL value `stored`, each of `cells` must become the text beside it.
  void expect_spelt(const std::string& type, const std::string& stored,
                    const std::vector<std::pair<std::string, std::string>>& cells, const std::string& flags = "",
                    Where where = Where::current()) {
    db.execute(fmt::format(
        "drop table if exists t; create table t(k int primary key, v {}); insert into t values (0, {})", type, stored));
    std::string contents = "k,v\n";
    Rows rows;
    for (const auto& [cell, spelt] : cells) {
      contents += fmt::format("{},{}\n", rows.size() + 1, cell);
      rows.push_back(fmt::format("{}|{}", rows.size() + 1, spelt));
    }
    expect_load(contents, flags, {.inserts = std::ssize(cells)}, where);
    expect_rows("select * from t where k > 0", rows, where);
  }
};
ON_SQLITE(Spellings);

TEST_P(Spellings, OfTimestamps) {
  expect_spelt("datetime", "'2031-05-06T07:08:09.120Z'",
               {{"2031-06-01", "2031-06-01T00:00:00.000Z"},
                {"2031-06-01 12:00+02:00", "2031-06-01T10:00:00.000Z"},
                {"2031-06-01 12:00:00.123456", "2031-06-01T12:00:00.123456Z"}});
  expect_spelt(
      "datetime", "'2031-05-06 07:08:09'",
      {{"2031-06-01T01:02:03.000", "2031-06-01 01:02:03"}, {"2031-06-01T01:02:03.5", "2031-06-01 01:02:03.500000"}});
  expect_spelt("timestamp", "'2031-05-06'",
               {{"1 Jun 2031", "2031-06-01"}, {"2031-06-01T08:00:00", "2031-06-01T08:00:00"}});
  expect_spelt("date", "'2031-05-06 00:00:00.000'", {{"2031-06-01", "2031-06-01 00:00:00.000"}});
  expect_spelt("datetime", "'2031-05-06 07:08:09+00:00'", {{"2031-06-01 12:00", "2031-06-01 10:00:00+00:00"}},
               "--timezone Europe/Oslo");
}

TEST_P(Spellings, OfCountsSince1970) {
  expect_spelt("datetime", "1900000000", {{"2030-01-01", "1893456000"}, {"1893456001", "1893456001"}});
  expect_spelt(
      "datetime", "1900000000000",
      {{"2030-01-01 00:00:00.25", "1893456000250"}, {"2030-01-01 00:00:00.0001", "2030-01-01 00:00:00.0001Z"}});
  expect_refusal("k,v\n9,1893456000\n", "", {3, {2}, {"unit"}});
  db.execute("delete from t; insert into t values (0, 2462502.5)");
  expect_refusal("k,v\n0,2462502.5\n1,2030-01-01\n", "", {3, {3}, {"--type"}});
  expect_load("k,v\n1,2462503.5\n", "--type v=decimal", {.inserts = 1});
}

TEST_P(Spellings, DaysStoredAsMidnightInUtcStaySoInAnyZone) {
  const std::string flags = "--timezone Asia/Tokyo";
  expect_spelt("date", "1893456000000", {{"2030-01-02", "1893542400000"}}, flags);
  expect_spelt("datetime", "1893456000000", {{"2030-01-02", "1893542400000"}, {"2030-01-02 00:00", "1893510000000"}},
               flags);
  expect_spelt("datetime", "'2030-01-01T00:00:00Z'", {{"2030-01-02", "2030-01-02T00:00:00Z"}}, flags);
  expect_spelt("datetime", "1893423600000", {{"2030-01-02", "1893510000000"}}, flags);
  db.execute("drop table t; create table t(day date primary key, v int); insert into t values (1893456000000, 1)");
  expect_load("day,v\n2030-01-01,2\n", flags, {.changed = 1});
}

TEST_P(Spellings, AnEmptyColumnCountsFrom1970IfItsSiblingsDo) {
  db.execute(
      "create table t(k int primary key, made datetime, sent datetime); insert into t values (1, 1893456000123, null)");
  expect_load("k,sent\n1,2030-01-02T00:00:01Z\n", "", {.changed = 1});
  expect_rows("select sent from t", {"1893542401000"});
}

TEST_P(Spellings, TheFileSettlesAnEmptyColumn) {
  expect_spelt("datetime", "null",
               {{"1 Jun 2031", "2031-06-01T00:00:00.000"}, {"2031-06-02T08:00:00.000", "2031-06-02T08:00:00.000"}});
}

TEST_P(Spellings, OfTimesOfDayBooleansAndUuids) {
  expect_spelt("time", "'07:08:09.000000'", {{"4:16 PM", "16:16:00.000000"}});
  expect_spelt("time", "'2000-01-01 07:08:09'", {{"9:30", "2000-01-01 09:30:00"}});
  expect_spelt("boolean", "'t'", {{"0", "f"}, {"Yes", "t"}});
  expect_spelt("boolean", "1", {{"f", "0"}});
  const std::string dashed = "0a1b2c3d-0000-4000-8000-00000000000f";
  const std::string undashed = "0a1b2c3d00004000800000000000000f";
  expect_spelt("uuid", "'AB000000-0000-4000-8000-000000000000'", {{undashed, "0A1B2C3D-0000-4000-8000-00000000000F"}});
  expect_spelt("uuid", "x'ab000000000040008000000000000000'", {{dashed, "\\x" + undashed}});
  expect_spelt("char(32)", "null", {{dashed, undashed}, {"other", "other"}});
}

TEST_P(Spellings, FlagsWriteThemToo) {
  db.execute(
      "create table t(k int primary key, day datetime, seen datetime, gone boolean);"
      "insert into t values (1, 1893456000000, 1893456000000, 'f'), (2, 1893542400000, 1893456000000, 'f')");
  expect_load("k\n3\n", "--mode sync --scope day=2030-01-01 --stamp seen --soft-delete gone",
              {.inserts = 1, .deletes = 1});
  expect_rows("select k, day, typeof(seen), gone from t",
              {"1|1893456000000|integer|t", "2|1893542400000|integer|f", "3|1893456000000|integer|f"});
}

TEST_P(Spellings, KeysMatchByMeaning) {
  db.execute(
      "create table t(at datetime, clock time, id uuid, v int, unique (at, clock, id));"
      "insert into t values (1893456000, '09:30', 'ab000000000040008000000000000000', 0)");
  expect_load("at,clock,id,v\n2030-01-01,09:30:00,AB000000-0000-4000-8000-000000000000,1\n", "--key at,clock,id",
              {.changed = 1});
  expect_table({"1893456000|09:30|ab000000000040008000000000000000|1"});
}

/// Runs a script that makes a table with a library, loads it, and asks the library for each row.
class Libraries : public LoadTest {
 protected:
  void expect_all_found(const std::string& library) {
    const auto ask = [&](const std::string& step) {
      return run_program({PACKAGED_PYTHON, source_path("tests/behaviour/data/orm_client.py"), library, db.url(), step});
    };
    const std::string header = "id,at,day,clock,flag,token\n";
    ask("create");
    expect_load(header + "1,2031-06-01T08:00:00.000Z,1 Jun 2031,8:00,yes,00000000-0000-4000-8000-00000000000a\n", "",
                {.inserts = 1});
    ask("insert");
    expect_load(header + "3,2031-06-03,2031/06/03,10:00:00.5,f,00000000-0000-4000-8000-00000000000c\n" +
                    "4,2031-06-04T10:00:00.25+02:00,2031-06-04,4:16 PM,1,0000000000004000800000000000000d\n",
                "", {.inserts = 2});
    EXPECT_EQ(ask("find"), "[1]\n[2]\n[3]\n[4]\n");
  }
};
ON_SQLITE(Libraries);

TEST_P(Libraries, DjangoFindsEveryRow) { expect_all_found("django"); }
TEST_P(Libraries, SqlAlchemyFindsEveryRow) { expect_all_found("sqlalchemy"); }

}  // namespace
}  // namespace upsert::test
