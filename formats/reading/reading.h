// How a file is read: what the user has given, and what has been guessed. This folder makes the guesses.
//
// The layout is found as the file is opened. All else stays open until a cell raises a Question, so a file that raises
// none is read only once.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/values/conversion.h"
#include "formats/common/record_source.h"

namespace upsert {

/// What only a slow search of a column's stored values can tell.
enum class ColumnQuestion : std::uint8_t {
  HoldsOnlyDates,
  TakesBytes,
  HoldsLocalSpellings,  ///< Whether it holds text such as `12,5` or `25/03/2024`, which no load would have written.
};
using ColumnOracle = std::function<bool(const Column& column, ColumnQuestion question)>;

/// The oracle for a table that has no rows, or is not at hand.
inline bool knows_nothing(const Column& /*column*/, ColumnQuestion /*question*/) { return false; }

struct ColumnReading {
  Column column;
  Spelling spelling;

  /// Settles `question` for all the cells to come. Earlier cells did not raise it, so they stay as they are. A question
  /// that `needs_whole_file` is for a Sniffer, and is closed here with no answer.
  void answer(const Question& question, const ColumnOracle& oracle);
};

struct Reading {
  Setting<std::string> delimiter;
  Setting<std::uint64_t> header_line;
  Setting<std::optional<std::string>> record_list;  ///< As `Layout::records`.
  Setting<std::uint64_t> totals_line;               ///< Where a last row starts that only sums up the others, or 0.
  std::vector<ColumnReading> columns;

  /// Turns to the file that `source` has opened by `layout`, and forgets what held only for the file before.
  void begin_file(const RecordSource& source, const Layout& layout);
  /// Adds a column to the file in hand.
  void add_column(ColumnReading column, const RecordSource& source);
  /// Says that a column's cells are another database's values, which leaves nothing open about them.
  void take_from_database(std::size_t column, SourceColumn source);
};

/// Converts a column's cells in order, and answers their questions as they come.
class CellReader {
 public:
  explicit CellReader(ColumnReading reading, ColumnOracle oracle = knows_nothing);

  /// These two are as for a Converter.
  bool convert(const Cell& cell, Value& value);
  const Problem& problem() const { return converter_->problem(); }

 private:
  ColumnReading reading_;
  ColumnOracle oracle_;
  std::optional<Converter> converter_;
};

}  // namespace upsert
