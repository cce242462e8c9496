#include "core/rows/bad_rows.h"

#include <array>

namespace upsert {

constexpr std::size_t kBadRowMemory = 2U << 20U;

BadRowWriter::BadRowWriter(Spool& spool) : sorter_(spool, kBadRowMemory) {}

void BadRowWriter::add(std::optional<std::uint64_t> record, const Problem& problem) {
  key_.clear();
  key_.append_big_endian(record.value_or(0));
  key_.append_big_endian(added_++);
  const std::array values{Value::text(problem.message), Value::text(problem.hint), Value::text(problem.column)};
  sorter_.add({.kind = record ? RowKind::Record : RowKind::Stored,
               .record = record.value_or(0),
               .line = problem.line,
               .key = key_.view(),
               .cells = encode_cells(cells_, values)});
}

std::optional<BadRow> BadRowReader::next() {
  const Row* row = rows_.next();
  if (row == nullptr) return std::nullopt;
  BadRow bad{.problem = {.line = row->line}};
  if (row->kind == RowKind::Record) bad.record = row->record;
  const char* cells = row->cells.data();
  bad.problem.message = take_cell(cells).bytes;
  bad.problem.hint = take_cell(cells).bytes;
  bad.problem.column = take_cell(cells).bytes;
  return bad;
}

}  // namespace upsert
