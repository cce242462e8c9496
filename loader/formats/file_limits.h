// What no file may exceed. The limits keep memory bounded whatever a file holds, or unpacks to.
#pragma once

#include <cstddef>

namespace upsert {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

inline constexpr std::size_t kMaxRecordBytes = 64 * kMebibyte;
inline constexpr std::size_t kMaxColumns = 2'000;
inline constexpr std::size_t kMaxJsonDepth = 128;
inline constexpr std::size_t kMaxSharedStringBytes = 1'024 * kMebibyte;

}  // namespace upsert
