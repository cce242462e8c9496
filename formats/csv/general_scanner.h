// Splitting delimited text in the rare layouts. They are kept out of CsvScanner so that they cost its loop nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "formats/common/grid.h"
#include "formats/csv/escapes.h"
#include "formats/stream/text_window.h"

namespace upsert {

struct GeneralSyntax {
  std::string delimiter;       ///< UTF-8, not empty, and without a line end, the quote or the escape.
  bool joins_spaces = false;   ///< The delimiter is a space. A run counts as one, and as none at either end of a line.
  std::optional<char> quote;   ///< As in CsvSyntax.
  std::optional<char> escape;  ///< With a quote, as in CsvSyntax. Without one, it starts the escapes of escapes.h.
  bool is_dump = false;        ///< `\N` is Null, all other cells are Quoted, and a line `\.` ends the data.
  EscapeDialect dialect = EscapeDialect::Either;
};

/// Reads a byte at a time, by CsvScanner's rules for quotes and cut files. Outside a dump, a cell with decoded escapes
/// is Quoted, so that it is not trimmed or taken for a null marker; but the escape and `N` alone are a Bare `\N`.
class GeneralScanner final : public RowReader {
 public:
  /// If the text `is_compressed`, its checksum proves that the last cell is not truncated.
  GeneralScanner(TextWindow window, GeneralSyntax syntax, bool is_compressed);

  const Record* next() override;
  double progress() const override { return window_.progress(); }
  std::string delimiter() const override { return syntax_.delimiter; }
  bool is_dump() const override { return syntax_.is_dump; }
  bool may_be_cut() const override { return lacks_line_end_; }

 private:
  bool scan_row();
  void scan_cells();
  Cell scan_cell();
  Cell scan_quoted();
  Cell scan_escaped();
  std::string_view scan_to_cell_end();
  bool take_delimiter();
  void skip_joined_spaces();
  void end_dump();
  char* start_decoding();

  /// The window's text that is not yet scanned.
  std::string_view rest() const { return window_.text().substr(place_); }
  bool at_line_end() const;
  bool at_cell_end() const { return at_line_end() || rest().starts_with(syntax_.delimiter); }

  TextWindow window_;
  GeneralSyntax syntax_;
  bool is_compressed_;
  std::size_t row_start_ = 0;
  std::size_t place_ = 0;
  std::uint64_t line_ = 1;
  bool last_cell_is_closed_ = false;  ///< Whether a quote closes the cell that was scanned last.
  bool lacks_line_end_ = false;
  bool has_ended_ = false;
  std::vector<Cell> cells_;
  Bytes decoded_;
  Record row_;
};

}  // namespace upsert
