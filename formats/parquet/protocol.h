// What `upsert` and `upsert-parquet` say to each other. Both speak in frames: a kind, a length, and that many bytes.
//
//   upsert-parquet read VERSION    takes a Parquet file as its input, and answers Fields, Records..., End
//   upsert-parquet write VERSION   takes a file of Fields, Rows..., End, writes Parquet to descriptor 3,
//                                  and answers End
//
// The answers go to a pipe. Refusal or Fault may replace any answer. The helper exits when the pipe is closed.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/file.h"
#include "core/rows/row.h"
#include "core/values/cell.h"
#include "formats/common/record_source.h"

namespace upsert::parquet_protocol {

/// Raise the version with any change to the frames, so that a helper left over from another build is refused.
inline constexpr std::string_view kVersion = "2";
inline constexpr int kOutputDescriptor = 3;

enum class Frame : char {
  Fields,
  Records,  ///< The share of the file read, as a double; then the cells of whole records.
  Rows,     ///< The values of whole rows, as core/rows/cells.h encodes them.
  End,
  Refusal,  ///< Why the Parquet file cannot be read.
  Fault,    ///< Any other failure's message.
};

void send(const File& file, Frame frame, std::string_view payload = {});
/// Replaces `payload` with the next frame's. Returns nothing if the stream ends first.
std::optional<Frame> receive(const File& file, Bytes& payload);

/// Every field must have a type. The result's length does not depend on the types.
Bytes encode_fields(std::span<const Field> fields);
std::vector<Field> decode_fields(std::string_view payload);

inline void append_record_cell(Bytes& out, const Cell& cell) {
  char* next = out.room(1 + encoding::kLongestVarint + cell.text.size());
  *next++ = static_cast<char>(cell.kind);
  out.advance_to(encoding::put_bytes(next, cell.text));
}

inline Cell take_record_cell(const char*& in) {
  const auto kind = static_cast<Cell::Kind>(*in++);
  return {kind, encoding::take_bytes(in)};
}

}  // namespace upsert::parquet_protocol
