// Cells that are merged down a column. A sheet stores their value only in the top cell.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "formats/common/grid.h"
#include "formats/stream/byte_source.h"
#include "formats/xlsx/cell_range.h"

namespace upsert {

/// The merged ranges of the worksheet part `xml` that span several rows and start below `header_row`, from the top.
/// A sheet lists them after its rows, so this unpacks the whole part, but it does not parse the rows.
std::vector<CellRange> read_vertical_merges(const File& file, std::unique_ptr<ByteSource> xml,
                                            std::uint64_t header_row);

/// `rows`, with the value of each of `merges` repeated down the range's first column. A row that has no values of its
/// own stays empty, since it is only the lower part of a tall record.
std::unique_ptr<RowReader> fill_merged_cells(const File& file, std::unique_ptr<RowReader> rows,
                                             std::shared_ptr<const std::vector<CellRange>> merges);

}  // namespace upsert
