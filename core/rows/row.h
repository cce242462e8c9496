// The one record type that passes between the steps of a load, and its compact encoding. The encoding never leaves the
// run that made it, so it is free to change.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/values/value.h"

namespace upsert {

/// A file's record, a table's row, or a change that brings the two together. It does not own its bytes.
/// Among a file's rows, one with no `record` is a placeholder: it keeps a rejected record's stored row from deletion.
struct Row {
  std::uint32_t hash = 0;    ///< Chooses the partition.
  std::uint64_t record = 0;  ///< The record's number in the load, from 1. 0 if no record is behind this row.
  std::uint64_t line = 0;
  std::uint64_t copies = 0;  ///< In a change to a table with no key: how many equal rows it leaves alone.
  std::string_view key;      ///< Compares as bytes: see core/plan/key.h. In a change, the order of writing.
  std::string_view address;  ///< Where the table keeps the row, in the dialect's own form.
  std::string_view cells;    ///< Empty in a delete.
  std::string_view before;   ///< In a change, the stored cells. In a record, its literals: see core/rows/literals.h.
};

class RowStream {
 public:
  virtual ~RowStream() = default;
  /// The next row, valid until the next call, or nullptr at the end.
  virtual const Row* next() = 0;
};

namespace encoding {

inline constexpr std::size_t kLongestVarint = 10;

inline char* put_varint(char* out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) *out++ = static_cast<char>(number | 0x80U);
  *out++ = static_cast<char>(number);
  return out;
}

inline std::uint64_t take_varint(const char*& in) {
  if (static_cast<unsigned char>(*in) < 0x80) return static_cast<unsigned char>(*in++);
  std::uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*in++);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
}

inline char* put_bytes(char* out, std::string_view bytes) {
  out = put_varint(out, bytes.size());
  return bytes.empty() ? out : std::copy_n(bytes.data(), bytes.size(), out);
}

inline std::string_view take_bytes(const char*& in) {
  const std::size_t size = take_varint(in);
  return {std::exchange(in, in + size), size};
}

template <typename Number>
char* put_fixed(char* out, Number number) {
  std::memcpy(out, &number, sizeof number);
  return out + sizeof number;
}

template <typename Number>
Number take_fixed(const char*& in) {
  Number number;
  std::memcpy(&number, std::exchange(in, in + sizeof number), sizeof number);
  return number;
}

}  // namespace encoding

inline std::size_t encoded_size_at_most(const Value& value) {
  return 1 + encoding::kLongestVarint + value.bytes.size();
}

/// A cell starts with a byte whose lower half is its kind, and whose upper half is how many bytes follow. The greatest
/// such count says that a varint gives it. A number drops its high bytes where they only repeat its sign.
inline constexpr std::size_t kCountFollows = 15;

inline char* put_cell(char* out, const Value& value) {
  const auto kind = static_cast<std::size_t>(value.kind);
  char* end = out + 1;
  std::size_t count = 0;
  if (value.has_bytes()) {
    const std::size_t size = value.bytes.size();
    count = std::min(size, kCountFollows);
    if (count == kCountFollows) end = encoding::put_varint(end, size);
    end = std::copy_n(value.bytes.data(), size, end);
  } else if (value.has_content()) {
    const auto zigzag = static_cast<std::uint64_t>(value.number) << 1U ^ static_cast<std::uint64_t>(value.number >> 63);
    count = (static_cast<std::size_t>(std::bit_width(zigzag)) + 7) / 8;
    encoding::put_fixed(end, boost::endian::native_to_little(zigzag));
    end += count;
  }
  *out = static_cast<char>(count << 4U | kind);
  return end;
}

inline void append_cells(Bytes& out, std::span<const Value> values) {
  std::size_t size = 0;
  for (const Value& value : values) size += encoded_size_at_most(value);
  char* next = out.room(size);
  for (const Value& value : values) next = put_cell(next, value);
  out.advance_to(next);
}

inline void append_cell(Bytes& out, const Value& value) { append_cells(out, {&value, 1}); }

/// Replaces the content of `out` with the cells of `values`, and returns it.
inline std::string_view encode_cells(Bytes& out, std::span<const Value> values) {
  out.clear();
  append_cells(out, values);
  return out.view();
}

inline std::string encode_cell(const Value& value) {
  Bytes cell;
  return std::string(encode_cells(cell, {&value, 1}));
}

// Values and rows are read into their places, because copying one that was just written stalls the processor.
inline const char* read_cell(const char* in, Value& value) {
  const auto head = static_cast<unsigned char>(*in++);
  std::size_t count = head >> 4U;
  value = {static_cast<Value::Kind>(head & 0xFU)};
  if (value.has_bytes()) {
    if (count == kCountFollows) count = encoding::take_varint(in);
    value.bytes = {in, count};
  } else {
    std::uint64_t zigzag = 0;
    for (std::size_t i = count; i-- > 0;) zigzag = zigzag << 8U | static_cast<unsigned char>(in[i]);
    value.number = static_cast<std::int64_t>(zigzag >> 1U ^ -(zigzag & 1U));
  }
  return in + count;
}

inline Value take_cell(const char*& in) {
  Value value;
  in = read_cell(in, value);
  return value;
}

/// The first of `cells`, or an absent value if there are none.
inline Value decode_cell(std::string_view cells) {
  const char* in = cells.data();
  return cells.empty() ? Value{} : take_cell(in);
}

/// Replaces `values` with those in `cells`, to which they refer.
inline void decode_cells(std::string_view cells, std::vector<Value>& values) {
  values.clear();
  for (const char* in = cells.data(); in != cells.data() + cells.size();) in = read_cell(in, values.emplace_back());
}

inline std::size_t encoded_size_at_most(const Row& row) {
  return sizeof row.hash + 7 * encoding::kLongestVarint + row.key.size() + row.address.size() + row.cells.size() +
         row.before.size();
}

/// The key comes first, so that sorting can reach it without reading on. Cells that begin with it start there too.
inline char* put_row(char* out, const Row& row) {
  const bool cells_hold_key = row.cells.starts_with(row.key);
  const std::string_view key_apart = cells_hold_key ? std::string_view() : row.key;
  out = encoding::put_varint(out, row.key.size() << 1U | (cells_hold_key ? 1U : 0U));
  out = encoding::put_varint(out, row.cells.size());
  out = std::copy_n(key_apart.data(), key_apart.size(), out);
  out = std::copy_n(row.cells.data(), row.cells.size(), out);
  out = encoding::put_fixed(out, row.hash);
  out = encoding::put_varint(out, row.record);
  out = encoding::put_varint(out, row.line);
  out = encoding::put_varint(out, row.copies);
  out = encoding::put_bytes(out, row.address);
  return encoding::put_bytes(out, row.before);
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
  row.copies = encoding::take_varint(in);
  row.address = encoding::take_bytes(in);
  row.before = encoding::take_bytes(in);
  return in;
}

inline Row row_at(const char* in) {
  Row row;
  read_row(in, row);
  return row;
}

}  // namespace upsert
