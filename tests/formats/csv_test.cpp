#include "formats/registry.h"
#include "formats/stream/file_limits.h"
#include "tests/formats/files.h"

namespace upsert::test {
namespace {

using namespace std::string_view_literals;

Lines csv(std::string_view text, const Layout& layout = {}) { return read_all("in.csv", text, layout); }
Lines keyed_csv(std::string_view text, const Layout& layout = {}) {
  return read_all("in.csv", text, layout, naming("k"));
}

TEST(Csv, TellsQuotedCellsFromBareOnes) {
  EXPECT_EQ(csv("a,b,c\n x ,\"\",\n\"1,2\",\"say \"\"hi\"\"\",\"\"\"\"\n"),
            (Lines{"a|b|c", R"(2:  x |""|)", R"(3: "1,2"|"say "hi""|""")"}));
}

TEST(Csv, CountsPhysicalLinesOfEveryKind) {
  EXPECT_EQ(csv("k,v\r1,\"a\r\nb\rc\nd\"\r\n\n2,x\n3,y"), (Lines{"k|v", "2: 1|\"a\r\nb\rc\nd\"", "7: 2|x", "8: 3|y"}));
}

TEST(Csv, OpensAQuoteOnlyAtTheStartOfACell) {
  EXPECT_EQ(csv("k,v\n5'11\",  \"a,b\" \nthe \"best,x\n"), (Lines{"k|v", "2: 5'11\"|\"a,b\"", "3: the \"best|x"}));
  EXPECT_THAT(csv("k,v\n1,\"Heroes\" (live)\n")[1], says("2! ", "--quote ''"));
}

TEST(Csv, TakesOtherQuoting) {
  EXPECT_EQ(csv("k,v\n\"1,\"2\n", {.quote = ""})[1], "2: \"1|\"2");
  EXPECT_EQ(csv("k,v\n'1,2',\"\n", {.quote = "'"})[1], R"(2: "1,2"|")");
  EXPECT_EQ(csv("k,v\n\\N,\"a \\\"b\\\", C:\\temp\\\\\"\n", {.escape = "\\"})[1], R"(2: \N|"a "b", C:\temp\")");
}

TEST(Csv, FindsTheHeaderAndItsDelimiterBelowATitle) {
  EXPECT_EQ(keyed_csv("Prices, by region\n\n k ;Unit Price;\n1;2,5;\n2;3\n"),
            (Lines{"k|Unit Price|", "4: 1|2,5|", "5: 2|3|"}));
  EXPECT_EQ(keyed_csv("v|k\n1|2\n"), (Lines{"v|k", "2: 1|2"}));
  EXPECT_EQ(keyed_csv(repeated("title\n", 49) + "k\tv\n1\t2\n"), (Lines{"k|v", "51: 1|2"}));
}

TEST(Csv, FallsBackOnTheRowMostLikeAHeader) {
  EXPECT_EQ(keyed_csv("Prices\nid;price\n1;2,5\n"), (Lines{"id|price", "3: 1|2,5"}));
}

TEST(Csv, ChoosesADelimiterWithoutAKey) {
  EXPECT_EQ(csv("\na;b,c;d\n1;2;3\n"), (Lines{"a|b,c|d", "3: 1|2|3"}));
  EXPECT_EQ(csv("a,\"b;c;d\"\n1,2\n"), (Lines{"a|b;c;d", "2: 1|2"}));
  EXPECT_EQ(read_all("in.TSV", "a\n1,2\n"), (Lines{"a", "2: 1,2"}));
}

TEST(Csv, ObeysASepLineAndTheFlagAboveIt) {
  EXPECT_EQ(csv("sep=:\r\na,b:c\r\n1:2\r\n"), (Lines{"a,b|c", "3: 1|2"}));
  EXPECT_EQ(csv("\"SEP=,\"\na,b\tc\n1\t2\n", {.delimiter = "tab"}), (Lines{"a,b|c", "3: 1|2"}));
}

TEST(Csv, SkipsRowsAndAFooterOfRowsWithValues) {
  EXPECT_EQ(csv("x,y\n\nk,v\n1,2\nTotal,2\n\nPrinted\n,\n", {.skip_rows = 2, .skip_footer = 2}),
            (Lines{"k|v", "4: 1|2"}));
  EXPECT_EQ(csv("k\n1\n", {.skip_footer = 5}), Lines{"k"});
  EXPECT_THAT(refusal_of("in.csv", "k\n", {.skip_rows = 1}), says("exit 3", "--skip-rows"));
}

TEST(Csv, TakesGivenColumnsInPlaceOfAHeader) {
  EXPECT_EQ(keyed_csv("1,5,6;2\n3;4\n", {.columns = {"k", "v"}}), (Lines{"k|v", "1: 1,5,6|2", "2: 3|4"}));
}

TEST(Csv, PassesOverRowsWithNoValues) {
  EXPECT_EQ(csv("k\n1\n\n \n2\n,,\n"), (Lines{"k", "2: 1", "5: 2"}));
  EXPECT_EQ(keyed_csv("k,v\n\"\",\"\"\n"), Lines{"k|v"});
  EXPECT_EQ(csv("k,v\n\"\",\n"), (Lines{"k|v", R"(2: ""|)"}));
}

TEST(Csv, MarksRowsOfTheWrongWidth) {
  EXPECT_EQ(
      csv("a,b\n1\n1,2,,\n1,2,,x\n"),
      (Lines{"a|b", "2! the row has 1 cell where the header has 2", "3: 1|2",
             "4! \"x\" is past the header's 2 columns; if line 1 is a title and not the header, give --skip-rows 1"}));
  EXPECT_EQ(csv("1,2\n1,2,3\n", {.columns = {"a", "b"}}).back(), "2! \"3\" is past the header's 2 columns");
}

TEST(Csv, KnowsWhenItMayBeCut) {
  const auto may_be_cut = [](std::string_view text) {
    const File file = file_of("-", text);
    const auto source = open_source(file, {}, {});
    while (source->next() != nullptr) {
    }
    EXPECT_EQ(source->progress(), 1);
    return source->may_be_cut();
  };
  EXPECT_TRUE(may_be_cut("k,v\n1,2"));
  EXPECT_TRUE(may_be_cut("k,v"));
  EXPECT_FALSE(may_be_cut("k,v\n1,2\r"));
}

TEST(Csv, RefusesAnEmptyFileAndAnOpenQuote) {
  EXPECT_THAT(refusal_of("in.csv", ""), says("exit 3", "empty"));
  EXPECT_THAT(refusal_of("in.csv", "\uFEFF\n\n"), says("exit 3", "empty"));
  EXPECT_THAT(refusal_of("in.csv", "k,v\n\"a\nb\",\"cut\n\n"), says("exit 3, line 3", "never closed"));
}

TEST(Csv, RefusesABadLayout) {
  EXPECT_THAT(refusal_of("in.csv", "k\n", {.delimiter = "||"}), says("exit 2", "--delimiter"));
  EXPECT_THAT(refusal_of("in.csv", "k\n", {.delimiter = "\""}), says("exit 2", "must differ"));
  EXPECT_THAT(refusal_of("in.csv", "k\n", {.encoding = "klingon"}), says("exit 2", "klingon"));
  EXPECT_THAT(refusal_of("in.csv", "k\n", {.encoding = "ascii//IGNORE"}), says("exit 2", "encoding"));
  EXPECT_THAT(refusal_of("in.csv", "k\n", {.format = "cvs"}), says("exit 2", "cvs"));
  EXPECT_THAT(refusal_of("in.bak", "k\n"), says("exit 2", "--format"));
}

TEST(Csv, ReadsEncodings) {
  const Lines expected{"k", "2: é"};
  EXPECT_EQ(csv("\uFEFFk\né\n", {.encoding = "cp1252"}), expected);
  EXPECT_EQ(csv("\xFF\xFEk\0\n\0\xE9\0"sv), expected);
  EXPECT_EQ(csv("\xFE\xFF\0k\0\n\0\xE9"sv), expected);
  EXPECT_EQ(csv("\xFF\xFE\0\0k\0\0\0\n\0\0\0\xE9\0\0\0"sv), expected);
  EXPECT_EQ(csv("k\n\xE9", {.encoding = "cp1252"}), expected);
  EXPECT_EQ(csv("k\n\xE9", {.encoding = "cp1258"}), expected);
}

TEST(Csv, RefusesAnEncodingThatLosesTheBackslash) {
  EXPECT_THAT(refusal_of("in.csv", "k\nC:\\a\n", {.encoding = "shift_jis"}), says("exit 2", "cp932"));
  EXPECT_EQ(csv("k\n\\~\x95\x5C\n", {.encoding = "cp932"}), (Lines{"k", "2: \\~表"}));
  EXPECT_EQ(csv("\x92\x25\xE0\x25", {.encoding = "ibm037"}), (Lines{"k", "2: \\"}));
}

TEST(Csv, RefusesLinesThatEndInNel) {
  EXPECT_THAT(refusal_of("in.csv", "\x92\x15\xF1\x15", {.encoding = "ibm037"}), says("exit 3, line 1", "NEL"));
  EXPECT_EQ(csv("a\xC2\x85z\n1\n").back(), "2: 1");
}

TEST(Csv, NamesTheLineOfBadBytes) {
  EXPECT_THAT(refusal_of("in.csv", "k\n\"a\nM\xFCller\"\n"), says("exit 3, line 3", "--encoding"));
  EXPECT_THAT(refusal_of("in.csv", repeated("é\r\n", 70'000) + "\xC3"), says("exit 3, line 70001", "UTF-8"));
  EXPECT_THAT(refusal_of("in.csv", "k\n1\n\x81\n", {.encoding = "cp1252"}), says("exit 3, line 3", "cp1252"));
  EXPECT_THAT(refusal_of("in.csv", "\xFF\xFEk\0\n\0001"sv), says("exit 3, line 2", "UTF-16LE"));
  EXPECT_THAT(refusal_of("in.csv", "k\0\n\0"sv), says("exit 3, line 1", "utf-16le"));
}

TEST(Csv, ReadsARowTheSameWhereverTheWindowEnds) {
  constexpr std::size_t kWindow = 128 * 1024;
  const std::string row = "€,\"a\"\"\r\n\\\"\" \r\n";
  for (std::size_t inside = 0; inside <= row.size(); ++inside) {
    const std::string start = "k,v\n" + std::string(kWindow - inside - 6, 'x') + ",\n";
    const Lines lines = csv(start + row + "1,2", {.escape = "\\"});
    EXPECT_EQ(Lines(lines.begin() + 2, lines.end()), (Lines{"3: €|\"a\"\r\n\"\"", "5: 1|2"})) << inside;
  }
}

TEST(Csv, KeepsToTheLimitOnARecord) {
  const std::string longest(kMaxRecordBytes, 'x');
  EXPECT_EQ(csv("k\n" + longest + "\r\ny\n").back(), "3: y");
  EXPECT_THAT(refusal_of("in.csv", "k\n\"" + longest + "and on and on"), says("exit 3, line 2", "64 MiB"));
}

TEST(Csv, KeepsToTheLimitOnColumns) {
  EXPECT_EQ(csv(repeated("a,", kMaxColumns) + repeated(",", 20'000) + "\n").size(), 1);
  EXPECT_THAT(refusal_of("in.csv", repeated("a;", kMaxColumns + 1)), says("exit 3, line 1", "2000 columns"));
  EXPECT_THAT(refusal_of("in.csv", "a\n" + repeated(",", 5'000) + "x"), says("exit 3, line 2", "2000 columns"));
}

}  // namespace
}  // namespace upsert::test
