// What delimited text and workbooks share: a grid of cells, in which the table lies between titles and a footer.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "formats/common/line_syntax.h"
#include "formats/common/record_source.h"

namespace upsert {

/// Every row of a grid, from the top. A row has as many cells as the file gives it.
class RowReader {
 public:
  virtual ~RowReader() = default;

  /// The next row, valid until the next call, or nullptr at the end. A row that has values past the limit on columns
  /// is cut off just past that limit.
  virtual const Record* next() = 0;

  /// Whether the empty cells that end a row are left out. If not, a short row is a bad one.
  virtual bool omits_empty_cells() const { return false; }

  /// What stands between cells. Empty unless the grid is delimited text.
  virtual std::string delimiter() const { return {}; }
  virtual bool is_dump() const { return false; }

  // These mean the same as in RecordSource.
  virtual double progress() const = 0;
  virtual std::string sheet() const { return {}; }
  virtual bool may_be_cut() const { return false; }
  virtual std::shared_ptr<RemainingLines> hand_over() { return nullptr; }
};

/// One candidate way to read a file as a grid, such as with one delimiter. Each call starts from the top.
using Grid = std::function<std::unique_ptr<RowReader>()>;

struct Header {
  std::size_t grid = 0;         ///< Which of the candidate grids has this header.
  std::uint64_t line = 0;       ///< The table's rows are those that start below this line.
  std::uint64_t underline = 0;  ///< The line of dashes under it, if there is one.
  std::vector<std::string> names;
};

/// Whether `cell` has any text left after trimming. Only Bare cells are trimmed.
inline bool has_value(const Cell& cell) {
  return !(cell.kind == Cell::Kind::Bare ? trim(cell.text) : cell.text).empty();
}

/// Reads the table under `header`.
std::unique_ptr<RecordSource> read_grid(const File& file, const Grid& grid, Header header, const Layout& layout,
                                        bool has_key);

/// Reads `rows` from the middle of a table whose top had this `syntax`.
std::unique_ptr<RecordSource> resume_grid(const File& file, std::unique_ptr<RowReader> rows, const LineSyntax& syntax);

}  // namespace upsert
