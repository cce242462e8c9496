// How a reader gives up on a file: each of these throws a Failure with Exit::BadFile. A `line` of 0 is unknown.
#pragma once

#include <cstdint>
#include <string>

#include "core/file.h"

namespace upsert {

[[noreturn]] void refuse(const File& file, std::uint64_t line, std::string message, std::string hint = {});

[[noreturn]] void refuse_empty_file(const File& file);
[[noreturn]] void refuse_long_record(const File& file, std::uint64_t line);
[[noreturn]] void refuse_many_columns(const File& file, std::uint64_t line);

}  // namespace upsert
