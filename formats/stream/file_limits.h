// The limits that no file may exceed, and how a reader refuses a file. The limits keep memory bounded whatever a file
// holds, or unpacks to. Each `refuse` function throws a Failure of kind BadFile. A `line` of 0 is unknown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include "core/base/file.h"
#include "core/base/problem.h"

namespace upsert {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

inline constexpr std::size_t kMaxRecordBytes = 64 * kMebibyte;
inline constexpr std::size_t kMaxColumns = 2'000;
inline constexpr std::size_t kMaxJsonDepth = 128;
inline constexpr std::size_t kMaxSharedStringBytes = 1'024 * kMebibyte;

[[noreturn]] void refuse(const File& file, std::uint64_t line, Code code, std::string message, Hint hint = {});

[[noreturn]] void refuse_empty_file(const File& file);
[[noreturn]] void refuse_long_record(const File& file, std::uint64_t line);
[[noreturn]] void refuse_deep_json(const File& file, std::uint64_t line);
[[noreturn]] void refuse_many_columns(const File& file, std::uint64_t line);

}  // namespace upsert
