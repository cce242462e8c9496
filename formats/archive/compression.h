// Compressed streams. A reader accepts any number of concatenated streams, verifies their checksums and refuses a
// truncated one. Each `file` must outlive the source or sink that is made from it.
#pragma once

#include <memory>

#include "formats/stream/byte_sink.h"
#include "formats/stream/byte_source.h"

namespace upsert {

std::unique_ptr<ByteSource> read_gzip(const File& file);
std::unique_ptr<ByteSink> write_gzip(const File& file);

/// Unpacks a bare deflate stream, as a zip archive holds it. `crc` is the checksum that the result must have.
std::unique_ptr<ByteSource> read_deflated(const File& file, std::unique_ptr<ByteSource> deflated, std::uint32_t crc);

std::unique_ptr<ByteSource> read_zstd(const File& file);
std::unique_ptr<ByteSink> write_zstd(const File& file);

}  // namespace upsert
