// The helper's two commands, as parquet/protocol.h describes them. Each throws on failure.
#pragma once

#include <cstdint>

#include "core/base/file.h"

namespace upsert {

/// Sends the rows from number `first` on, and at most so many.
void send_records_of_parquet(const File& parquet, const File& answers, std::int64_t first, std::int64_t most);
void write_rows_as_parquet(const File& frames, const File& parquet);

}  // namespace upsert
