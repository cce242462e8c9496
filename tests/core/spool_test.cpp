// Rows on disk: runs, partitions, sorting and bad rows, with chunks and memory so small that every path is taken.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

#include "core/rows/bad_rows.h"
#include "core/rows/partitioner.h"

namespace upsert {
namespace {

using Keys = std::vector<std::string>;

class Spooling : public testing::Test {
 protected:
  static constexpr std::size_t kChunkSize = 256;

  static std::vector<File> two_files() {
    std::vector<File> files;
    files.push_back(File::temporary());
    files.push_back(File::temporary());
    return files;
  }

  /// The same files, as the process that writes the second one has them.
  Spool other_process() const {
    std::vector<File> files;
    for (const File& file : spool.files()) files.push_back(file.duplicate("a copy"));
    return {std::move(files), 1, kChunkSize};
  }

  /// Many are equal, share long beginnings or end in zeros, and a few are larger than a chunk.
  Keys random_keys(std::size_t count) {
    Keys keys(count);
    for (std::string& key : keys) {
      key.assign(random_() % 50 == 0 ? 2 * kChunkSize : random_() % 3 * 7, 'k');
      for (auto more = random_() % 5; more > 0; --more) key += "\0\1\xff"[random_() % 3];
    }
    return keys;
  }

  static Keys keys_in(RowStream&& rows) {
    Keys keys;
    while (const Row* row = rows.next()) keys.emplace_back(row->key);
    return keys;
  }

  Spool spool{two_files(), 0, kChunkSize};

 private:
  std::mt19937 random_{5};
};

TEST_F(Spooling, KeepsEveryPartOfARow) {
  const std::vector values{Value{},           Value::null(),   Value::integer(INT64_MIN),
                           Value::real(-0.5), Value::text(""), Value::blob({"\0", 1})};
  Bytes cells;
  SpoolWriter writer(spool);
  writer.add({RowKind::Delete, UINT32_MAX, UINT64_MAX, 128, 2, "key", "address", encode_cells(cells, values), "before",
              "literals"});
  SpoolReader reader(spool, writer.finish());
  const Row* row = reader.next();
  ASSERT_NE(row, nullptr);
  EXPECT_THAT(*row, testing::FieldsAre(RowKind::Delete, UINT32_MAX, UINT64_MAX, 128, 2, "key", "address", cells.view(),
                                       "before", "literals"));
  std::vector<Value> decoded;
  decode_cells(row->cells, decoded);
  EXPECT_TRUE(decoded == values);
  EXPECT_EQ(reader.next(), nullptr);
  EXPECT_EQ(reader.next(), nullptr);
  EXPECT_TRUE(writer.finish().empty());
}

TEST(Cells, KeepNumbersAndTextsOfEveryLength) {
  const std::string text(300, 'x');
  std::vector values{Value::integer(INT64_MAX), Value::integer(INT64_MIN)};
  for (unsigned bit = 0; bit < 63; ++bit) {
    const std::int64_t power = std::int64_t{1} << bit;
    for (const std::int64_t number : {power, power - 1, -power, -power - 1}) values.push_back(Value::integer(number));
  }
  for (std::size_t size = 0; size <= text.size(); ++size) values.push_back(Value::text({text.data(), size}));
  Bytes cells;
  std::vector<Value> decoded;
  decode_cells(encode_cells(cells, values), decoded);
  EXPECT_TRUE(decoded == values);
}

TEST_F(Spooling, ReadsTheRunsOfInterleavedWritersAndOtherProcesses) {
  Spool other = other_process();
  std::array writers{SpoolWriter(spool), SpoolWriter(spool), SpoolWriter(other)};
  const Keys keys = random_keys(900);
  for (std::size_t i = 0; i < keys.size(); ++i) writers.at(i % 3).add({.key = keys[i % 3 * 300 + i / 3]});
  SpoolRuns runs;
  for (SpoolWriter& writer : writers) append_runs(runs, writer.finish());
  EXPECT_EQ(keys_in(SpoolReader(spool, runs)), keys);
  EXPECT_EQ(count_rows(runs), keys.size());
  EXPECT_EQ(count_bytes(runs), spool.files()[0].size() + spool.files()[1].size());
}

TEST_F(Spooling, FailsOnAFileThatWasCutOrARunThatWasAbandoned) {
  const SpoolRuns unwritten{{.first = {0, 100}, .rows = 1}};
  EXPECT_THAT([&] { SpoolReader(spool, unwritten).next(); },
              testing::ThrowsMessage<Failure>(testing::HasSubstr("cut short")));
  SpoolWriter writer(spool);
  writer.add({});
  spool.abandon();
  EXPECT_THROW(writer.finish(), Failure);
}

TEST_F(Spooling, DiscardsARunWithoutHarmingTheOnesAroundIt) {
  const Keys keys = random_keys(3000);
  SpoolWriter kept(spool);
  SpoolWriter dropped(spool);
  for (const std::string& key : keys) {
    kept.add({.key = key});
    dropped.add({.key = key});
  }
  const SpoolRuns runs = kept.finish();
  spool.discard(dropped.finish());
  EXPECT_EQ(keys_in(SpoolReader(spool, runs)), keys);
}

TEST_F(Spooling, PartitionsInOrder) {
  Partitioner partitioner(spool, {3});
  partitioner.add({.hash = 1, .key = "first"});
  partitioner.add({.hash = UINT32_MAX, .key = "second"});
  partitioner.add({.hash = 1, .key = "third"});
  const Partitions partitions = partitioner.finish();
  EXPECT_EQ(keys_in(SpoolReader(spool, partitions.at(0))), (Keys{"first", "third"}));
  EXPECT_TRUE(partitions.at(1).empty());
  EXPECT_EQ(keys_in(SpoolReader(spool, partitions.at(2))), Keys{"second"});
}

TEST(FanOut, CutsEachPartitionEvenlyAgainUntilOneHashIsLeft) {
  std::mt19937 random(7);
  const std::array levels{FanOut{6}, FanOut{6}.within(5), FanOut{6}.within(5).within(4)};
  std::map<std::array<std::size_t, 3>, int> sizes;
  for (int i = 0; i < 120'000; ++i) {
    const auto hash = static_cast<std::uint32_t>(random());
    ++sizes[{levels[0].partition_of(hash), levels[1].partition_of(hash), levels[2].partition_of(hash)}];
  }
  EXPECT_EQ(sizes.size(), 6 * 5 * 4);
  EXPECT_THAT(sizes, testing::Each(testing::Pair(testing::_, testing::AllOf(testing::Gt(850), testing::Lt(1150)))));
  const FanOut finest = FanOut{65'536}.within(32'768).within(5);
  EXPECT_NE(finest.partition_of(1000), finest.partition_of(1001));
}

TEST_F(Spooling, SortsInAnyMemory) {
  for (const std::size_t memory : {1U, 2000U, 1U << 20U}) {
    Sorter sorter(spool, memory);
    for (const std::size_t count : {0U, 1U, 49U, 3000U}) {
      Keys keys = random_keys(count);
      for (const std::string& key : keys) sorter.add({.key = key});
      const SpoolRuns runs = sorter.finish();
      std::ranges::sort(keys);
      EXPECT_LE(runs.size(), 48);
      EXPECT_TRUE(keys_in(MergeReader(spool, runs)) == keys) << count << " keys in " << memory << " bytes";
    }
  }
}

TEST_F(Spooling, GivesBadRowsBackInFileOrder) {
  Spool other = other_process();
  BadRowWriter ours(spool);
  BadRowWriter theirs(other);
  ours.add(256, {.code = "unfit"_code,
                 .message = "z comes first",
                 .hint = {"a hint", offer({"sheet", "May"}, "{}")},
                 .line = 300,
                 .column = "a column"});
  ours.add(256, {.code = "unfit"_code, .message = "a comes second"});
  ours.add(1, {.code = "unfit"_code, .message = "early"});
  theirs.add(2, {.code = "unfit"_code, .message = "between"});
  SpoolRuns runs = ours.finish();
  append_runs(runs, theirs.finish());

  BadRowReader reader(spool, runs);
  EXPECT_EQ(reader.next().value().problem.message, "early");
  EXPECT_EQ(reader.next().value().record, 2);
  const Problem whole = reader.next().value().problem;
  EXPECT_THAT(whole, testing::FieldsAre("unfit"_code, "z comes first", testing::_, "", 300, "a column", "", "", 0, 0));
  EXPECT_EQ(whole.hint.text(), "a hint; `sheet` May"_msg);
  EXPECT_THAT(whole.hint.remedies.back().options,
              testing::ElementsAre(testing::FieldsAre("sheet", "May", OptionValue::Use::Give)));
  EXPECT_EQ(reader.next().value().problem.message, "a comes second");
  EXPECT_FALSE(reader.next());
}

}  // namespace
}  // namespace upsert
