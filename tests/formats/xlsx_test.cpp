#include <fmt/format.h>

#include <cstring>

#include "formats/registry.h"
#include "formats/stream/file_limits.h"
#include "formats/xlsx/dates.h"
#include "tests/formats/files.h"

namespace upsert::test {
namespace {

using Parts = std::map<std::string, std::string>;

std::string link_to(std::string_view id, std::string_view type, std::string_view target) {
  return fmt::format(R"(<Relationship Id="{}" Type="http://example.org/{}" Target="{}"/>)", id, type, target);
}

std::string sheet_of(std::string_view rows) {
  return fmt::format("<worksheet><sheetData>{}</sheetData></worksheet>", rows);
}

/// Its styles are 1: a date, 2: a time of day, 3: a duration, 4: money.
Parts workbook_of(std::string_view rows) {
  return {{"_rels/.rels", "<Relationships>" + link_to("w", "officeDocument", "/book/main.xml") + "</Relationships>"},
          {"book/_rels/main.xml.rels", "<Relationships>" + link_to("a", "worksheet", "../book/a.xml") +
                                           link_to("b", "worksheet", "/book/B.xml") +
                                           link_to("c", "chartsheet", "c.xml") + link_to("s", "styles", "styles.xml") +
                                           link_to("t", "sharedStrings", "strings.xml") + "</Relationships>"},
          {"book/main.xml", R"(<workbook><sheets><sheet name="Data" r:id="a"/></sheets></workbook>)"},
          {"book/styles.xml",
           R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.00 [$CHF]"/></numFmts>
              <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
              <cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="21"/><xf numFmtId="46"/><xf numFmtId="164"/></cellXfs>
              <dxfs><dxf><numFmt numFmtId="164" formatCode="yyyy"/></dxf></dxfs></styleSheet>)"},
          {"book/a.xml", sheet_of(rows)}};
}

/// What the one cell of a sheet reads as.
std::string cell_of(std::string_view xml, const Parts& other_parts = {}) {
  Parts parts = other_parts;
  parts.merge(workbook_of(fmt::format("<row>{}<c><v>0</v></c></row>", xml)));
  const std::string line = read_all("in.xlsx", zipped(parts), {.columns = {"a", "b"}}).at(1);
  return line.substr(3, line.rfind('|') - 3);
}

std::string refusal_of_rows(std::string_view rows) { return refusal_of("in.xlsx", zipped(workbook_of(rows))); }

TEST(Xlsx, ReadsEveryKindOfCell) {
  EXPECT_EQ(cell_of("<c><v>8.1999999999999993</v></c>"), "sheet(8.1999999999999993)");
  EXPECT_EQ(cell_of("<c s='4' t='n'><f>1+2</f><v> 3 </v></c>"), "sheet(3)");
  EXPECT_EQ(cell_of("<c t='b'><v>1</v></c>"), "boolean(true)");
  EXPECT_EQ(cell_of("<c t='str'><f>A2</f><v> a &amp; b</v></c>"), " a & b");
  EXPECT_EQ(cell_of("<x:c t='inlineStr'><x:is><x:t>a</x:t></x:is></x:c>"), "a");
  EXPECT_EQ(cell_of("<c s='1'/>"), "");
  EXPECT_EQ(cell_of("<c t='str'><f>IF(A2,\"\",1)</f><v/></c>"), "");
  EXPECT_EQ(cell_of("<c t='str'><f>\"\"</f><v/></c>"), "\"\"");
}

TEST(Xlsx, GivesErrorsForCellsWithNoValue) {
  EXPECT_THAT(cell_of("<c t='e'><v>#REF!</v></c>"), says("error(", "#REF!"));
  EXPECT_THAT(cell_of("<c><f>3*4</f></c>"), says("error(", "no saved result"));
  EXPECT_THAT(cell_of("<c><f>3*4</f><v/></c>"), says("error(", "no saved result"));
  EXPECT_THAT(cell_of("<c><v>12x</v></c>"), says("error(", "12x"));
}

TEST(Xlsx, TakesZeroForNoResultWhereFormulasAwaitCalculation) {
  const Parts stale{{"book/main.xml", "<workbook><sheet name='a' r:id='a'/><calcPr fullCalcOnLoad='1'/></workbook>"}};
  EXPECT_THAT(cell_of("<c><f>6*7</f><v>0</v></c>", stale), says("error(", "no saved result"));
  EXPECT_EQ(cell_of("<c><f>6*7</f><v>42</v></c>", stale), "sheet(42)");
  EXPECT_EQ(cell_of("<c t='b'><f>1=2</f><v>0</v></c>", stale), "boolean(false)");
  EXPECT_EQ(cell_of("<c><v>0</v></c>", stale), "sheet(0)");
  EXPECT_EQ(cell_of("<c><f>1-1</f><v>0</v></c>"), "sheet(0)");
}

TEST(Xlsx, ReadsOnlyTheFallbackOfAlternateContent) {
  const auto either = [](std::string_view choice, std::string_view fallback) {
    return fmt::format(
        "<mc:AlternateContent><mc:Choice>{}</mc:Choice><mc:Fallback>{}</mc:Fallback></mc:AlternateContent>", choice,
        fallback);
  };
  const Parts parts{{"book/styles.xml", "<cellXfs>" + either("<xf/>", "<xf/>") + "<xf numFmtId='14'/></cellXfs>"},
                    {"book/strings.xml", "<sst><si>" + either("<t>new</t>", "<t>old</t>") + "</si></sst>"}};
  EXPECT_EQ(cell_of("<c s='1'><v>45322</v></c>", parts), "time(2024-01-31)");
  EXPECT_EQ(cell_of("<c t='s'><v>0</v></c>", parts), "old");
}

TEST(Xlsx, JoinsRunsAndUnescapesText) {
  const Parts strings{{"book/strings.xml",
                       "<sst><si/><si>\n<r><t>a</t></r> <r><t>_x000D_b</t></r><rPh><t>hint</t></rPh></si>"
                       "<si><t>_x005F_x0041_ _xD83D__xDE00_ _xD83D_ _x12</t></si></sst>"}};
  EXPECT_EQ(cell_of("<c t='s'><v>0</v></c>", strings), "");
  EXPECT_EQ(cell_of("<c t='s'><v>1</v></c>", strings), "a\rb");
  EXPECT_EQ(cell_of("<c t='s'><v>2</v></c>", strings), "_x0041_ \U0001F600 _xD83D_ _x12");
}

TEST(Xlsx, SpellsDatesToTheMillisecond) {
  EXPECT_EQ(cell_of("<c s='1'><v>45322</v></c>"), "time(2024-01-31)");
  EXPECT_EQ(cell_of("<c s='1'><v>45322.416666666664</v></c>"), "time(2024-01-31 10:00:00)");
  EXPECT_EQ(cell_of("<c s='1'><v>45322.41666809028</v></c>"), "time(2024-01-31 10:00:00.123)");
  EXPECT_EQ(cell_of("<c s='1'><v>45322.99999999999</v></c>"), "time(2024-02-01)");
  EXPECT_EQ(cell_of("<c s='2'><v>0.5</v></c>"), "time(12:00:00)");
  EXPECT_EQ(cell_of("<c s='3'><v>1.5</v></c>"), "36:00:00");
  EXPECT_EQ(cell_of("<c t='d'><v>2024-01-31T00:00:00</v></c>"), "time(2024-01-31)");
  EXPECT_EQ(cell_of("<c t='d'><v>09:59:59.99999999</v></c>"), "time(10:00:00)");
  EXPECT_EQ(cell_of("<c t='d'><v>2024-01-31T10:00:00Z</v></c>"), "time(2024-01-31T10:00:00Z)");
}

TEST(Xlsx, SpellsTimesOutsideOneDayAsElapsed) {
  EXPECT_EQ(cell_of("<c s='2'><v>1</v></c>"), "24:00:00");
  EXPECT_EQ(cell_of("<c s='2'><v>-0.25</v></c>"), "-06:00:00");
  EXPECT_EQ(cell_of("<c s='2'><v>45322.5</v></c>"), "time(2024-01-31 12:00:00)");
  EXPECT_EQ(cell_of("<c t='d'><v>PT36H00M00.000S</v></c>"), "36:00:00");
  EXPECT_EQ(cell_of("<c t='d'><v>-P1DT90.5S</v></c>"), "-24:01:30.5");
  EXPECT_EQ(cell_of("<c t='d'><v>P1M</v></c>"), "time(P1M)");
}

TEST(Xlsx, KnowsBothDateSystems) {
  EXPECT_EQ(cell_of("<c s='1'><v>59</v></c>"), "time(1900-02-28)");
  EXPECT_EQ(cell_of("<c s='1'><v>61</v></c>"), "time(1900-03-01)");
  EXPECT_EQ(cell_of("<c s='1'><v>-18139.75</v></c>"), "time(1850-05-01 06:00:00)");
  EXPECT_EQ(cell_of("<c s='1'><v>-693593</v></c>"), "time(0001-01-01)");
  for (const char* serial : {"60", "-693594", "2958466", "1e300"}) {
    EXPECT_THAT(cell_of(fmt::format("<c s='1'><v>{}</v></c>", serial)), testing::StartsWith("error(")) << serial;
  }
  const Parts mac{{"book/main.xml", "<workbook><workbookPr date1904='1'/><sheet name='a' r:id='a'/></workbook>"}};
  EXPECT_EQ(cell_of("<c s='1'><v>0</v></c>", mac), "time(1904-01-01)");
  EXPECT_EQ(cell_of("<c s='1'><v>-1460</v></c>", mac), "time(1900-01-01)");
  EXPECT_EQ(cell_of("<c s='2'><v>0.25</v></c>", mac), "time(06:00:00)");
}

TEST(Xlsx, TellsDateFormatsFromOthers) {
  for (const char* code : {"General", "0.00E+00", "#,##0 \"days\"", "[Red]0\\m", "_(* #,##0_)", "@", "[$USD] 0", "",
                           "RM #,##0.00", "CHF 0.00", "Rs.0", "0.0 m", "0;-0;0;@ hrs"}) {
    EXPECT_EQ(shown_by_format_code(code), NumberFormatKind::Number) << code;
  }
  for (const char* code : {"DD.MM.YYYY", "[$-409]mmm\\-yy;@", "mmmm", "yyyy-mm-dd hh:mm:ss.000", "[=0]\"-\";yyyy-mm-dd",
                           "[=0]0;d/m", "yyyy-mm-dd 00:00"}) {
    EXPECT_EQ(shown_by_format_code(code), NumberFormatKind::Date) << code;
  }
  for (const char* code : {"h:mm AM/PM", "mm:ss.0", "s.000"}) {
    EXPECT_EQ(shown_by_format_code(code), NumberFormatKind::TimeOfDay) << code;
  }
  EXPECT_EQ(shown_by_builtin_format(75), NumberFormatKind::TimeOfDay);
  EXPECT_EQ(shown_by_format_code("[h]:mm"), NumberFormatKind::Duration);
}

TEST(Xlsx, PlacesSparseCellsUnderAHeaderBelowATitle) {
  const std::string book = zipped(workbook_of(R"(<row r="2"><c r="C2" t="str"><v>Title</v></c></row>
      <row r="4"><c r="B4" t="str"><v>k</v></c><c t="str"><v>v</v></c><c r="XFD4" s="1"/></row>
      <row><c r="B5"><v>1</v></c></row><row r="6"/><row r="9"><c r="AA9"><v>2</v></c></row>
      <row><c t="str"><v>Total</v></c></row>)"));
  EXPECT_EQ(read_all("in.xlsx", book, {.skip_footer = 1}, naming("k")),
            (Lines{"|k|v", "5: |sheet(1)|", "9! \"2\" is past the header's 3 columns"}));
}

TEST(Xlsx, ChoosesTheFirstVisibleSheetOrTheOneNamed) {
  Parts parts = workbook_of("<row><c t='str'><v>hidden</v></c></row>");
  parts["book/b.xml"] = sheet_of("<row><c t='str'><v>visible</v></c></row>");
  parts["book/main.xml"] = R"(<workbook><sheet name="Chart" r:id="c"/><sheet name="Old" state="hidden" r:id="a"/>
                              <sheet name="New" r:id="b"/></workbook>)";
  const std::string book = zipped(parts);
  EXPECT_EQ(read_all("in.xlsx", book), Lines{"visible"});
  EXPECT_EQ(read_all("in.xlsx", book, {.sheet = "old"}), Lines{"hidden"});
  EXPECT_THAT(refusal_of("in.xlsx", book, {.sheet = "Other"}), says("exit 3", R"("Old", "New")"));
  const File file = file_of("in.xlsx", book);
  EXPECT_EQ(open_source(file, {}, {})->sheet(), "New");
}

/// Enough rows for several chunks, with `odd` in the place of two of them. `{0}` is a row's number.
std::string many_rows(
    std::string_view odd,
    std::string_view plain =
        "<row r='{0}'><c><v>{0}</v></c><c t='inlineStr'><is><t>a &amp;\r\n\u00e9</t></is></c></row>") {
  std::string rows;
  for (int row = 1; row <= 20'000; ++row) rows += fmt::format(fmt::runtime(row % 9000 == 0 ? odd : plain), row);
  return rows;
}

TEST(Xlsx, ReadsALargeSheetAsItReadsASmallOne) {
  const std::string in_comment = "<!--" + repeated("<row r='1000000'><c><v>7</v></c></row>", 40'000) + "-->";
  const std::string in_text = repeated("<row r='1000000'><c><v>7</v></c></row>", 40'000);
  const std::vector<std::pair<std::string, std::string>> odd_rows{
      {"<row r='{0}'><c t='str'><v>&#233;&#10;</v></c></row>", "\u00e9\n|"},
      {"<row><c/><c><v>1</v></c></row>", "|sheet(1)"},
      {"<x:row r='{0}'> <x:c t='str'><x:v> </x:v></x:c><x:c><x:v>2</x:v></x:c> </x:row >", " |sheet(2)"},
      {in_comment + "<row r='{0}'><c><v>3</v></c></row>", "sheet(3)|"},
      {"<row r='{0}'><c t='str'><v><![CDATA[" + in_text + "]]></v></c></row>", in_text + '|'}};
  for (const auto& [odd, cells] : odd_rows) {
    const Lines lines = read_all("in.xlsx", zipped(workbook_of(many_rows(odd))), {.columns = {"a", "b"}});
    ASSERT_EQ(lines.size(), 20'001);
    for (std::size_t row = 1; row < lines.size(); ++row) {
      const std::string plain = fmt::format("sheet({})|a &\n\u00e9", row);
      ASSERT_TRUE(lines[row] == fmt::format("{}: {}", row, row % 9000 == 0 ? cells : plain))
          << lines[row].substr(0, 99);
    }
  }
  const std::string_view unnumbered = "<row><c><v>{0}</v></c></row>";
  EXPECT_EQ(read_all("in.xlsx", zipped(workbook_of(many_rows(unnumbered, unnumbered)))).back(), "20000: sheet(20000)");
}

TEST(Xlsx, RefusesDamageDeepInALargeSheet) {
  for (const char* cell : {"<c t='str'><v>a&#0;b</v></c>", "<c t='str'><v>&nbsp;</v></c>", "<c t='str'><v>\x01</v></c>",
                           "<c t='str'><v>\xE9</v></c>", "<c><v>1</c></v>", "<c t='s'><v>0</v></c>"}) {
    EXPECT_THAT(refusal_of_rows(many_rows(std::string("<row r='{0}'>") + cell + "</row>")),
                says("exit 3, line 9000", "damaged"))
        << cell;
  }
  EXPECT_THAT(refusal_of_rows(many_rows("<row r='5'><c><v>1</v></c></row>")),
              says("exit 3, line 8999", "out of order"));
}

TEST(Xlsx, NamesAnotherSheetIfTheFirstIsEmpty) {
  Parts parts = workbook_of("<row><c/></row>");
  parts["book/b.xml"] = sheet_of("<row><c t='str'><v>k</v></c></row>");
  parts["book/main.xml"] = R"(<workbook><sheet name="Cover" r:id="a"/><sheet name="Rows" r:id="b"/></workbook>)";
  EXPECT_THAT(refusal_of("in.xlsx", zipped(parts)),
              says(R"(exit 3, line 0: the first sheet, "Cover", is empty)", "--sheet Rows"));
}

TEST(Xlsx, RefusesDamage) {
  const std::string header = "<row r='1'><c><v>1</v></c></row>";
  EXPECT_THAT(refusal_of_rows(""), says("exit 3", "empty"));
  EXPECT_THAT(refusal_of_rows(header + "<row><c>"), says("exit 3, line 2", "damaged"));
  EXPECT_THAT(refusal_of_rows(header + header), says("exit 3", "out of order"));
  EXPECT_THAT(refusal_of_rows("<row><c r='B1'/><c r='A1'/></row>"), says("exit 3", "out of order"));
  EXPECT_THAT(refusal_of_rows("<row><c t='s'><v>0</v></c></row>"), says("exit 3", "shared string"));
  for (const char* rows : {"<row><c><v>1<row/></v></c></row>", "<row><c><c/></c></row>", "<c><v>1</v></c>"}) {
    EXPECT_THAT(refusal_of_rows(rows), says("exit 3", "nested"));
  }
  EXPECT_THAT(refusal_of("in.xlsx", "k,v\n1,2\n"), says("exit 3", "zip"));
  EXPECT_THAT(refusal_of("in.xlsx", "\xD0\xCF\x11\xE0 and so on"), says("exit 3", "password"));
  EXPECT_THAT(refusal_of("in.xlsx", zipped({{"a.csv", "k\n"}})), says("exit 3", "lacks"));
}

TEST(Xlsx, KeepsToItsLimits) {
  EXPECT_THAT(refusal_of_rows("<row><c r='BXY1'><v>1</v></c></row>"), says("exit 3, line 1", "2000 columns"));
  EXPECT_THAT(refusal_of_rows("<row>" + std::string(kMaxRecordBytes + kMebibyte, ' ')), says("exit 3", "64 MiB"));
  EXPECT_THAT(refusal_of_rows("<row r='" + std::string(9 * kMebibyte, '1')), says("exit 3", "never ends"));
  EXPECT_THAT(refusal_of_rows(repeated("<a>", 200)), says("exit 3", "too deep"));

  Parts parts = workbook_of("<row>" + repeated("<c t='s'><v>0</v></c>", 65) + "</row>");
  parts["book/strings.xml"] = "<sst><si><t>" + std::string(kMebibyte, 'x') + "</t></si></sst>";
  EXPECT_THAT(refusal_of("in.xlsx", zipped(parts)), says("exit 3", "64 MiB"));
  parts["book/strings.xml"] = "<!DOCTYPE sst [<!ENTITY a 'b'>]><sst/>";
  EXPECT_THAT(refusal_of("in.xlsx", zipped(parts)), says("exit 3", "DOCTYPE"));
}

TEST(Xlsx, HoldsSharedStringsToTheSizeThatTheyDeclare) {
  Parts parts = workbook_of("");
  parts["book/strings.xml"] = "<sst><si><t>text</t></si></sst>";
  auto declaring = [book = zipped(parts)](std::uint32_t size) mutable {
    constexpr std::size_t kSizeBeforeName = 22;  // In the archive's directory.
    std::memcpy(&book[book.rfind("book/strings.xml") - kSizeBeforeName], &size, sizeof size);
    return refusal_of("in.xlsx", book);
  };
  EXPECT_THAT(declaring(kMaxSharedStringBytes + 1), says("exit 3", "1 GiB"));
  EXPECT_THAT(declaring(9), testing::AnyOf(says("exit 3", "declares"), says("exit 3", "damaged")));
}

/// Rows of text cells, from row 1. A space stands for an empty cell, and any other character for a cell that holds it.
std::string rows_of(const Lines& rows) {
  std::string xml;
  for (const std::string& row : rows) {
    xml += "<row>";
    for (const char cell : row) xml += cell == ' ' ? "<c/>" : fmt::format("<c t='str'><v>{}</v></c>", cell);
    xml += "</row>";
  }
  return xml;
}

std::string merged_sheet(const Lines& rows, const Lines& ranges, std::size_t padding = 0) {
  std::string list;
  for (const std::string& range : ranges) list += fmt::format("<x:mergeCell ref='{}'/>", range);
  return fmt::format("<worksheet><sheetData>{}</sheetData>{}<x:mergeCells>{}</x:mergeCells><pageSetup/></worksheet>",
                     rows_of(rows), std::string(padding, ' '), list);
}

Lines read_sheet_xml(const std::string& xml) {
  Parts parts = workbook_of("");
  parts["book/a.xml"] = xml;
  return read_all("in.xlsx", zipped(parts), {}, naming("k"));
}

TEST(Xlsx, FillsCellsMergedDownAColumn) {
  EXPECT_EQ(
      read_sheet_xml(merged_sheet({"kvw", "a1x", " 2", "?3", " 4", "b5"}, {"C2:C3", "A2:A4", "C5:C6", "nonsense"})),
      (Lines{"k|v|w", "2: a|1|x", "3: a|2|x", "4: a|3|", "5: |4|", "6: b|5|"}));
}

TEST(Xlsx, MakesNoRecordsOfMergedTitlesHeadersAndTallRows) {
  EXPECT_EQ(read_sheet_xml(merged_sheet({"T", "", "kv", " u", "a1", ""}, {"A1:B2", "A3:A4", "A5:A6", "B5:B6"})),
            (Lines{"k|v", "4: |u", "5: a|1"}));
}

TEST(Xlsx, FindsMergesWhereverTheirListStarts) {
  const Lines rows{"kv", "a1", " 2"};
  const std::size_t to_end_of_piece = std::size_t{128} * 1024 - merged_sheet(rows, {}).find("<x:mergeCells");
  for (std::size_t before = 0; before < 16; ++before) {
    EXPECT_EQ(read_sheet_xml(merged_sheet(rows, {"A2:A3"}, to_end_of_piece - before)).back(), "3: a|2") << before;
  }
  std::string utf16 = "\xFF\xFE";
  for (const char byte : merged_sheet(rows, {"A2:A3"})) utf16 += {byte, '\0'};
  EXPECT_EQ(read_sheet_xml(utf16).back(), "3: a|2");
  EXPECT_EQ(cell_of("<c t='str'><v>&lt;mergeCells></v></c>"), "<mergeCells>");
}

TEST(Xlsx, KeepsTheZerosThatAFormatPadsWith) {
  const Parts styles{{"book/styles.xml", R"(<s><numFmts><numFmt numFmtId="164" formatCode="0000;@"/>
      <numFmt numFmtId="165" formatCode="00.0"/></numFmts><cellXfs><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></s>)"}};
  const auto first = [&](std::string_view xml) { return cell_of(xml, styles); };
  EXPECT_EQ(first("<c><v>42</v></c>"), "0042");
  EXPECT_EQ(first("<c><v>4.2E1</v></c>"), "0042");
  EXPECT_EQ(first("<c><v>12345</v></c>"), "sheet(12345)");
  EXPECT_EQ(first("<c><v>4.5</v></c>"), "sheet(4.5)");
  EXPECT_EQ(first("<c s='1'><v>4</v></c>"), "sheet(4)");
}

TEST(Xlsx, KeepsTheZerosOfCodesWithPunctuation) {
  const auto shown_under = [](std::string_view code, std::string_view number) {
    const std::string styles = fmt::format(
        "<s><numFmts><numFmt numFmtId='164' formatCode='{}'/></numFmts><cellXfs><xf numFmtId='164'/></cellXfs></s>",
        code);
    return cell_of(fmt::format("<c><v>{}</v></c>", number), {{"book/styles.xml", styles}});
  };
  EXPECT_EQ(shown_under("000-0000", "12345"), "0012345");
  EXPECT_EQ(shown_under(R"(00000\-0000)", "5011234"), "005011234");
  EXPECT_EQ(shown_under(R"([Red]"No. 0"0000_ )", "7"), "0007");
  EXPECT_EQ(shown_under(R"([&lt;=99999]00000;00000\-0000)", "501"), "00501");
  EXPECT_EQ(shown_under(R"([&lt;=99999]00000;00000\-0000)", "5011234"), "005011234");
  for (const char* amount : {"0,000", "00%", "00E+00", "0 00/00", "0;000"}) {
    EXPECT_EQ(shown_under(amount, "4"), "sheet(4)") << amount;
  }
}

TEST(Xlsx, StartsAnErrorsMessageWithTheError) {
  EXPECT_THAT(cell_of("<c t='e'><v>#N/A</v></c>"), testing::StartsWith("error(\"#N/A\" is"));
}

TEST(Xlsx, LeavesOutADeclaredTotalsRow) {
  const auto read = [](const std::string& table, const Layout& layout = {}) {
    Parts parts = workbook_of(rows_of({"kv", "a1", "T1"}));
    parts["book/_rels/a.xml.rels"] = "<Relationships>" + link_to("t", "table", "tables/1.xml") + "</Relationships>";
    parts["book/tables/1.xml"] = table;
    return read_all("in.xlsx", zipped(parts), layout);
  };
  EXPECT_EQ(read("<table ref='A1:B3' totalsRowCount='1'/>"), (Lines{"k|v", "2: a|1"}));
  EXPECT_EQ(read("<table ref='A1:B3' totalsRowCount='1'/>", {.skip_footer = 1}), (Lines{"k|v", "2: a|1"}));
  EXPECT_EQ(read("<table ref='B1:B3' totalsRowCount='1'/>").back(), "3: T|");
  EXPECT_EQ(read("<table ref='A1:B3' totalsRowShown='1'/>").back(), "3: T|1");
}

TEST(Xlsx, DescribesOtherVisibleSheetsThatHaveRows) {
  const auto others = [](const std::string& rows, const Layout& layout = {}, std::string_view state = "visible") {
    Parts parts = workbook_of(rows_of({"kv", "a1"}));
    parts["book/main.xml"] =
        fmt::format("<w><sheet name='A' r:id='a'/><sheet name='B' state='{}' r:id='b'/></w>", state);
    parts["book/B.xml"] = sheet_of(rows);
    const File file = file_of("in.xlsx", zipped(parts));
    std::string text;
    for (const auto& sheet : open_source(file, layout, {})->other_sheets()) {
      text += sheet.name + (sheet.has_same_header ? " same" : " other");
    }
    return text;
  };
  EXPECT_EQ(others(rows_of({"T", "Vk", "2b"}) + "<unread"), "B same");
  EXPECT_EQ(others(rows_of({"kw", "b2"})), "B other");
  EXPECT_EQ(others("<damaged"), "B other");
  EXPECT_EQ(others(rows_of({"b2"}), {.columns = {"x", "y"}}), "B same");
  EXPECT_EQ(others(rows_of({"  "})), "");
  EXPECT_EQ(others(rows_of({"kv"})), "");
  EXPECT_EQ(others(rows_of({"kv", "b2"}), {.sheet = "A"}), "B same");
  EXPECT_EQ(others(rows_of({"kv", "b2"}), {}, "hidden"), "");
}

}  // namespace
}  // namespace upsert::test
