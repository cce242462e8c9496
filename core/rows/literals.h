// Cells that may be stored values exactly as they are written.
//
// A table's own dump must change nothing, yet a cell such as `a ` is trimmed, and `n/a` is no integer. Whether such a
// cell is the stored value is only known at the match. So its record also carries the cell as it was written, its
// literal, and any problem that stands unless the literal turns out to be stored.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/base/problem.h"
#include "core/rows/row.h"

namespace upsert {

struct Literal {
  /// In place of a column: the problem is the whole record's, and stands unless the record repeats a stored row.
  static constexpr std::size_t kWholeRecord = SIZE_MAX;

  std::size_t column = 0;  ///< Of the plan.
  std::string_view text;
  std::string_view problem;  ///< Empty if the cell is good as it is.
  std::string_view hint;

  /// A record's `literals` hold these one after another.
  void append_to(Bytes& out) const {
    append_cells(out, std::array{Value::integer(static_cast<std::int64_t>(column)), Value::text(text),
                                 Value::text(problem), Value::text(hint)});
  }
};

/// Replaces `literals` with those of `record`, to which they refer.
inline void decode_literals(const Row& record, std::vector<Literal>& literals) {
  literals.clear();
  for (const char* in = record.literals.data(); in != record.literals.data() + record.literals.size();) {
    literals.push_back({static_cast<std::size_t>(take_cell(in).number), take_cell(in).bytes, take_cell(in).bytes,
                        take_cell(in).bytes});
  }
}

}  // namespace upsert
