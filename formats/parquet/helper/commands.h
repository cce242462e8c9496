// The helper's two commands, as parquet/protocol.h describes them. Each throws on failure.
#pragma once

#include "core/base/file.h"

namespace upsert {

void send_records_of_parquet(const File& parquet, const File& answers);
void write_rows_as_parquet(const File& frames, const File& parquet);

}  // namespace upsert
