#include "formats/archive/compression.h"
#include "tests/formats/files.h"

namespace upsert::test {
namespace {

using namespace std::string_literals;

std::string compressed(std::string_view name, std::string_view text) {
  const File file = File::temporary();
  const auto sink = name.ends_with("gz") ? write_gzip(file) : write_zstd(file);
  sink->write(text);
  sink->finish();
  return content_of(file);
}

class Compressed : public testing::TestWithParam<std::string> {
 protected:
  static std::string packed(std::string_view text) { return compressed(GetParam(), text); }
  std::string name = "in.csv." + GetParam();
};
INSTANTIATE_TEST_SUITE_P(, Compressed, testing::Values("gz", "zst"));

TEST_P(Compressed, ReadsStreamsInARow) {
  const Lines lines = read_all(name, packed("k\n" + repeated("1\n", 100'000)) + packed("") + packed("2\n"));
  EXPECT_EQ(lines.size(), 100'002);
  EXPECT_EQ(lines.back(), "100002: 2");
}

TEST_P(Compressed, IsKnownOnAPipeByItsFirstBytes) { EXPECT_EQ(read_all("-", packed("k\n1\n")), (Lines{"k", "2: 1"})); }

TEST(Zstd, IsKnownOnAPipeBehindASkippableFrame) {
  EXPECT_EQ(read_all("-", "P*M\x18\4\0\0\0size"s + compressed("zst", "k\n1\n")), (Lines{"k", "2: 1"}));
}

TEST_P(Compressed, IsRefusedWhereverItIsCut) {
  const std::string whole = packed("k\n1\n2\n");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(refusal_of(name, whole.substr(0, size)), testing::StartsWith("exit 3")) << size;
  }
}

TEST_P(Compressed, IsRefusedWhenDamaged) {
  std::string damaged = packed("k\n1\n");
  damaged[damaged.size() - (GetParam() == "gz" ? 8 : 4)] ^= 1;  // The checksum.
  EXPECT_THAT(refusal_of(name, damaged), testing::StartsWith("exit 3"));
  EXPECT_THAT(refusal_of(name, packed("k\n1\n") + "then other data"), testing::StartsWith("exit 3"));
  EXPECT_THAT(refusal_of(name, "k\nplain text\n"), testing::StartsWith("exit 3"));
}

TEST_P(Compressed, StopsAtAnEndlessRecord) {
  EXPECT_THAT(refusal_of(name, packed("k\n") + repeated(packed(std::string(1 << 22, 'x')), 1000)),
              says("exit 3, line 2", "64 MiB"));
}

TEST_P(Compressed, IsOnlyForText) {
  EXPECT_THAT(refusal_of("in.xlsx." + GetParam(), packed("")), says("exit 2", "only text"));
}

TEST(Gzip, ReadsAMemberWhereverAReadEndsInIt) {
  constexpr std::size_t kRead = 64 * 1024;
  const std::string first = compressed("gz", "k\n");
  std::string second = compressed("gz", "1\n");
  second[3] = '\x0C';  // It has an extra field and a name.
  second.insert(10, "\x02\0xyin.csv\0"s);
  for (std::size_t inside = 0; inside <= second.size(); ++inside) {
    std::string whole = first;
    whole.resize(kRead - inside);  // Zeros may pad a member.
    whole += second + compressed("gz", "2\n");
    EXPECT_EQ(read_all("in.csv.gz", whole), (Lines{"k", "2: 1", "3: 2"})) << inside;
  }
}

TEST(Zip, TakesTheFormatFromItsOneFile) {
  const std::string archive = zipped({{"out/", ""}, {"out/A.JSONL", "{\"k\":1}\n"}, {"__MACOSX/out/._A.JSONL", "x"}});
  EXPECT_EQ(read_all("in.ZIP", archive), (Lines{"k", "1: number(1)"}));
  EXPECT_EQ(read_all("-", archive), (Lines{"k", "1: number(1)"}));
  EXPECT_EQ(read_all("in.zip", zipped({{"data", "k\n1\n"}}), {.format = "csv"}), (Lines{"k", "2: 1"}));
}

TEST(Zip, RefusesWhatIsNotOneWholeFile) {
  EXPECT_THAT(refusal_of("in.zip", zipped({{"a.csv", "k\n"}, {"b.csv", "k\n"}})), says("exit 3", "2 files"));
  std::string archive = zipped({{"a.csv", "k\n1\n"}});
  EXPECT_THAT(refusal_of("in.zip", archive.substr(0, archive.size() - 9)), says("exit 3", "cut off"));
  constexpr std::size_t kChecksum = 16;
  archive[archive.find("PK\x01\x02") + kChecksum] ^= 1;
  EXPECT_THAT(refusal_of("in.zip", archive), says("exit 3", "damaged"));
}

}  // namespace
}  // namespace upsert::test
