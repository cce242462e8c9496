// The XML of a workbook with one sheet, whose first row stays in view. Its cells are added in reading order.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/file.h"
#include "formats/stream/byte_sink.h"

namespace upsert {

class NewWorkbook {
 public:
  /// In the order of the workbook's list of styles.
  enum class Style : std::uint8_t { General, Heading, Text, Date, Seconds, Milliseconds };

  struct SheetColumn {
    std::size_t width;  ///< In characters.
    Style style;        ///< For the cells that someone adds later.
  };

  /// Starts the first row. There must be at least one column, and `rows` counts them all.
  NewWorkbook(std::span<const SheetColumn> columns, std::uint64_t rows);

  void start_next_row();

  void add_boolean(std::size_t column, bool truth);
  void add_number(std::size_t column, double number, Style style);
  /// `text` must be UTF-8.
  void add_text(std::size_t column, std::string_view text, Style style);

  /// Returns a temporary file that holds the whole workbook.
  File finish();

 private:
  void start_cell(std::size_t column, Style style, std::string_view type);
  void compress();

  File sheet_ = File::temporary();
  std::unique_ptr<ByteSink> compressor_;
  std::uint64_t sheet_size_ = 0;
  std::vector<std::string> letters_;  ///< For each column.
  Bytes xml_;                         ///< What is not yet in `sheet_`.
  std::uint64_t row_ = 1;
};

}  // namespace upsert
