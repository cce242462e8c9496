// Compressed streams. A reader takes any number of streams in a row, checks their checksums and refuses a cut one.
// Each `file` must outlive what is made from it.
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
