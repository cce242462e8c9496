#include "core/rows/bad_rows.h"

#include <array>

namespace upsert {

constexpr std::size_t kBadRowMemory = 2U << 20U;

BadRowWriter::BadRowWriter(Spool& spool) : sorter_(spool, kBadRowMemory) {}

void BadRowWriter::add(std::uint64_t record, const Problem& problem) {
  key_.clear();
  key_.append_big_endian(record);
  key_.append_big_endian(added_++);
  const std::array values{Value::text(problem.message), Value::text(problem.hint), Value::text(problem.column)};
  sorter_.add({.record = record, .line = problem.line, .key = key_.view(), .cells = encode_cells(cells_, values)});
}

std::optional<BadRow> BadRowReader::next() {
  const Row* row = rows_.next();
  if (row == nullptr) return std::nullopt;
  BadRow bad{.record = row->record, .problem = {.line = row->line}};
  const char* cells = row->cells.data();
  bad.problem.message = take_cell(cells).bytes;
  bad.problem.hint = take_cell(cells).bytes;
  bad.problem.column = take_cell(cells).bytes;
  return bad;
}

}  // namespace upsert
