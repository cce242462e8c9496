#include "formats/registry.h"
#include "formats/stream/file_limits.h"
#include "tests/formats/files.h"
#include "tests/support/storage.h"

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
      (Lines{"a|b",
             "2! the row has 1 cell where the header has 2; "
             "if such rows are records that leave out their empty last cells, give --short-rows",
             "3: 1|2",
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
  EXPECT_THAT(refusal_of("in.csv", "k\n", {.delimiter = "\\n"}), says("exit 2", "--delimiter"));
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
  EXPECT_THAT(refusal_of("in.csv", "k\n\"" + longest + "and on and on"),
              says("exit 3, line 2: a quote opens here", "64 MiB"));
  EXPECT_THAT(refusal_of("in.csv", "k\n" + longest + ",\"and on and on"), says("exit 3, line 2: the record", "64 MiB"));
}

TEST(Csv, KeepsToTheLimitOnColumns) {
  EXPECT_EQ(csv(repeated("a,", kMaxColumns) + repeated(",", 20'000) + "\n").size(), 1);
  EXPECT_THAT(refusal_of("in.csv", repeated("a;", kMaxColumns + 1)), says("exit 3, line 1", "2000 columns"));
  EXPECT_THAT(refusal_of("in.csv", "a\n" + repeated(",", 5'000) + "x"), says("exit 3, line 2", "2000 columns"));
}

Lines dump(std::string_view text, const Layout& layout = {}) { return read_all("in.copy", text, layout); }

/// Whether the file may be cut, and whether the last cell of its last record may be.
std::pair<bool, bool> signs_of_a_cut(std::string_view text, const Layout& layout) {
  const File file = file_of("in.csv", text);
  const auto source = open_source(file, layout, {});
  bool has_cut_cell = false;
  while (const Record* record = source->next()) has_cut_cell = record->cut_cell.has_value();
  return {source->may_be_cut(), has_cut_cell};
}

TEST(Copy, ReadsNullsAndKeepsTextAsWritten) {
  EXPECT_EQ(dump("k\tv\n \"a \t\\N\n\\\\N\t\n\\N\t\\N\n"),
            (Lines{"k|v", R"(2: " "a "|null)", R"(3: "\N"|"")", "4: null|null"}));
  EXPECT_EQ(dump("\\N\t\\N\r\n", {.columns = {"k", "v"}}), (Lines{"k|v", "1: null|null"}));
}

TEST(Copy, NeedsTheDatabaseWhereItsEscapesDiffer) {
  const char* text = "k\na\\012\\x41\n";
  EXPECT_THAT(dump(text)[1], says("2! ", "NUL and two digits"));
  EXPECT_THAT(csv(text, {.quote = "", .escape = "\\"})[1], says("2! ", "NUL and two digits"));
  EXPECT_EQ(csv(text, {.format = "postgres"})[1], "2: \"a\nA\"");
  EXPECT_EQ(csv(text, {.format = "mysql"})[1], "2: \"a\00012x41\""sv);
  EXPECT_EQ(dump("k\n\\089\\\\012\n")[1], "2: \"\00089\\012\""sv);
  for (const char* name : {"out.copy", "out.postgres", "out.mysql"}) {
    expect_round_trip(name, {{"k", ColumnType{.stores = kFourKinds}}}, {{Value::text("\00012"sv)}});
  }
}

TEST(Csv, GuessesTheHeaderByTheShapeOfTheRows) {
  const auto header = [](std::string_view text) { return csv(text, {.guesses_header = true}).front(); };
  EXPECT_EQ(header("Sales, May\n\nk;v\n1;2,5\n2;3,5\n"), "k|v");
  EXPECT_EQ(header("Account;17;\nFrom;May;\nk;v;w\n1;2;3\n4;5;6\n"), "k|v|w");
  EXPECT_EQ(header(",v\n0,a\n1,b\n"), "|v");
  EXPECT_EQ(header("k,v,w\n1,a,\n2,b,\n"), "k|v|w");
  EXPECT_EQ(header("name\nAda\nLovelace; Ada\nGrace\n"), "name");
}

TEST(Copy, DecodesEscapes) {
  EXPECT_EQ(dump("k\n\\b\\f\\n\\r\\t\\v\\Z\\101\\x42\\xg\\q\\303\\251\n")[1],
            "2: \"\b\f\n\r\t\v\x1A"
            "ABxgqé\"");
  EXPECT_EQ(dump("k\n\\07\n")[1], "2: \"\0007\""sv);
  EXPECT_EQ(dump("k\na\\\tb\\\nc\nd\re\n"), (Lines{"k", "2: \"a\tb\nc\"", "4: \"d\re\""}));
  EXPECT_THAT(dump("k\n\\377\n")[1], says("2! ", "UTF-8"));
}

TEST(Copy, StopsAtTheEndMarker) {
  EXPECT_EQ(dump("k\n\\\\.\n\\.\nALTER TABLE\n"), (Lines{"k", R"(2: "\.")"}));
  EXPECT_EQ(signs_of_a_cut("k\n1\n\\.", {.format = "copy"}), std::pair(false, false));
}

TEST(Copy, NoticesACut) {
  EXPECT_EQ(signs_of_a_cut("k\tv\n1\tab", {.format = "copy"}), std::pair(true, true));
  EXPECT_THAT(dump("k\nab\\")[1], says("2! ", "may be cut"));
}

TEST(Copy, WritesEscapesAndNulls) {
  EXPECT_EQ(exported("out.copy", {{"a\tb"}, {"c"}}, {{Value::text("\\N\r\n"), Value::null()}}),
            "a\\tb\tc\n\\\\N\\r\\n\t\\N\n");
}

TEST(Csv, DecodesEscapesWhenNothingIsQuoted) {
  EXPECT_EQ(csv("k,v\n\\N,\\\\N\n a ,b\\,c\\t\n", {.quote = "", .escape = "\\"}),
            (Lines{"k|v", R"(2: \N|"\N")", "3:  a |\"b,c\t\""}));
  EXPECT_EQ(csv("k;v\n^N;\\^;\n", {.quote = "", .escape = "^"})[1], R"(2: \N|"\;")");
}

TEST(Csv, PassesOverDashesUnderTheHeader) {
  EXPECT_EQ(csv("k,v\n---,-\n---,---\n"), (Lines{"k|v", "3: ---|---"}));
  EXPECT_EQ(csv(" k | v\n---+---\n1|2\nend\n", {.skip_footer = 1}), (Lines{"k|v", "3: 1|2"}));
  EXPECT_EQ(csv("id,v\n--,-\n"), Lines{"id|v"});
}

TEST(Csv, KeepsDashesThatMayBeARecord) {
  for (const std::string row : {"-,-", "--,--", "---,", "---,1", "\n---,---", "\"---\",---"}) {
    EXPECT_EQ(csv("k,v\n" + row + "\n").size(), 2) << row;
  }
  EXPECT_EQ(csv("---\n---\n", {.columns = {"k"}}).size(), 3);
  expect_round_trip("out.csv", {{"k", ColumnType{}}}, {{Value::text("---")}});
}

TEST(Csv, PassesOverOnlyAFinalControlZ) {
  EXPECT_EQ(csv("k\n\x1A\n1\n\x1A"), (Lines{"k", "2: \x1A", "3: 1"}));
  EXPECT_EQ(signs_of_a_cut("k\n1\n\x1A", {}), std::pair(false, false));
  EXPECT_EQ(signs_of_a_cut("k\n1\x1A", {}), std::pair(true, true));
}

TEST(Csv, AllowsShortRowsButNotACutOne) {
  const Lines lines = csv("a,b,c\n1\n2,3", {.short_rows = true});
  EXPECT_EQ(lines[1], "2: 1||");
  EXPECT_THAT(lines[2], says("3! ", "may be cut"));
}

TEST(Csv, TakesLongAndEscapedDelimiters) {
  EXPECT_EQ(csv("k::v\na:b:: \"c::\"\"\n\" \n::x\n", {.delimiter = "::"}),
            (Lines{"k|v", "2: a:b|\"c::\"\n\"", "4: |x"}));
  EXPECT_EQ(csv("k\1v\n1\0012\n", {.delimiter = "\\001"})[1], "2: 1|2");
  EXPECT_EQ(csv("k¦v\n£¦2\n", {.delimiter = "¦"})[1], "2: £|2");
  EXPECT_EQ(csv("k\\v\n1\\2\n", {.delimiter = "\\"})[1], "2: 1|2");
  EXPECT_THAT(csv("k::v\n1::\"a\"b\n", {.delimiter = "::"})[1], says("2! ", "closing quote"));
  EXPECT_THAT(refusal_of("in.csv", "k::v\n\"\n\"::\"a\n", {.delimiter = "::"}), says("exit 3, line 3", "never closed"));
  EXPECT_EQ(signs_of_a_cut("k::v\n1::a", {.delimiter = "::"}), std::pair(true, true));
  EXPECT_EQ(signs_of_a_cut("k::v\n1::\"a\"", {.delimiter = "::"}), std::pair(true, false));
}

TEST(Csv, TellsRunsOfSpacesFromOneSpace) {
  EXPECT_EQ(csv("  k   v \n 1  \"a  b\"  \n   \n", {.delimiter = " "}), (Lines{"k|v", "2: 1|\"a  b\""}));
  EXPECT_EQ(csv("a b c\n1  3\n", {.delimiter = "\\040"})[1], "2: 1||3");
}

TEST(Csv, ReadsRareLayoutsTheSameWhereverTheWindowEnds) {
  constexpr std::size_t kWindow = std::size_t{128} * 1024;
  const auto last_two = [](std::size_t inside, const std::string& rows, const Layout& layout) {
    const Lines lines = csv("k::v\n" + std::string(kWindow - inside - 8, 'x') + "::\n" + rows, layout);
    return Lines(lines.begin() + 2, lines.end());
  };
  for (std::size_t inside = 0; inside < 20; ++inside) {
    EXPECT_EQ(last_two(inside, "\x1A::\"a\"\"\"\r\n1::2\n\x1A", {.delimiter = "::"}),
              (Lines{"3: \x1A|\"a\"\"", "4: 1|2"}));
    EXPECT_EQ(last_two(inside, "\\101::\\\r\n\r\n1::\\N\n\\.\nx", {.format = "copy", .delimiter = "::"}),
              (Lines{"3: \"A\"|\"\r\n\"", "5: \"1\"|null"}));
  }
}

}  // namespace
}  // namespace upsert::test
