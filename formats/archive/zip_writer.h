// Writes a zip archive.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "core/base/file.h"

namespace upsert {

/// Content that `write_gzip` has compressed already, which is many times faster than libzip.
struct GzippedContent {
  const File* file;
  std::uint64_t size;  ///< Once unpacked.
};

struct NewZipMember {
  std::string name;
  std::variant<std::string_view, GzippedContent> content;
};

/// Returns a temporary file that holds the archive. Throws if the disk is full or the run is cancelled.
File make_zip(std::span<const NewZipMember> members);

}  // namespace upsert
