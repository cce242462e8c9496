// Writes a typed record file: the copy that a run keeps of rows which can be read only once, such as a query's result
// or an Arrow stream. `open_source` knows the file by its first bytes, whatever its name, so it serves as any other
// part.
//
//   File file = File::temporary().duplicate("the query");
//   TypedWriter writer(file, fields);
//   writer.write(cells);  // for each record
//   writer.finish();
#pragma once

#include <span>

#include "core/base/bytes.h"
#include "core/base/file.h"
#include "core/rows/cells.h"
#include "core/values/cell.h"
#include "formats/common/record_source.h"

namespace upsert {

/// The cells of whole records, encoded and not yet written.
class RecordBuffer {
 public:
  /// A buffer that has reached this size takes no further record.
  static constexpr std::size_t kFullBytes = std::size_t{512} * 1024;

  void add(const Cell& cell) {
    char* next = bytes_.room(1 + encoding::kLongestVarint + cell.text.size());
    *next++ = static_cast<char>(cell.kind);
    bytes_.advance_to(encoding::put_bytes(next, cell.text));
  }

  void end_record() { ++count_; }

  bool is_full() const { return bytes_.size() >= kFullBytes; }

 private:
  friend class TypedWriter;

  Bytes bytes_;
  std::uint64_t count_ = 0;
};

/// Any call that writes throws if the run is cancelled. Text that is not UTF-8 is read back as an Error cell.
class TypedWriter {
 public:
  /// Writes at the position of `file`, which may be a pipe and must outlive the writer. A field need not have a type.
  TypedWriter(const File& file, std::span<const Field> fields);

  /// Adds a record, which must have one cell for each field.
  void write(std::span<const Cell> cells) {
    for (const Cell& cell : cells) add(cell);
    end_record();
  }

  /// Like `write`, but one cell at a time, for cells whose text shares a buffer.
  void add(const Cell& cell) { records_.add(cell); }
  void end_record() {
    records_.end_record();
    if (records_.is_full()) flush(records_);
  }

  /// Writes `records` and empties it. A caller that fills buffers of its own uses this in place of `write`.
  void flush(RecordBuffer& records);
  /// The bytes of the cells that have been flushed.
  std::size_t size() const { return flushed_; }

  /// A file that was not finished is refused when it is read.
  void finish();

 private:
  const File& file_;
  RecordBuffer records_;
  std::size_t flushed_ = 0;
};

}  // namespace upsert
