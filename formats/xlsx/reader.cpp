// A workbook is a zip of XML parts, which find each other through relationships and not by fixed names.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/archive/zip.h"
#include "formats/reading/header_search.h"
#include "formats/stream/file_limits.h"
#include "formats/xlsx/merged_cells.h"
#include "formats/xlsx/parse_number.h"
#include "formats/xlsx/sheet.h"
#include "formats/xlsx/workbook_source.h"
#include "formats/xlsx/xlsx.h"
#include "formats/xlsx/xml.h"

namespace upsert {
namespace {

using ElementVisitor = std::function<void(std::string_view name, XmlAttributes attributes)>;

class ElementParser final : public XmlParser {
 public:
  ElementParser(const File& file, std::unique_ptr<ByteSource> xml, ElementVisitor visit)
      : XmlParser(file, std::move(xml)), visit_(std::move(visit)) {}

 private:
  void on_start(std::string_view name, XmlAttributes attributes) override { visit_(name, attributes); }

  ElementVisitor visit_;
};

struct Relationship {
  std::string id;
  std::string type;  ///< Only the last word, in which strict and transitional workbooks agree.
  std::string part;
};

struct SheetEntry {
  std::string name;
  std::string part;
  bool is_visible = true;
};

class Package {
 public:
  explicit Package(const File& file) : file_(file), archive_(file) {}

  const File& file() const { return file_; }
  std::optional<ZipArchive::Member> find(const std::string& part) const { return archive_.find(part); }

  std::unique_ptr<ByteSource> read(const std::string& part) const {
    const std::optional<ZipArchive::Member> member = find(part);
    if (!member)
      refuse(file_, 0, "damaged-file"_code,
             fmt::format("the file is not a whole workbook: it lacks {}", in_quotes(part)));
    return archive_.read(*member);
  }

  void visit(const std::string& part, ElementVisitor visitor) const {
    ElementParser(file_, read(part), std::move(visitor)).parse();
  }

  static std::string relationships_part(const std::filesystem::path& part) {
    return part.parent_path() / "_rels" / (part.filename().string() + ".rels");
  }

  /// The relationships of `part`, or of the package itself if `part` is empty.
  std::vector<Relationship> relationships(const std::filesystem::path& part) const {
    const std::filesystem::path folder = part.parent_path();
    std::vector<Relationship> found;
    visit(relationships_part(part), [&](std::string_view name, XmlAttributes link) {
      if (name != "Relationship") return;
      const std::string_view type = link["Type"];
      found.push_back({.id = std::string(link["Id"]),
                       .type = std::string(type.substr(type.rfind('/') + 1)),
                       .part = (folder / link["Target"]).lexically_normal().relative_path()});
    });
    return found;
  }

 private:
  const File& file_;
  ZipArchive archive_;
};

/// The part that the first relationship of `type` leads to, or else `usual`.
std::string part_of_type(const std::vector<Relationship>& links, std::string_view type, const char* usual) {
  const auto link = std::ranges::find(links, type, &Relationship::type);
  return link == links.end() ? usual : link->part;
}

void read_styles(const Package& package, const std::string& part, SheetContext& context) {
  std::map<std::uint32_t, NumberFormat> custom_formats;
  std::string list;  // The enclosing list, since other lists hold elements of the same names.
  package.visit(part, [&](std::string_view name, XmlAttributes attributes) {
    if (name == "numFmts" || name == "cellStyleXfs" || name == "cellXfs" || name == "dxfs") list = name;
    const std::uint32_t id = parse_number<std::uint32_t>(attributes["numFmtId"]).value_or(0);
    if (name == "numFmt" && list == "numFmts") {
      custom_formats[id] = {shown_by_format_code(attributes["formatCode"]), ZeroPadding(attributes["formatCode"])};
    }
    if (name == "xf" && list == "cellXfs") {
      context.styles.push_back(custom_formats.contains(id) ? custom_formats[id]
                                                           : NumberFormat{shown_by_builtin_format(id)});
    }
  });
}

/// The last row of each table in the worksheet `part` that declares a totals row.
std::vector<CellRange> read_totals_rows(const Package& package, const std::string& part) {
  std::vector<CellRange> totals;
  if (!package.find(Package::relationships_part(part))) return totals;
  for (const Relationship& link : package.relationships(part)) {
    if (link.type != "table" || !package.find(link.part)) continue;
    package.visit(link.part, [&](std::string_view name, XmlAttributes table) {
      if (name != "table" || table["totalsRowCount"] != "1") return;
      if (const std::optional<CellRange> range = parse_cell_range(table["ref"])) {
        totals.push_back({range->last_row, range->last_row, range->first_column, range->last_column});
      }
    });
  }
  return totals;
}

SheetEntry choose_sheet(const File& file, const std::vector<SheetEntry>& sheets,
                        const std::optional<std::string>& wanted) {
  // Excel allows no two names that differ only in case.
  const auto chosen = std::ranges::find_if(sheets, [&](const SheetEntry& sheet) {
    return wanted ? equal_ignoring_ascii_case(sheet.name, *wanted) : sheet.is_visible;
  });
  if (chosen != sheets.end()) return *chosen;
  if (sheets.empty()) refuse(file, 0, "empty-file"_code, "the workbook has no sheet of cells");
  std::string names;
  for (const SheetEntry& sheet : sheets) names += (names.empty() ? "" : ", ") + in_quotes(sheet.name);
  refuse(file, 0, "no-sheet"_code,
         wanted ? "the workbook has no sheet " + in_quotes(*wanted) : "the workbook has no visible sheet",
         offer(any_value("sheet"), "give {} one of {}", names));
}

struct WorkbookSheets {
  SheetEntry chosen;
  std::vector<SheetEntry> all;
};

/// Fills in `context` for the sheet that is `wanted`.
WorkbookSheets read_workbook(const Package& package, const std::optional<std::string>& wanted, SheetContext& context) {
  const std::string workbook = part_of_type(package.relationships({}), "officeDocument", "xl/workbook.xml");
  const std::vector<Relationship> links = package.relationships(workbook);
  std::map<std::string, std::string, std::less<>> worksheet_parts;
  for (const Relationship& link : links) {
    if (link.type == "worksheet") worksheet_parts[link.id] = link.part;
  }

  std::vector<SheetEntry> sheets;
  package.visit(workbook, [&](std::string_view name, XmlAttributes attributes) {
    const auto is_set = [&](std::string_view flag) { return attributes[flag] == "1" || attributes[flag] == "true"; };
    if (name == "workbookPr" && is_set("date1904")) context.date_system = DateSystem::From1904;
    if (name == "calcPr") context.awaits_calculation = is_set("fullCalcOnLoad");
    const auto part = worksheet_parts.find(attributes["id"]);
    if (name != "sheet" || part == worksheet_parts.end()) return;
    const std::string_view state = attributes["state"];
    sheets.push_back({std::string(attributes["name"]), part->second, state.empty() || state == "visible"});
  });
  const SheetEntry sheet = choose_sheet(package.file(), sheets, wanted);
  context.name = sheet.name;

  // Writers may announce these two parts and then leave them out.
  const std::string styles = part_of_type(links, "styles", "xl/styles.xml");
  if (package.find(styles)) read_styles(package, styles, context);
  const std::string strings = part_of_type(links, "sharedStrings", "xl/sharedStrings.xml");
  if (const auto member = package.find(strings)) {
    context.strings = SharedStrings(package.file(), package.read(strings), member->size);
  }
  return {sheet, std::move(sheets)};
}

bool is_blank(RowReader& rows) {
  while (const Record* row = rows.next()) {
    if (std::ranges::any_of(row->cells, has_value)) return false;
  }
  return true;
}

/// Opens the table that `stored` reads from the worksheet `part`, with its merged cells filled.
std::unique_ptr<RecordSource> open_filled_grid(const ReaderInput& input, const Package& package,
                                               const std::string& part, const Grid& stored) {
  // A name that is merged down from the header is not a value of the row below.
  const std::uint64_t header_row =
      input.layout.columns.empty() ? find_header(input.file, {&stored, 1}, input.layout, input.is_header).line : 0;
  const auto merges =
      std::make_shared<const std::vector<CellRange>>(read_vertical_merges(input.file, package.read(part), header_row));
  const std::array<Grid, 1> grids{[&] { return fill_merged_cells(input.file, stored(), merges); }};
  return open_grid(input.file, grids, input.layout, input.is_header);
}

}  // namespace

std::unique_ptr<RecordSource> read_xlsx(const ReaderInput& input) {
  const Package package(input.file);
  const auto context = std::make_shared<SheetContext>();
  const WorkbookSheets sheets = read_workbook(package, input.layout.sheet, *context);
  const auto grid_of = [&](const SheetEntry& sheet) -> Grid {
    return [package, context, part = sheet.part] { return read_sheet(package.file(), package.read(part), context); };
  };

  WorkbookExtras extras{.totals = read_totals_rows(package, sheets.chosen.part),
                        .counts_days_from_1904 = context->date_system == DateSystem::From1904,
                        .has_header = input.layout.columns.empty()};
  for (const SheetEntry& sheet : sheets.all) {
    if (sheet.is_visible && sheet.part != sheets.chosen.part)
      extras.other_sheets.push_back({sheet.name, grid_of(sheet)});
  }
  if (!input.layout.sheet && !extras.other_sheets.empty() && is_blank(*grid_of(sheets.chosen)())) {
    Hint hint;
    for (const SheetGrid& sheet : extras.other_sheets) {
      if (hint.remedies.empty() && !is_blank(*sheet.grid()))
        hint = offer({"sheet", sheet.name}, "name the one that has the rows, as with {}");
    }
    refuse(input.file, 0, "no-sheet"_code, fmt::format("the first sheet, {}, is empty", in_quotes(sheets.chosen.name)),
           hint);
  }
  return with_workbook_extras(open_filled_grid(input, package, sheets.chosen.part, grid_of(sheets.chosen)),
                              std::move(extras));
}

}  // namespace upsert
