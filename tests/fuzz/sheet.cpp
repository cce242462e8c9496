// A workbook's cells, shared strings, merges and number formats. The zip is left out, since its checksums would stop
// the search.
#include "formats/xlsx/sheet.h"

#include <fmt/format.h>

#include <array>

#include "formats/reading/header_search.h"
#include "formats/xlsx/merged_cells.h"
#include "tests/fuzz/fuzzing.h"

namespace upsert::fuzz {

namespace {

/// A list of up to three merged ranges near the sheet's corner. They may overlap, or run backwards.
std::string take_merges(std::string_view& input) {
  const auto take_cell = [&] {
    const auto column = static_cast<char>('A' + take_choice(input, 4));
    return fmt::format("{}{}", column, take_choice(input, 6));
  };
  std::string list;
  for (unsigned count = take_choice(input, 4); count > 0; --count) {
    const std::string first = take_cell();
    list += fmt::format("<mergeCell ref='{}:{}'/>", first, take_cell());
  }
  return fmt::format("<mergeCells>{}</mergeCells>", list);
}

}  // namespace

void test_input(std::string_view input) {
  constexpr std::array kTypes{"n", "s", "str", "inlineStr", "b", "d", "e"};
  const auto context = std::make_shared<SheetContext>();
  context->date_system = take_choice(input, 2) == 0 ? DateSystem::From1900 : DateSystem::From1904;
  const char* type = kTypes.at(take_choice(input, kTypes.size()));
  const unsigned style = take_choice(input, 5);
  const std::string merges = take_merges(input);
  context->styles = {{shown_by_format_code(input), ZeroPadding(input)},
                     {NumberFormatKind::Date},
                     {NumberFormatKind::TimeOfDay},
                     {NumberFormatKind::Duration},
                     {.padding = ZeroPadding("[<=99999]00000;00000\\-0000")}};
  require(context->styles.front().padding.width_for(501) <= input.size());

  if (is_utf8(input)) {
    Bytes text;
    text.append(escape_cell_text(input));
    unescape_cell_text(text, 0);
    require(text.view() == input);
  }

  // The input starts inside a value, so plain text is valid at once, and markup reaches everything else.
  const File strings = file_in_memory("strings", fmt::format("<sst><si><t>{}</t></si></sst>", input));
  const std::string rows =
      fmt::format("<row><c t='{}' s='{}'><v>{}</v></c></row><row><c/><c><v>1</v></c></row>", type, style, input);
  const File sheet =
      file_in_memory("sheet", fmt::format("<worksheet><sheetData>{}</sheetData>{}</worksheet>", rows, merges));
  try {
    context->strings = SharedStrings(strings, read_plain(strings), strings.size());
  } catch (const Failure& failure) {
    require(failure.kind() == ErrorKind::BadFile);
  }
  read_or_refuse([&] {
    const auto ranges =
        std::make_shared<const std::vector<CellRange>>(read_vertical_merges(sheet, read_plain(sheet), 0));
    const std::array<Grid, 1> grids{
        [&] { return fill_merged_cells(sheet, read_sheet(sheet, read_plain(sheet), context), ranges); }};
    return open_grid(sheet, grids, {.columns = {"a", "b"}}, {});
  });
}

}  // namespace upsert::fuzz
