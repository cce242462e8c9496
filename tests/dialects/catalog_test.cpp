// The conformance suite: describing and making tables.
#include "tests/dialects/dialect_test.h"

namespace upsert::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;
using testing::IsEmpty;

using AnyCatalog = DialectTest;
ON_BOTH_ENGINES(AnyCatalog);

template <typename Member>
std::vector<Member> of_each_column(const Table& table, Member Column::* member) {
  std::vector<Member> values;
  values.reserve(table.columns.size());
  for (const Column& column : table.columns) values.push_back(column.*member);
  return values;
}

auto is_index_on(const std::vector<std::size_t>& columns, bool unique) {
  return FieldsAre(columns, testing::_, unique);
}

TEST_P(AnyCatalog, FindsATableInAnyCaseUnderOneId) {
  db.execute(R"(create table "Odd ""Name"(a int))");
  EXPECT_EQ(describe("odd \"NAME").name, "Odd \"Name");
  EXPECT_EQ(describe("odd \"NAME").id, describe("Odd \"Name").id);
  EXPECT_EQ(db.value("select count(*) from " + describe("Odd \"Name").id), "0");
  EXPECT_FALSE(database->catalog().describe("odd"));
}

TEST_P(AnyCatalog, FindsATableWhateverTheLengthOfItsName) {
  for (const std::size_t length : {1, 15, 16, 40, 63}) {
    const std::string name(length, 't');
    db.execute("create table " + name + "(a int)");
    EXPECT_EQ(describe(name).name, name);
  }
}

TEST_P(AnyCatalog, KnowsTheCommonTypes) {
  db.execute(
      "create table t(a bigint, b varchar(9), c double precision, d numeric(8, 2), e boolean, f date, g timestamp, h "
      "bytea)");
  std::vector<Type> types;
  for (const Column& column : describe().columns) types.push_back(column.type.type);
  using enum Type;
  EXPECT_THAT(types, ElementsAre(Integer, Text, Real, Decimal, Boolean, Date, Timestamp, Blob));
}

TEST_P(AnyCatalog, KnowsWhatFillsAColumn) {
  db.execute(
      "create table t(a int not null, gone int, b int default 7, c int generated always as (a + 1) stored, d int "
      "default null);"
      "alter table t drop column gone");
  const Table table = describe();
  EXPECT_EQ(of_each_column(table, &Column::name), (Names{"a", "b", "c", "d"}));
  EXPECT_THAT(of_each_column(table, &Column::not_null), ElementsAre(true, false, false, false));
  EXPECT_THAT(of_each_column(table, &Column::has_default), ElementsAre(false, true, testing::_, false));
  EXPECT_THAT(of_each_column(table, &Column::generated), ElementsAre(false, false, true, false));
}

TEST_P(AnyCatalog, ListsOnlyWhatAnIndexHoldsForEveryRow) {
  db.execute(
      "create table t(a int, b int, c int, d text, primary key (b, a));"
      "create index plain on t(c); create unique index part on t(d) where c > 0;"
      "create unique index computed on t(a, lower(d))");
  const Table table = describe();
  EXPECT_THAT(table.primary_key, ElementsAre(1, 0));
  EXPECT_THAT(table.indexes, testing::UnorderedElementsAre(is_index_on({1, 0}, true), is_index_on({2}, false),
                                                           is_index_on({0}, false)));
  EXPECT_EQ(table.unique_constraints, 3);
}

TEST_P(AnyCatalog, FollowsForeignKeysBothWays) {
  db.execute(
      "create table t(a int, b int, primary key (a, b));"
      "create table follows(x int, y int, foreign key (y, x) references t on delete cascade);"
      "create table holds(x int, y int, foreign key (x, y) references t(a, b))");
  EXPECT_THAT(describe().cascades, ElementsAre(FieldsAre(describe("follows").id, "follows", Names{"y", "x"},
                                                         Names{"a", "b"}, Reference::OnDelete::Delete)));
  EXPECT_THAT(describe().parents, IsEmpty());
  EXPECT_THAT(describe("holds").parents, ElementsAre(describe().id));
}

TEST_P(AnyCatalog, TellsWhereAWriteMayDoMoreThanItSays) {
  db.execute(
      "create table t(id int primary key, up int references t);"
      "create table tree(id int primary key, up int references tree on delete cascade);"
      "create view v as select * from t");
  EXPECT_TRUE(describe().plain);
  EXPECT_TRUE(describe().refers_to_itself());
  EXPECT_FALSE(describe("tree").plain);
  EXPECT_THAT(describe("tree").cascades, IsEmpty());
  EXPECT_FALSE(describe("v").plain);
  EXPECT_THAT(describe("v").address, IsEmpty());
}

TEST_P(AnyCatalog, MakesTheColumnsThatItForesees) {
  std::vector<Column> columns;
  using enum Type;
  for (const Type type : {Text, Integer, Real, Decimal, Boolean, Date, Timestamp, Instant, Blob}) {
    columns.push_back(database->catalog().predict_column({"select " + std::to_string(columns.size()), {.type = type}}));
  }
  database->begin({});
  database->catalog().create_table("t", std::span(columns).first(5), Names{"select 1", "select 0"});
  for (const Column& column : std::span(columns).subspan(5)) database->catalog().add_column(describe(), column);
  commit();

  const Table table = describe();
  ASSERT_EQ(table.columns.size(), columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    EXPECT_THAT(table.columns[i], Field(&Column::name, columns[i].name));
    EXPECT_EQ(table.columns[i].type.type, columns[i].type.type) << i;
  }
  EXPECT_THAT(table.indexes, Contains(is_index_on({1, 0}, true)));
}

TEST_P(AnyCatalog, ForgetsATableThatIsRolledBack) {
  database->begin({});
  database->catalog().create_table("t", std::vector{database->catalog().predict_column({"a"})}, {});
  EXPECT_THAT(describe().indexes, IsEmpty());
  database->rollback();
  EXPECT_FALSE(database->catalog().describe("t"));
}

}  // namespace
}  // namespace upsert::test
