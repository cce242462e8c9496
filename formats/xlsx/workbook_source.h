// What a workbook adds to the records of a plain grid: declared totals rows, and other sheets.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/common/grid.h"
#include "formats/xlsx/cell_range.h"

namespace upsert {

struct SheetGrid {
  std::string name;
  Grid grid;  ///< Must stay valid as long as the source.
};

struct WorkbookExtras {
  std::vector<CellRange> totals;  ///< The totals row of each table in the sheet that declares one.
  std::vector<SheetGrid> other_sheets;
  bool counts_days_from_1904 = false;
  bool has_header = true;  ///< If not, another sheet counts as having the same header when it is equally wide.
};

/// The records of `grid` without the totals. The grid has already dropped its footer, so a totals row counts as one of
/// the footer's rows. The other sheets are read only by `other_sheets()`, and only their first rows.
std::unique_ptr<RecordSource> with_workbook_extras(std::unique_ptr<RecordSource> grid, WorkbookExtras extras);

}  // namespace upsert
