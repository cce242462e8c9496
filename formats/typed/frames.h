// The frames in which typed records travel: a kind, a length, and that many bytes. They never outlive a run, so the
// encoding is free to change. Raise the version in formats/parquet/protocol.h when it does.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/file.h"
#include "formats/common/record_source.h"

namespace upsert::typed {

enum class Frame : char {
  Fields,
  Count,    ///< How many records the next frame has, so that a file can be cut without reading them.
  Records,  ///< The cells of whole records. A cell is its kind, its length as a varint, and its text.
  End,
  // Only `upsert-parquet` is sent these, or sends them.
  Rows,      ///< The values of whole rows, as core/rows/cells.h encodes them.
  Shape,     ///< A parquet_protocol::Shape.
  Progress,  ///< The share of the Parquet file that has been read, as a double.
  Refusal,   ///< Why the Parquet file cannot be read.
  Fault,     ///< Any other failure's message.
};

/// What comes before each frame's payload.
struct FrameHead {
  using Encoded = std::array<char, 1 + sizeof(std::uint64_t)>;
  static FrameHead decode(const Encoded& bytes);

  Frame frame;
  std::uint64_t size;
};

/// The first bytes of a Fields frame's payload. No text file has them.
inline constexpr std::string_view kSignature = "\xFF\x01upsert records\xFE";

void send(const File& file, Frame frame, std::string_view payload = {});
template <typename Plain>
void send_plain(const File& file, Frame frame, const Plain& value) {
  send(file, frame, {reinterpret_cast<const char*>(&value), sizeof value});
}
/// Replaces `payload` with the next frame's. Returns nothing if the stream ends first.
std::optional<Frame> receive(const File& file, Bytes& payload);

/// Of a type, only its kind, width, precision, scale and `is_json` are kept. The result's length does not depend on the
/// types.
Bytes encode_fields(std::span<const Field> fields);
/// Returns nothing if `encode_fields` did not make the payload.
std::optional<std::vector<Field>> decode_fields(std::string_view payload);

}  // namespace upsert::typed
