// The rows of one worksheet.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/common/grid.h"
#include "formats/xlsx/cell_text.h"
#include "formats/xlsx/dates.h"

namespace upsert {

/// What the rest of the workbook says about a sheet's cells.
struct SheetContext {
  std::string name;
  DateSystem date_system = DateSystem::From1900;
  bool awaits_calculation = false;  ///< Libraries that cannot calculate ask for it, and save 0 as each result.
  std::vector<Shown> styles;        ///< By a cell's style number.
  SharedStrings strings;
};

/// Streams the worksheet part `xml`. A row starts at column A and ends at its last value.
std::unique_ptr<RowReader> read_sheet(const File& file, std::unique_ptr<ByteSource> xml,
                                      std::shared_ptr<const SheetContext> context);

}  // namespace upsert
