// The one type of row that passes between the steps of a load, and its encoding in the spool.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/rows/cells.h"

namespace upsert {

enum class RowKind : std::uint8_t {
  Stored,       ///< A row that was read from the table.
  Outside,      ///< A stored row outside the scope. It is never deleted, but a record's key may concern it.
  Closed,       ///< A stored version that is closed. In a partition, these come before the other stored rows.
  Record,       ///< A record of a file.
  Marker,       ///< A record that deletes its key's row. It holds only the key, the scope and the version.
  Placeholder,  ///< Holds the key of a rejected record, so that a sync does not delete that record's stored row.
  // The other kinds are changes. The match decides on them, or a changes file brings them.
  Insert,
  Update,
  Version,     ///< It is reported as an update, and written as a Closing and an Insert: see core/plan/history.h.
  Closing,     ///< The update that closes a row for its next version.
  SoftDelete,  ///< It is written as an update that sets a mark, and reported as a delete.
  Delete,
  /// Holds only the group of a record that the load passes over. It brings that group into the scope.
  PassedOver,
};

/// A row does not own its bytes. A member that does not apply to its kind is empty or 0.
struct Row {
  RowKind kind = RowKind::Stored;
  std::uint32_t hash = 0;    ///< The hash of the key, which chooses the partition.
  std::uint64_t record = 0;  ///< The number of the record that the row comes from, counted from 1 over all files.
  std::uint64_t line = 0;    ///< Where that record starts in its file.
  std::uint64_t copies = 0;  ///< In a change to a table with no key: how many equal rows the change leaves alone.
  /// The bytes by which rows are paired and sorted: the encoded key (see core/plan/key.h) until the match, and the
  /// order of writing after it.
  std::string_view key;
  std::string_view address;   ///< Where the table keeps the row, in the dialect's own form.
  std::string_view cells;     ///< The row's values. In a change, the values that the row is to have.
  std::string_view before;    ///< In an update or a delete, the values that the row has until then.
  std::string_view literals;  ///< In a record, some cells as the file wrote them: see core/rows/literals.h.

  bool is_delete() const { return kind == RowKind::Delete || kind == RowKind::SoftDelete; }
};

class RowStream {
 public:
  virtual ~RowStream() = default;
  /// The next row, valid until the next call, or nullptr at the end.
  virtual const Row* next() = 0;
};

class SpanStream final : public RowStream {
 public:
  explicit SpanStream(std::span<const Row> rows) : rows_(rows) {}
  const Row* next() override { return taken_ < rows_.size() ? &rows_[taken_++] : nullptr; }

 private:
  std::span<const Row> rows_;
  std::size_t taken_ = 0;
};

// One number holds a row's kind in its lowest bits, then a bit that says whether literals follow, then the copies.
inline constexpr std::uint64_t kHasLiteralsBit = 16;
inline constexpr unsigned kCopiesShift = 5;

inline std::size_t encoded_size_at_most(const Row& row) {
  return sizeof row.hash + 8 * encoding::kLongestVarint + row.key.size() + row.address.size() + row.cells.size() +
         row.before.size() + row.literals.size();
}

/// Encodes `row` at `out` and returns the end. The key comes first, so that sorting need not decode the rest. If the
/// cells begin with the key, those bytes are stored only once.
inline char* put_row(char* out, const Row& row) {
  const bool cells_hold_key =
      row.key.size() <= row.cells.size() && (row.key.data() == row.cells.data() || row.cells.starts_with(row.key));
  const std::string_view key_apart = cells_hold_key ? std::string_view() : row.key;
  out = encoding::put_varint(out, row.key.size() << 1U | (cells_hold_key ? 1U : 0U));
  out = encoding::put_varint(out, row.cells.size());
  out = put_text(out, key_apart);
  out = std::copy_n(row.cells.data(), row.cells.size(), out);
  out = encoding::put_fixed(out, row.hash);
  out = encoding::put_varint(out, row.record);
  out = encoding::put_varint(out, row.line);
  out = encoding::put_varint(out, row.copies << kCopiesShift | (row.literals.empty() ? 0 : kHasLiteralsBit) |
                                      static_cast<std::uint64_t>(row.kind));
  out = encoding::put_bytes(out, row.address);
  out = encoding::put_bytes(out, row.before);
  return row.literals.empty() ? out : encoding::put_bytes(out, row.literals);
}

inline void append_row(Bytes& out, const Row& row) {
  out.advance_to(put_row(out.room(encoded_size_at_most(row)), row));
}

inline const char* read_key_and_cells(const char* in, std::string_view& key, std::string_view& cells) {
  const std::size_t head = encoding::take_varint(in);
  const std::size_t cells_size = encoding::take_varint(in);
  key = {in, head >> 1U};
  cells = {(head & 1U) != 0 ? in : in + key.size(), cells_size};
  return cells.data() + cells_size;
}

inline std::string_view key_of_row(const char* in) {
  std::string_view key;
  std::string_view cells;
  read_key_and_cells(in, key, cells);
  return key;
}

[[gnu::always_inline]] inline const char* read_row(const char* in, Row& row) {
  in = read_key_and_cells(in, row.key, row.cells);
  row.hash = encoding::take_fixed<std::uint32_t>(in);
  row.record = encoding::take_varint(in);
  row.line = encoding::take_varint(in);
  const std::uint64_t packed = encoding::take_varint(in);
  row.kind = static_cast<RowKind>(packed % kHasLiteralsBit);
  row.copies = packed >> kCopiesShift;
  row.address = encoding::take_bytes(in);
  row.before = encoding::take_bytes(in);
  row.literals = (packed & kHasLiteralsBit) != 0 ? encoding::take_bytes(in) : std::string_view();
  return in;
}

inline Row row_at(const char* in) {
  Row row;
  read_row(in, row);
  return row;
}

}  // namespace upsert
