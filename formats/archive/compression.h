// Compressed streams. A reader accepts any number of concatenated streams, verifies their checksums and refuses a
// truncated one. Each `file` must outlive the source or sink that is made from it.
#pragma once

#include <memory>

#include "formats/stream/byte_sink.h"
#include "formats/stream/byte_source.h"

namespace upsert {

std::unique_ptr<ByteSource> read_gzip(const File& file);
std::unique_ptr<ByteSink> write_gzip(const File& file);

std::unique_ptr<ByteSource> read_zstd(const File& file);
std::unique_ptr<ByteSink> write_zstd(const File& file);

}  // namespace upsert
