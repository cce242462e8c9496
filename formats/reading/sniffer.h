// What only all of a file's records can show: its decimal mark, each column's order of day and month, and whether its
// last row is a total. The result does not depend on where in the file the deciding value stands.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/reading/column_clues.h"
#include "formats/reading/reading.h"

namespace upsert {

/// Whether one of the record's cells is just a word such as `Total`. It is cheap enough to ask of every record.
bool has_total_word(const Record& record);

/// The problem of the record at a `totals_line`, unless the table has its key.
const Problem& totals_problem();

struct FieldRoute {
  std::size_t field = 0;
  std::size_t column = 0;
};

class Sniffer {
 public:
  /// One for each of the Reading's columns. The caller adds them.
  std::vector<ColumnClues> columns;

  /// Takes the file's records in order.
  void add(const Record& record, std::span<const FieldRoute> routes);

  /// Whether the last record has a word such as `Total`, whatever its numbers are.
  bool ends_like_total() const { return ends_like_total_; }

  /// After the last record: closes those settings of `reading` that are still open.
  void settle(Reading& reading, const ColumnOracle& oracle) const;

 private:
  std::uint64_t records_ = 0;
  bool ends_like_total_ = false;
  std::uint64_t totals_line_ = 0;
};

}  // namespace upsert
