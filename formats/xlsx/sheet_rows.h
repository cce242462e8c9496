// Turning a worksheet's XML events into rows of cells.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "formats/xlsx/sheet.h"
#include "formats/xlsx/xml.h"

namespace upsert {

/// Some consecutive rows of a sheet.
struct SheetRows {
  /// A cell that has a value. It holds offsets into `text`, because that buffer may still be reallocated.
  struct Filled {
    std::size_t column;
    Cell::Kind kind;
    std::size_t start;
    std::size_t size;
  };

  struct RowEnd {
    std::uint64_t line;
    std::size_t cells;  ///< How many `cells` belong to this row and to those before it.
  };

  Bytes text;
  std::vector<Filled> cells;
  std::vector<RowEnd> ends;

  void clear() {
    text.clear();
    cells.clear();
    ends.clear();
  }
};

struct SheetPosition {
  bool is_in_data = false;  ///< Inside the element that holds the rows.
  std::uint64_t line = 0;   ///< The last row that has started.
};

/// A handler that appends to `rows`, keeps `position` up to date, and pauses after each row. It refuses the file once
/// the text of `rows` exceeds `most_text` bytes. The arguments must outlive it.
std::unique_ptr<XmlHandler> make_row_handler(const File& file, const SheetContext& context, SheetPosition& position,
                                             SheetRows& rows, std::size_t most_text);

}  // namespace upsert
