#include <fmt/format.h>

#include <csignal>
#include <filesystem>

#include "formats/parquet/helper_process.h"
#include "formats/registry.h"
#include "formats/stream/file_limits.h"
#include "tests/formats/files.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/storage.h"

namespace upsert::test {
namespace {

std::vector<Type> types_in(const std::string& parquet) {
  const File file = file_of("in.parquet", parquet);
  const auto source = open_source(file, {}, {});
  std::vector<Type> types;
  for (const Field& field : source->fields()) types.push_back(field.type.value().type);
  return types;
}

std::string sample(const std::string& name) {
  const Scratch folder;
  run_program(
      {std::filesystem::read_symlink("/proc/self/exe").replace_filename("parquet_samples"), name, folder.path("a")});
  return folder.read("a");
}

/// Its records fill the pipe many times over, so the helper has to wait for the reader.
std::string long_parquet() {
  const std::string text(10'000, 'x');
  return exported("out.parquet", {{"a"}}, Table(2000, {Value::text(text)}));
}

TEST(Parquet, RoundTripChangesNothing) { expect_random_round_trips("out.parquet"); }

TEST(Parquet, ReadsTheTypesOfOtherWriters) {
  EXPECT_EQ(read_all("in.parquet", sample("common")),
            (Lines{"uint64|nanos|time|duration|category|list|map|struct|nothing|uuid",
                   R"(1: number(18446744073709551615)|time(1970-01-01 00:00:00.000002+00:00)|time(10:00:00.5)|)"
                   R"("-36:00:00"|"a"|json([1.1,null,"NaN"])|json({"1":"\\x61","2":null})|)"
                   R"(json({"day":"1970-01-02","tags":["\""]})|null|"30313233-3435-3637-3839-616263646566")",
                   R"(2: null|time(1970-01-01 00:00:00+00:00)|null|null|null|json([])|null|)"
                   R"(json({"day":null,"tags":null})|null|null)"}));
  using enum Type;
  EXPECT_EQ(types_in(sample("common")),
            (std::vector{Decimal, Instant, TimeOfDay, Interval, Text, Json, Json, Json, Text, Uuid}));
}

TEST(Parquet, ReadsSmallDecimalsListViewsAndTheBoundsOfNanoseconds) {
  EXPECT_EQ(read_all("in.parquet", sample("edges")),
            (Lines{"decimal|view|nanos", "1: number(0.00000000)|json([1,2])|time(2262-04-11 23:47:16.854776)",
                   "2: number(-0.00000010)|null|time(1677-09-21 00:12:43.145224)"}));
}

TEST(Parquet, ReadsANamedRangeIndexOfPandasAsAColumn) {
  const auto read = [](std::string_view name, int stop, int step) {
    return read_all(
        "in.parquet",
        sample(fmt::format(R"(index {{"kind":"range","name":{},"start":5,"stop":{},"step":{}}})", name, stop, step)));
  };
  EXPECT_EQ(read(R"("k")", 7, 1), (Lines{"v|k", "1: number(7)|number(5)", "2: number(8)|number(6)"}));
  EXPECT_EQ(read(R"("k")", -6, -10).back(), "2: number(8)|number(-5)");
  EXPECT_EQ(read("null", 7, 1).front(), "v");
  EXPECT_EQ(read(R"("v")", 7, 1).front(), "v");
  EXPECT_EQ(read(R"("k")", 9, 1).front(), "v");
  EXPECT_EQ(read(R"("k")", 7, 0).front(), "v");
  EXPECT_EQ(read_all("in.parquet", sample(R"(index "v")")).front(), "v");
}

TEST(Parquet, ReadsNestedDictionariesAcrossRowGroups) {
  EXPECT_EQ(read_all("in.parquet", sample("dictionaries")),
            (Lines{"nested", R"(1: json({"k":"a"}))", R"(2: json({"k":"b"}))", R"(3: json({"k":"c"}))"}));
}

TEST(Parquet, NamesTheTypesOfWhichItHasOnlyTheStorage) {
  EXPECT_THAT(read_all("in.parquet", sample("annotated")).at(1),
              says("1: error(the type INTERVAL", "|error(the type VARIANT"));
  EXPECT_THAT(read_all("in.parquet", sample("period")),
              testing::ElementsAre("period", says("1: error(", "pandas.Period"), "2: null"));
}

TEST(Parquet, TakesInt96ForAnInstant) {
  const std::string parquet = sample("annotated");
  EXPECT_THAT(read_all("in.parquet", parquet).at(1),
              testing::EndsWith(R"(|time(1970-01-01 00:00:00+00:00)|json({"at":"1970-01-01 00:00:00+00:00"}))"));
  EXPECT_EQ(types_in(parquet).at(2), Type::Instant);
}

TEST(Parquet, TypesAColumnUnlessAValueDoesNotFit) {
  using enum Type;
  std::vector<Field> fields;
  for (const Type type : {Integer, Date, Boolean, Decimal, Untyped}) {
    fields.push_back({std::to_string(fields.size()), ColumnType{.type = type, .stores = kFourKinds}});
  }
  Table rows{{Value::integer(1), Value::text("2024-01-31"), Value::integer(0), Value::integer(2), Value::integer(3)}};
  EXPECT_EQ(types_in(exported("out.parquet", fields, rows)), (std::vector{Integer, Date, Boolean, Real, Integer}));

  rows.push_back(
      {Value::text("n/a"), Value::text("soon"), Value::integer(2), Value::integer(1LL << 60), Value::real(0.5)});
  EXPECT_EQ(read_all("out.parquet", exported("out.parquet", fields, rows)),
            (Lines{"0|1|2|3|4", R"(1: "1"|"2024-01-31"|"false"|"2"|number(3))",
                   R"(2: "n/a"|"soon"|"2"|"1152921504606846976"|number(0.5))"}));
}

TEST(Parquet, KeepsAnEmptyTablesColumns) {
  EXPECT_EQ(read_all("out.parquet", exported("out.parquet", {{"a"}, {"b"}}, {})), Lines{"a|b"});
}

TEST(Parquet, RefusesWhatIsNotAWholeFile) {
  std::string parquet = exported("out.parquet", {{"a"}}, {{Value::text("sound")}});
  EXPECT_THAT(refusal_of("in.parquet", "k\n1\n"), says("exit 3", "Parquet"));
  EXPECT_THAT(refusal_of("in.parquet", ""), says("exit 3", "Parquet"));
  EXPECT_THAT(refusal_of("in.parquet", parquet.substr(0, parquet.size() - 1)), says("exit 3", "Parquet"));
  parquet[parquet.find("sound")] = 'w';
  EXPECT_THAT(refusal_of("in.parquet", parquet), says("exit 3", "checksum"));
}

TEST(Parquet, KeepsToTheLimitOnARecord) {
  const std::string text(kMaxRecordBytes, 'x');
  EXPECT_THAT(refusal_of("in.parquet", exported("out.parquet", {{"a"}}, {{Value::text(text)}})),
              says("exit 3, line 1", "64 MiB"));
}

TEST(Parquet, ASliceHasTheRecordsOfItsRows) {
  const auto lines_of = [](RecordSource& source) {
    std::vector<std::string> lines;
    while (const Record* record = source.next()) {
      std::string& line = lines.emplace_back(std::to_string(record->line));
      for (const Cell& cell : record->cells) line += '|' + std::string(cell.text);
    }
    return lines;
  };
  for (const char* name : {"common", "dictionaries"}) {
    const File file = file_of("in.parquet", sample(name));
    const std::vector<std::string> all = lines_of(*open_source(file, {}, {}));
    ASSERT_GT(all.size(), 1);
    for (std::size_t first = 0; first < all.size(); ++first) {
      const std::span<const std::string> some =
          std::span(all).subspan(first, std::min<std::size_t>(2, all.size() - first));
      EXPECT_THAT(
          lines_of(*open_slice(file, {first, some.size(), first + 1}, {.records = LineSyntax::Records::Parquet})),
          testing::ElementsAreArray(some));
    }
  }
}

TEST(Parquet, ReportsTheHelpersDeath) {
  const File file = file_of("in.parquet", long_parquet());
  const auto source = open_source(file, {}, {});
  const std::string children = read_file("/proc/thread-self/children");
  ASSERT_EQ(std::ranges::count(children, ' '), 1);
  ::kill(std::stoi(children), SIGKILL);
  const auto read_on = [&] {
    while (source->next() != nullptr) {
    }
  };
  EXPECT_THAT(failure_of(read_on), says("exit 1", "killed by SIGKILL"));
}

TEST(Parquet, TheHelperEndsWhenNobodyListens) {
  // Its input never ends and it has nothing to say, so only watching the pipe can end it.
  Process shell({"/bin/sh", "-c", R"("$0" write "$1" 3>/dev/null | true)", find_parquet_helper(),
                 std::string(parquet_protocol::kVersion)},
                {.keep_input_open = true});
  wait_until("the helper ends", [&] { return !shell.running(); });
}

}  // namespace
}  // namespace upsert::test
