// The conformance suite: reading and writing rows.
#include <fmt/format.h>

#include "dialects/registry.h"
#include "tests/dialects/dialect_test.h"

namespace upsert::test {
namespace {

using AnyReader = DialectTest;
ON_BOTH_ENGINES(AnyReader);
using AnyWriter = DialectTest;
ON_BOTH_ENGINES(AnyWriter);

constexpr const char* kKeysWithNulls =
    "create table t(a int, b text, v text); create index i on t(a, b);"
    "insert into t values (1, 'x', 'p'), (1, null, 'q'), (null, 'x', 'r'), (null, null, 's'), (1, '', 't'), (2, 'x', "
    "'u')";

std::string with_mark(const std::string& row) { return row + "!"; }

TEST_P(AnyReader, ScansAllRowsOrAFew) {
  start(kKeysWithNulls);
  EXPECT_EQ(scan(), (Rows{"1|x|p", "1||t", "1|~|q", "2|x|u", "~|x|r", "~|~|s"}));

  EXPECT_EQ(database->reader(spec)->count_rows(), 6);
}

TEST_P(AnyReader, FindsNothingInAnEmptyTable) {
  start("create table t(a int)");
  EXPECT_EQ(scan(), Rows{});
  EXPECT_EQ(look_up({"1"}), Rows{});
  EXPECT_FALSE(database->reader(spec)->has_more_rows_than(0));
}

TEST_P(AnyReader, EstimatesRowsByTheirNumberAndNotTheirIds) {
  start(
      "create table t(a integer primary key);"
      "with recursive n(i) as (select 1 union all select i + 1 from n where i < 5000) insert into t select i * 1000 "
      "from n");
  EXPECT_TRUE(database->reader(spec)->has_more_rows_than(500));
  EXPECT_FALSE(database->reader(spec)->has_more_rows_than(50'000));
}

TEST_P(AnyReader, ThatJoinsASnapshotSeesItsRowsOrIsNotConfirmed) {
  db.execute(by_engine("pragma journal_mode = wal", "select"));
  database = open({.intent = Intent::Read});
  start("create table t(a int); insert into t values (1), (2)");
  EXPECT_EQ(database->reader(spec)->count_rows(), 2);
  const auto join = [&] { return join_snapshot({.url = db.url()}, database->share_snapshot(spec.table).value()); };
  EXPECT_EQ(join()->reader(spec)->count_rows(), 2);
  EXPECT_TRUE(database->confirm_snapshot());

  db.execute("insert into t values (3)");
  const std::uint64_t rows = join()->reader(spec)->count_rows();
  EXPECT_EQ(database->confirm_snapshot(), rows == 2);
}

TEST_P(AnyReader, SharesNoSnapshotOfATableThatItHasWritten) {
  start("create table t(a int)");
  EXPECT_TRUE(database->share_snapshot(spec.table));
  insert({"1"});
  EXPECT_FALSE(database->share_snapshot(spec.table));
}

TEST_P(AnyReader, LooksUpKeysWithNulls) {
  start(kKeysWithNulls, 2);
  EXPECT_EQ(look_up({"1|~", "~|x", "~|~", "2|~", "2|X"}), (Rows{"1|~|q", "~|x|r", "~|~|s"}));
  EXPECT_EQ(look_up({"1|", "1|x", "2|x", "3|x", "4|x"}), (Rows{"1|x|p", "1||t", "2|x|u"}));
}

TEST_P(AnyReader, LooksUpEveryRowOfAKey) {
  start(kKeysWithNulls);
  EXPECT_EQ(look_up({"1"}), (Rows{"1|x|p", "1||t", "1|~|q"}));
}

TEST_P(AnyReader, KeepsToTheScope) {
  start(kKeysWithNulls);
  set_scope(1, "x");
  EXPECT_EQ(scan(), (Rows{"1|x|p", "2|x|u", "~|x|r"}));
  EXPECT_EQ(look_up({"1"}), Rows{"1|x|p"});
  set_scope(0, "2");
  EXPECT_EQ(look_up({"1", "2"}), Rows{"2|x|u"});
  set_scope(0, "~");
  EXPECT_EQ(scan(), Rows{"~|x|r"});
  set_scope(1, R"(x' or '\'='\)");
  EXPECT_EQ(scan(), Rows{});
}

TEST_P(AnyReader, KeepsToAScopeInTime) {
  start(
      "create table t(a int, at timestamp); insert into t values (1, '2021-03-04 10:00:00'), (1, '2021-03-04 "
      "10:00:01'),"
      "(2, 'infinity'), (3, '9999-12-31 00:00:00'), (4, '0001-01-01 00:00:00')");
  for (const std::string row :
       {"1|2021-03-04 10:00:00", "2|infinity", "3|9999-12-31 00:00:00", "4|0001-01-01 00:00:00"}) {
    set_scope(1, row.substr(2));
    EXPECT_EQ(scan(), Rows{row});

    EXPECT_EQ(look_up({"1", "2", "3", "4"}), Rows{row});
  }
}

TEST_P(AnyReader, MatchesDatesHoweverTheyWereWritten) {
  start(
      "create table t(day date, n int, at timestamp); create index i on t(day, n, at); insert into t values"
      "('2021-03-04T00:00:00', 1, '2021-03-04 10:00:00'), ('2021-03-04', 2, '2021-03-04 10:00:00.000'),"
      "('2021-03-04 00:00', 3, '2021-03-04T10:00Z'), ('2021-03-04', 4, '2021-03-04'),"
      "('2021-03-04T00:00:00', 5, '2021-03-04T10:00:00.250+00:00'), ('2021-03-04', 6, '2021-03-04 10:00:00.5'),"
      "('2021-03-05T00:00:00', 6, '2021-03-04 10:00:00'), ('2021-03-04', 6, '2021-03-04T10:00:30')",
      3);
  const Rows times{"10:00", "10:00", "10:00", "00:00", "10:00:00.25", "10:00"};
  Rows keys;
  for (const std::string& time : times) {
    keys.push_back(fmt::format("2021-03-04|{}|2021-03-04 {}", keys.size() + 1, time));
    EXPECT_EQ(look_up({keys.back()}).size(), keys.size() == 6 ? 0 : 1) << keys.back();
  }
  EXPECT_EQ(look_up(keys).size(), 5);
  set_scope(0, "2021-03-04");
  EXPECT_EQ(look_up(keys).size(), 5);
  EXPECT_EQ(scan().size(), 7);
}

TEST_P(AnyReader, ReadsAPretendedColumnAsNull) {
  start("create table t(a int); insert into t values (1)");
  spec.columns.push_back({database->catalog().predict_column({"b"})});
  spec.columns.back().exists = false;
  EXPECT_EQ(scan(), Rows{"1|~"});
  set_scope(1, "x");
  EXPECT_EQ(scan(), Rows{});
  EXPECT_EQ(look_up({"1"}), Rows{});
}

TEST_P(AnyReader, PassesOnWhatTheVisitorThrows) {
  start(kKeysWithNulls);
  const auto stop = [](auto, auto) { throw Failure(ErrorKind::Interrupted, "interrupted"_code, "stop"); };
  EXPECT_EQ(error_of([&] { database->reader(spec)->scan(stop); }), ErrorKind::Interrupted);
  database->rollback();
  database->begin({});
  EXPECT_EQ(scan().size(), 6);
}

TEST_P(AnyReader, FindsTheRowsThatReferToOthers) {
  start(
      "create table t(id int primary key); create table child(id int references t on delete cascade);"
      "insert into t values (1), (2); insert into child values (2)");
  const Table child = describe("child");
  const auto children_of = [&](const std::string& id) {
    RowList deletes = changes(id);
    Rows found;
    database->visit_referring_rows(write_spec(), deletes, &spec.table.cascades.at(0), {child, {child.columns.at(0)}},
                                   [&](std::span<const Value> values, auto) { found.push_back(to_text(values[0])); });
    return found;
  };
  EXPECT_EQ(children_of("1"), Rows{});
  EXPECT_EQ(children_of("2"), Rows{"2"});
  EXPECT_EQ(remove(changes("2")), 1);
  commit();
  EXPECT_EQ(db.rows("select * from child"), Rows{});
}

TEST_P(AnyWriter, StoresWhatIsThenReadBack) {
  start("create table t(a bigint, b text, c double precision, d numeric, e boolean, f date, g timestamp, h bytea)");
  const Rows rows{"-9223372036854775808|\t\\N\r\n'é\"|0.1|-12.5|yes|0001-01-01|1999-12-31 23:59:59.999999|\\x00ff",
                  "9223372036854775807||-Infinity|0|no|infinity|2024-02-29 00:00:00|\\x", "0|~|~|~|~|~|~|~"};
  EXPECT_EQ(insert(rows), 3);
  Rows expected;
  for (const std::string& row : rows) expected.push_back(cells_of(row));
  Rows stored;
  RowList all = changes("");
  while (const Row* row = all.next()) stored.emplace_back(row->before);
  EXPECT_EQ(stored, expected);
}

TEST_P(AnyWriter, InsertsInOrderAndLeavesDefaults) {
  start("create table t(a int, b text default 'd')");
  EXPECT_EQ(insert({"7", "3", "9", "1", "8", "2", "5"}), 7);
  RowList empty;
  empty.add(encode_cell({}) + encode_cell({}));
  EXPECT_EQ(database->writer(write_spec({Presence::Never, Presence::Never}))->insert(empty), 1);
  commit();
  EXPECT_EQ(db.rows("select * from t"), (Rows{"7|d", "3|d", "9|d", "1|d", "8|d", "2|d", "5|d", "~|d"}));
}

TEST_P(AnyWriter, UpdatesOnlyTheColumnsNamed) {
  start("create table t(a int, b text, c text); insert into t values (1, 'b', 'c'), (2, 'b', 'c')");
  RowList updates = changes("1", [](const auto&) { return "9|ignored|~"; });
  EXPECT_EQ(database->writer(write_spec())->update(std::vector<std::size_t>{2}, updates), 1);
  EXPECT_EQ(commit(), (Rows{"1|b|~", "2|b|c"}));
}

TEST_P(AnyWriter, FindsRowsWithNullKeysWithOrWithoutAddresses) {
  start(kKeysWithNulls, 2);
  EXPECT_EQ(update(changes("", with_mark)), 6);
  addresses_are_stable = false;
  EXPECT_EQ(update(changes("~", with_mark)), 2);
  spec.table.address.clear();
  EXPECT_EQ(update(changes("1|", with_mark)), 3);
  EXPECT_EQ(remove(changes("~|~")), 1);
  EXPECT_EQ(commit(), (Rows{"1|x|p!!", "1||t!!", "1|~|q!!", "2|x|u!", "~|x|r!!"}));
}

TEST_P(AnyWriter, TellsApartTheRowsOfOneKey) {
  start(kKeysWithNulls);
  key_kind = KeyKind::Shared;
  EXPECT_EQ(remove(changes("1|x")), 1);
  spec.table.address.clear();
  EXPECT_EQ(remove(changes("1|~")), 1);
  EXPECT_EQ(look_up({"1"}), Rows{"1||t"});
}

TEST_P(AnyWriter, NeverTakesAStrangerForARowThatIsGone) {
  start("create table t(a int, b text); insert into t values (1, 'old')");
  addresses_are_stable = false;
  RowList stale = changes("", with_mark);
  remove(changes(""));
  insert({"2|stranger"});
  EXPECT_EQ(update(std::move(stale)), 0);
  EXPECT_EQ(commit(), Rows{"2|stranger"});
}

TEST_P(AnyWriter, IsNotMisledByColumnNames) {
  start(
      R"(create table t(rowid int, "c1" text, "t" text, "a ""b"", ?" text); insert into t values (5, 'a', 'b', 'c'), (5, 'd', 'e', 'f'))");
  EXPECT_EQ(update(changes("5|a", with_mark)), 1);
  EXPECT_EQ(look_up({"5"}), (Rows{"5|a|b|c!", "5|d|e|f"}));
}

TEST_P(AnyWriter, HandlesAWideTableWithAWideKey) {
  std::string columns = "c0 int";
  std::string row = "0";
  for (int i = 1; i < 1200; ++i) {
    columns += fmt::format(", c{} smallint", i);
    row += fmt::format("|{}", i);
  }
  start(fmt::format("create table t({})", columns), 1100);
  EXPECT_EQ(insert({row}), 1);
  EXPECT_EQ(look_up({row}), Rows{row});
  EXPECT_EQ(update(changes("", [](const std::string& old) { return old + "0"; })), 1);
  EXPECT_EQ(commit(), Rows{row + "0"});
}

}  // namespace
}  // namespace upsert::test
