// Values in PostgreSQL's binary and text formats. None of this needs a connection.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/bytes.h"
#include "core/values/column_type.h"
#include "core/values/value.h"

namespace upsert::postgres {

/// How one type is sent and received, chosen once per column. A type that core/ does not know is sent as text.
struct Wire {
  std::uint32_t oid;
  std::string_view name;
  void (*encode)(Bytes& out, const Value& value);
  /// The result may refer to `field` or `scratch`.
  Value (*decode)(std::string_view field, Bytes& scratch);
};

const Wire& wire_for(const ColumnType& type);

/// The system columns `ctid` and `tableoid`, as Blobs that hold their binary form.
const Wire& wire_for_address(std::string_view system_column);
std::size_t address_size(std::string_view system_column);

/// Appends a length and the binary form, or the mark of NULL: an element of an array, or a field of a binary COPY.
void append_field(Bytes& out, const Wire& wire, const Value& value);

/// Reads a field that `append_field` wrote, and advances `in`. Returns nothing for NULL.
inline std::optional<std::string_view> take_field(const char*& in) {
  const auto size = load_big_endian<std::int32_t>(std::exchange(in, in + sizeof(std::int32_t)));
  if (size < 0) return std::nullopt;
  return std::string_view(std::exchange(in, in + size), static_cast<std::size_t>(size));
}

/// Appends a field of a text COPY.
void append_text_field(Bytes& out, const Value& value, Bytes& scratch);

}  // namespace upsert::postgres
