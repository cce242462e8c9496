// Reading a file as records, whatever its format.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/file.h"
#include "core/base/problem.h"
#include "core/values/cell.h"
#include "core/values/column_type.h"
#include "formats/common/nesting.h"

namespace upsert {

/// How a file is laid out. What is unset comes from the file's name or its first rows.
struct Layout {
  std::optional<std::string> format;
  std::optional<std::string> encoding;
  std::optional<std::string> delimiter;
  std::string quote = "\"";  ///< Empty: cells are never quoted.
  std::string escape;
  std::optional<std::string> sheet;
  std::optional<std::uint64_t> skip_rows;
  std::optional<std::uint64_t> skip_footer;
  std::vector<std::string> columns;    ///< The names of the columns of a file that has no header.
  bool is_whole = false;               ///< The file is not cut, even if its last line has no line end.
  bool short_rows = false;             ///< A row of delimited text may leave out its empty last cells.
  std::optional<std::string> records;  ///< The path to the records in JSON, as for a RecordPath.
  bool guesses_header = false;         ///< Find the header by the shape of the top rows.
  Nesting nesting;
};

/// What a reader has found in a file, or taken from its Layout. What does not apply to the format is empty or 0.
struct FoundLayout {
  std::string delimiter;
  std::uint64_t header_line = 0;
  std::optional<std::string> records;  ///< As in Layout.
  bool is_dump = false;                ///< The file is a text dump, in which all text counts as quoted.
};

struct Field {
  std::string name;                ///< Empty for a column that the header leaves unnamed.
  std::optional<ColumnType> type;  ///< Set by a format that has a schema.
  bool is_object = false;          ///< Its first value is a JSON object.
};

struct Record {
  std::uint64_t line = 0;  ///< The physical line on which the record starts, its row in a sheet, or else its ordinal.
  std::span<const Cell> cells;      ///< One for each of the source's `fields()`.
  const Problem* defect = nullptr;  ///< Why the record is a bad row, if it is. Its cells are then not to be trusted.
  /// The index of a cell that may be truncated: the last cell of an uncompressed text file, if no quote or line end
  /// closes it.
  std::optional<std::size_t> cut_cell;
  /// It only stands for a JSON list that has no records, and has no cells but those of the objects around that list.
  bool is_empty_list = false;
};

struct RemainingLines;

/// A stream of records in bounded memory. Rows with no values, titles, the header and the footer are passed over.
/// A file that cannot be read on (cut, badly encoded, past a limit) is a thrown Failure with its name and line.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  /// The next record, valid until the next call, or nullptr at the end.
  virtual const Record* next() = 0;

  /// The fields met so far. They are complete from the start unless `fields_may_grow()`, and never change places.
  virtual const std::vector<Field>& fields() const = 0;
  virtual bool fields_may_grow() const { return false; }

  /// The share of the file that has been read, from 0 to 1.
  virtual double progress() const = 0;

  /// The name of the sheet being read, whose column A is the first field. Empty unless this is a workbook.
  virtual std::string sheet() const { return {}; }
  /// Whether this is a workbook whose day numbers count from 1904, and not from 1900.
  virtual bool counts_days_from_1904() const { return false; }

  virtual FoundLayout found_layout() const { return {}; }

  /// Gives up the records after the current one, for `open_slice` to read. The source must then not be read on. If the
  /// format or the layout does not allow that, returns null and changes nothing.
  virtual std::shared_ptr<RemainingLines> hand_over() { return nullptr; }
  /// Whether the current record's line or frame has more records, so that it is too early to hand over.
  virtual bool is_within_line() const { return false; }
  /// Whether each slice would be read through a further process, which takes time to start, and memory.
  virtual bool needs_helper() const { return false; }

  struct OtherSheet {
    std::string name;
    bool has_same_header = false;
  };
  /// The workbook's other visible sheets that have rows. It reads the top of each.
  virtual std::vector<OtherSheet> other_sheets() const { return {}; }

  /// After the last record: whether the file lacks a final line end, and so may be truncated.
  virtual bool may_be_cut() const { return false; }

  /// After the last record: whether rows with no values may have been passed over.
  virtual bool may_have_blank_rows() const { return false; }

  /// Whether the file is delimited text, whose cells have no types.
  virtual bool is_delimited() const { return false; }
};

/// Tells how well a row's cells would do as the header: 0 unless they name the key columns, and otherwise more for each
/// of the table's columns that they name. If the test is empty, the first row with values is the header.
using HeaderTest = std::function<std::size_t(std::span<const std::string> names)>;

}  // namespace upsert
