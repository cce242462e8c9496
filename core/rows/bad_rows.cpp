#include "core/rows/bad_rows.h"

#include "core/rows/codec.h"

namespace upsert {

constexpr std::size_t kBadRowMemory = 2U << 20U;

std::string encode_problem(const Problem& problem) { return codec::encode(problem); }
Problem decode_problem(std::string_view bytes) { return codec::decode<Problem>(bytes); }

BadRowWriter::BadRowWriter(Spool& spool) : sorter_(spool, kBadRowMemory) {}

void BadRowWriter::add(std::optional<std::uint64_t> record, const Problem& problem) {
  key_.clear();
  key_.append_big_endian(record.value_or(0));
  key_.append_big_endian(added_++);
  sorter_.add({.kind = record ? RowKind::Record : RowKind::Stored,
               .record = record.value_or(0),
               .key = key_.view(),
               .cells = encode_problem(problem)});
}

std::optional<BadRow> BadRowReader::next() {
  const Row* row = rows_.next();
  if (row == nullptr) return std::nullopt;
  return BadRow{row->kind == RowKind::Record ? std::optional(row->record) : std::nullopt, decode_problem(row->cells)};
}

}  // namespace upsert
