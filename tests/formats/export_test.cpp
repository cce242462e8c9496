#include <cmath>

#include "core/values/calendar.h"
#include "formats/registry.h"
#include "tests/formats/files.h"
#include "tests/support/storage.h"

namespace upsert::test {
namespace {

const std::vector<Field> kMixedFields{{"text", ColumnType{}},
                                      {"real", ColumnType{.type = Type::Real, .bits = 32}},
                                      {"flag", ColumnType{.type = Type::Boolean, .stores = kFourKinds}},
                                      {"day", ColumnType{.type = Type::Date, .stores = kFourKinds}}};
const Table kMixedRows{{Value::text("=a,\"b\""), Value::real(0.5), Value::integer(1), Value::text("2024-02-29")},
                       {Value::text(""), Value::real(NAN), Value::null(), Value::text("soon")}};

TEST(Export, WritesCsv) {
  EXPECT_EQ(exported("out.csv", kMixedFields, kMixedRows),
            "text,real,flag,day\n\"=a,\"\"b\"\"\",0.5,true,2024-02-29\n\"\",NaN,,soon\n");
  EXPECT_EQ(exported("out.tsv", {{"a;b"}, {"c"}}, {{Value::text("1,2"), Value::text(" x")}}),
            "\"a;b\"\tc\n1,2\t\" x\"\n");
}

TEST(Export, WritesJson) {
  const std::string first = R"({"text":"=a,\"b\"","real":0.5,"flag":true,"day":"2024-02-29"})";
  const std::string second = R"({"text":"","real":"NaN","flag":null,"day":"soon"})";
  EXPECT_EQ(exported("out.jsonl", kMixedFields, kMixedRows), first + "\n" + second + "\n");
  EXPECT_EQ(exported("out.json", kMixedFields, kMixedRows), "[\n" + first + ",\n" + second + "\n]\n");
  EXPECT_EQ(exported("out.json", kMixedFields, {}), "[\n]\n");
}

TEST(Export, WritesAWorkbookWithTypedCells) {
  EXPECT_EQ(read_all("out.xlsx", exported("out.xlsx", kMixedFields, kMixedRows)),
            (Lines{"text|real|flag|day", "2: =a,\"b\"|0.5|boolean(true)|time(2024-02-29)", "3: \"\"|NaN||soon"}));
}

TEST(Export, GivesASheetAsTextWhatItWouldChange) {
  const auto cell = [](Type type, const Value& value) {
    return read_all("out.xlsx", exported("out.xlsx", {{"a", ColumnType{type}}}, {{value}})).at(1).substr(3);
  };
  EXPECT_EQ(cell(Type::Integer, Value::integer(999'999'999'999'999)), "sheet(999999999999999)");
  EXPECT_EQ(cell(Type::Integer, Value::integer(9'007'199'254'740'993)), "9007199254740993");
  EXPECT_EQ(cell(Type::Real, Value::real(0.1 + 0.2)), "0.30000000000000004");
  EXPECT_EQ(cell(Type::Decimal, Value::decimal("1.50")), "sheet(1.5)");
  EXPECT_EQ(cell(Type::Date, {Value::Kind::Date, *day_number(1899, 1, 1)}), "1899-01-01");
  EXPECT_EQ(cell(Type::Timestamp, {Value::Kind::Timestamp, 1000}), "time(2000-01-01 00:00:00.001)");
  EXPECT_EQ(cell(Type::Timestamp, {Value::Kind::Timestamp, 1}), "2000-01-01 00:00:00.000001");
  EXPECT_EQ(cell(Type::Instant, {Value::Kind::Instant, 0}), "2000-01-01 00:00:00+00:00");
}

TEST(Export, GivesASheetAColumnOfNumbersOrOfText) {
  const std::vector<Field> fields{{"a", ColumnType{Type::Real}}, {"b", ColumnType{Type::Real}}};
  const Table rows{{Value::real(0.5), Value::real(1e-7)}, {Value::real(1.0 / 3), Value::real(2)}};
  EXPECT_THAT(read_all("out.xlsx", exported("out.xlsx", fields, rows)),
              testing::ElementsAre("a|b", testing::StartsWith("2: 0.5|sheet("), "3: 0.3333333333333333|sheet(2)"));
}

TEST(Export, KeepsARowOfNulls) {
  for (const char* name : {"out.csv", "out.jsonl", "out.xlsx"}) {
    expect_round_trip(name, {{"a", ColumnType{}}, {"b", ColumnType{Type::Integer}}},
                      {{Value::null(), Value::null()}, {Value::text(""), Value::null()}});
  }
}

TEST(Export, TellsTextFromNumbersInAnUntypedColumn) {
  for (const char* name : {"out.csv", "out.json"}) {
    expect_round_trip(name, {{"a", ColumnType{.type = Type::Untyped, .stores = kFourKinds}}},
                      {{Value::text("7")}, {Value::integer(7)}, {Value::real(1e20)}});
  }
}

TEST(Export, RefusesWhatAFormatCannotHold) {
  const auto refusal = [](const char* name, const std::string& text) {
    return failure_of([&] { exported(name, {{"a"}}, {{Value::text(text)}}); });
  };
  EXPECT_THAT(refusal("out.json", "\xFF"), says("exit 1", "UTF-8"));
  EXPECT_THAT(refusal("out.xlsx", "\xFF"), says("exit 1", "UTF-8"));
  EXPECT_THAT(refusal("out.xlsx", std::string(32'768, 'x')), says("exit 1", "32767"));
  EXPECT_THAT(refusal("out.xls", ""), says("exit 2", "--format"));
  EXPECT_THAT(refusal("out.xlsx.gz", ""), says("exit 2", "only text"));
}

TEST(Export, RefusesATableTooLongForASheet) {
  const File file = File::temporary();
  const auto sink = open_sink(file, "out.xlsx", std::nullopt, {{"a"}});
  const std::vector row{Value::null()};
  for (int rows = 0; rows < 1'048'575; ++rows) sink->write(row);
  EXPECT_THAT(failure_of([&] { sink->write(row); }), says("exit 1", "1048575 rows"));
}

}  // namespace
}  // namespace upsert::test
