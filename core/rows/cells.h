// The compact binary encoding of values. One encoded value is called a cell, which is not the same as a file's Cell
// (core/values/cell.h). Encoded cells never outlive the run, so the encoding is free to change.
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

namespace encoding {

inline constexpr std::size_t kLongestVarint = 10;

[[gnu::always_inline]] inline char* put_varint(char* out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) *out++ = static_cast<char>(number | 0x80U);
  *out++ = static_cast<char>(number);
  return out;
}

[[gnu::always_inline]] inline std::uint64_t take_varint(const char*& in) {
  if (static_cast<unsigned char>(*in) < 0x80) return static_cast<unsigned char>(*in++);
  std::uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*in++);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
}

[[gnu::always_inline]] inline char* put_bytes(char* out, std::string_view bytes) {
  out = put_varint(out, bytes.size());
  return put_text(out, bytes);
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

/// A cell starts with one byte: the low four bits are its kind, and the high four are the count of bytes that follow. A
/// count of `kCountFollows` means that a varint gives the real count. A number omits high bytes that only repeat its
/// sign.
inline constexpr std::size_t kCountFollows = 15;

[[gnu::always_inline]] inline char* put_cell(char* out, const Value& value) {
  const auto kind = static_cast<std::size_t>(value.kind);
  char* end = out + 1;
  std::size_t count = 0;
  if (value.has_bytes()) {
    const std::size_t size = value.bytes.size();
    count = std::min(size, kCountFollows);
    if (count == kCountFollows) end = encoding::put_varint(end, size);
    end = put_text(end, value.bytes);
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

[[gnu::always_inline]] inline void append_cell(Bytes& out, const Value& value) {
  out.advance_to(put_cell(out.room(encoded_size_at_most(value)), value));
}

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

// Values and rows are decoded into an output parameter, because copying one that was just written stalls the processor.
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

/// Replaces `values` with the values decoded from `cells`. They point into `cells`.
inline void decode_cells(std::string_view cells, std::vector<Value>& values) {
  values.clear();
  for (const char* in = cells.data(); in != cells.data() + cells.size();) in = read_cell(in, values.emplace_back());
}

}  // namespace upsert
