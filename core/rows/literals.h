// Literals. A literal is a cell's text exactly as the file wrote it, kept because the table may store that very text.
//
// Loading a table's own dump must change nothing, yet conversion trims a cell such as `a ` and rejects `n/a` as an
// integer. Only the match step can tell whether such a cell equals the stored value. The record therefore carries the
// literal, along with any problem to report if the literal turns out not to be stored.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/rows/bad_rows.h"
#include "core/rows/row.h"

namespace upsert {

struct Literal {
  /// A value for `column` which means that the problem concerns the whole record. The problem is reported unless the
  /// record repeats a stored row.
  static constexpr std::size_t kWholeRecord = SIZE_MAX;

  std::size_t column = 0;  ///< An index into the plan's columns.
  std::string_view text;
  std::string_view problem;  ///< From `encode_problem`, or empty if the cell is good as it is.

  /// Appends this literal in the encoding of Row::literals, which holds literals one after another.
  void append_to(Bytes& out) const {
    append_cells(
        out, std::array{Value::integer(static_cast<std::int64_t>(column)), Value::text(text), Value::text(problem)});
  }
};

/// Replaces `literals` with the literals of `record`. They point into the record's bytes.
inline void decode_literals(const Row& record, std::vector<Literal>& literals) {
  literals.clear();
  for (const char* in = record.literals.data(); in != record.literals.data() + record.literals.size();) {
    literals.push_back({static_cast<std::size_t>(take_cell(in).number), take_cell(in).bytes, take_cell(in).bytes});
  }
}

}  // namespace upsert
