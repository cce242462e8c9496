#include "formats/xlsx/new_workbook.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <string>

#include "core/base/cancellation.h"
#include "formats/archive/compression.h"
#include "formats/archive/zip_writer.h"
#include "formats/xlsx/cell_text.h"

namespace upsert {
namespace {

constexpr std::size_t kSheetBufferBytes = std::size_t{256} * 1024;

constexpr std::string_view kContentTypesXml = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml"
 ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/>
<Override PartName="/xl/styles.xml"
 ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml"
 ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"/>
</Types>)";

constexpr std::string_view kPackageRelationsXml = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="rId1" Target="xl/workbook.xml"
 Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>
</Relationships>)";

constexpr std::string_view kWorkbookXml = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"
 xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
<bookViews><workbookView/></bookViews>
<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets>
</workbook>)";

constexpr std::string_view kWorkbookRelationsXml = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="rId1" Target="worksheets/sheet1.xml"
 Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/>
<Relationship Id="rId2" Target="styles.xml"
 Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/styles"/>
</Relationships>)";

// Excel expects the two fills. The number format 49 is its Text.
constexpr std::string_view kStylesXml = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
<numFmts count="3">
<numFmt numFmtId="164" formatCode="yyyy-mm-dd"/>
<numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/>
<numFmt numFmtId="166" formatCode="yyyy-mm-dd hh:mm:ss.000"/>
</numFmts>
<fonts count="2">
<font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font>
</fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="6">
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>
<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="166" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>)";

constexpr std::string_view kSheetStartXml = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><dimension ref="A1:{}{}"/>
<sheetViews><sheetView tabSelected="1" workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/><selection pane="bottomLeft"/>
</sheetView></sheetViews><cols>)";

/// `A` for 0, and `AA` for 26.
std::string letters_of_column(std::size_t column) {
  return (column < 26 ? "" : letters_of_column(column / 26 - 1)) + static_cast<char>('A' + column % 26);
}

template <typename Format, typename... Arguments>
void append_short(Bytes& out, const Format& format, const Arguments&... arguments) {
  constexpr std::size_t kLongestTag = 128;
  out.advance_to(fmt::format_to(out.room(kLongestTag), format, arguments...));
}

void append_xml_text(Bytes& out, std::string_view text) {
  for (const char byte : text) {
    switch (byte) {
      case '&': out.append("&amp;"); break;
      case '<': out.append("&lt;"); break;
      case '>': out.append("&gt;"); break;
      default: out.push_back(byte);
    }
  }
}

}  // namespace

NewWorkbook::NewWorkbook(std::span<const SheetColumn> columns, std::uint64_t rows) : compressor_(write_gzip(sheet_)) {
  while (letters_.size() < columns.size()) letters_.push_back(letters_of_column(letters_.size()));
  xml_.append(fmt::format(kSheetStartXml, letters_.back(), rows));
  for (int number = 1; const SheetColumn& column : columns) {
    xml_.append(fmt::format(R"(<col min="{0}" max="{0}" width="{1}" style="{2}" customWidth="1"/>)", number++,
                            column.width + 1, static_cast<int>(column.style)));
  }
  xml_.append(R"(</cols><sheetData><row r="1">)");
}

void NewWorkbook::start_next_row() {
  append_short(xml_, FMT_COMPILE(R"(</row><row r="{}">)"), ++row_);
  if (xml_.size() >= kSheetBufferBytes) compress();
}

void NewWorkbook::compress() {
  throw_if_cancelled();
  compressor_->write(xml_.view());
  sheet_size_ += xml_.size();
  xml_.clear();
}

void NewWorkbook::start_cell(std::size_t column, Style style, std::string_view type) {
  append_short(xml_, FMT_COMPILE(R"(<c r="{}{}")"), letters_[column], row_);
  if (style != Style::General) append_short(xml_, FMT_COMPILE(R"( s="{}")"), static_cast<int>(style));
  if (!type.empty()) append_short(xml_, FMT_COMPILE(R"( t="{}")"), type);
  xml_.push_back('>');
}

void NewWorkbook::add_boolean(std::size_t column, bool truth) {
  start_cell(column, Style::General, "b");
  xml_.append(truth ? "<v>1</v></c>" : "<v>0</v></c>");
}

void NewWorkbook::add_number(std::size_t column, double number, Style style) {
  start_cell(column, style, "");
  append_short(xml_, FMT_COMPILE("<v>{}</v></c>"), number);
}

void NewWorkbook::add_text(std::size_t column, std::string_view text, Style style) {
  if (text.empty()) {  // Only a formula keeps the empty text apart from an empty cell.
    start_cell(column, style, "str");
    xml_.append(R"(<f>""</f><v></v></c>)");
    return;
  }
  start_cell(column, style, "inlineStr");
  const auto is_space = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  const bool has_loose_spaces = is_space(text.front()) || is_space(text.back()) ||
                                text.find_first_of("\t\n") != std::string_view::npos ||
                                text.find("  ") != std::string_view::npos;
  xml_.append(has_loose_spaces ? R"(<is><t xml:space="preserve">)" : "<is><t>");
  append_xml_text(xml_, escape_cell_text(text));
  xml_.append("</t></is></c>");
}

File NewWorkbook::finish() {
  xml_.append("</row></sheetData></worksheet>");
  compress();
  compressor_->finish();
  const std::array<NewZipMember, 6> members{{{"[Content_Types].xml", kContentTypesXml},
                                             {"_rels/.rels", kPackageRelationsXml},
                                             {"xl/workbook.xml", kWorkbookXml},
                                             {"xl/_rels/workbook.xml.rels", kWorkbookRelationsXml},
                                             {"xl/styles.xml", kStylesXml},
                                             {"xl/worksheets/sheet1.xml", GzippedContent{&sheet_, sheet_size_}}}};
  return make_zip(members);
}

}  // namespace upsert
