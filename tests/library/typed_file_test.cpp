// The typed record file, in which a run keeps rows that can be read only once.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <random>

#include "core/base/problem.h"
#include "formats/registry.h"
#include "formats/typed/writer.h"

namespace upsert::test {
namespace {

using Kind = Cell::Kind;

File typed_file_of(const std::vector<std::vector<Cell>>& records) {
  File file = File::temporary().duplicate("the query");
  const std::vector<Field> fields{{"price", ColumnType{.type = Type::Decimal, .precision = 9, .scale = 2}}, {"note"}};
  TypedWriter writer(file, fields);
  for (const std::vector<Cell>& record : records) writer.write(record);
  writer.finish();
  return file;
}

std::size_t count_records(const File& file) {
  const auto source = open_source(file, {.format = "csv"}, {});
  std::size_t count = 0;
  while (source->next() != nullptr) ++count;
  return count;
}

TEST(TypedFile, GivesBackItsFieldsAndCellsWhateverTheLayout) {
  const std::string text(300, 'x');
  const File file =
      typed_file_of({{{Kind::Number, "1.50"}, {Kind::Quoted, text}}, {{Kind::Null}, {Kind::Binary, "\xFF"}}});
  const auto source = open_source(file, {.format = "xlsx"}, {});
  ASSERT_EQ(source->fields().size(), 2);
  EXPECT_EQ(source->fields()[0].type->precision, 9);
  EXPECT_EQ(source->fields()[0].type->scale, 2);
  EXPECT_EQ(source->fields()[1].name, "note");
  EXPECT_FALSE(source->fields()[1].type);
  EXPECT_EQ(source->next()->cells[1].text, text);
  const Record* second = source->next();
  EXPECT_EQ(second->line, 2);
  EXPECT_EQ(second->cells[0].kind, Kind::Null);
  EXPECT_EQ(second->cells[1].text, "\xFF");
  EXPECT_EQ(source->next(), nullptr);
  EXPECT_EQ(source->progress(), 1);
}

TEST(TypedFile, TextThatIsNotUtf8IsAnErrorCell) {
  const File file = typed_file_of({{{Kind::Quoted, "é"}, {Kind::Quoted, "\xC3"}}});
  const auto source = open_source(file, {}, {});
  const Record* record = source->next();
  EXPECT_EQ(record->cells[0].text, "é");
  EXPECT_EQ(record->cells[1].kind, Kind::Error);
}

TEST(TypedFile, HoldsManyFramesAndIsRefusedIfCut) {
  const File file = typed_file_of({50'000, {{Kind::Number, "12"}, {Kind::Quoted, "a note"}}});
  EXPECT_EQ(count_records(file), 50'000);
  ASSERT_EQ(::ftruncate(file.descriptor(), static_cast<off_t>(file.size() - 9)), 0);
  EXPECT_THAT([&] { count_records(file); }, testing::ThrowsMessage<Failure>(testing::HasSubstr("cut off")));
}

TEST(TypedFile, IsCutBetweenFramesAndOnlyToItsEnd) {
  const File file = typed_file_of({200'000, {{Kind::Number, "12"}, {Kind::Quoted, "a note"}}});
  const auto last_line_of_slices = [&] {
    const auto source = open_source(file, {}, {});
    std::uint64_t line = source->next()->line;
    while (source->is_within_line()) line = source->next()->line;
    const std::shared_ptr<RemainingLines> rest = source->hand_over();
    while (const std::optional<Cutter::Cut> cut = rest->cutter->next(1)) {
      EXPECT_EQ(cut->slice.line, line + 1);
      for (const auto slice = open_slice(file, cut->slice, rest->syntax); const Record* record = slice->next();)
        line = record->line;
      EXPECT_EQ(line + 1, cut->slice.line + cut->line_ends);
    }
    return line;
  };
  EXPECT_EQ(last_line_of_slices(), 200'000);
  ASSERT_EQ(::ftruncate(file.descriptor(), static_cast<off_t>(file.size() - 9)), 0);
  EXPECT_THAT(last_line_of_slices, testing::ThrowsMessage<Failure>(testing::HasSubstr("cut off")));
}

TEST(TypedFile, DamageIsReadOrRefusedAsABadFile) {
  std::mt19937 random(23);
  int refusals = 0;
  for (int trial = 0; trial < 500; ++trial) {
    const File file = typed_file_of({5, {{Kind::Number, "12"}, {Kind::Quoted, "a note"}}});
    file.write_at(random() % file.size(), std::string(1 + random() % 12, static_cast<char>(random())));
    try {
      count_records(file);
    } catch (const Failure& failure) {
      EXPECT_EQ(failure.kind(), ErrorKind::BadFile);
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 100);
}

TEST(TypedFile, IsNotAFormatThatUsersCanName) { EXPECT_THAT(format_names(), Not(testing::HasSubstr("typed"))); }

}  // namespace
}  // namespace upsert::test
