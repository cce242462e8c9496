// An Arrow C stream, such as a data frame, copied into a typed record file.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/base/file.h"
#include "formats/arrow/c_data.h"

namespace upsert {

/// Reads `stream` to its end, one batch at a time, and returns a temporary file that messages call `name`. `progress`
/// is told the rows so far. A stream that fails or holds no table is a Failure of kind BadFile. There is no
/// file for a table that has neither rows nor columns.
std::optional<File> drain_arrow_stream(ArrowArrayStream& stream, const std::string& name,
                                       const std::function<void(std::uint64_t rows)>& progress);

}  // namespace upsert
