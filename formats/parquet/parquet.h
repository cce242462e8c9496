// Parquet. Apache Arrow does the work in the helper executable `upsert-parquet`, so that no other run pays for loading
// it. Without the helper, these functions throw ErrorKind::Setup and say how to add it.
#pragma once

#include <memory>

#include "formats/common/input.h"
#include "formats/common/output.h"
#include "formats/stream/cutter.h"

namespace upsert {

std::unique_ptr<RecordSource> read_parquet(const ReaderInput& input);
std::unique_ptr<RecordSource> read_parquet_slice(const File& file, const Slice& slice);

/// A column takes the Parquet type that matches its own, or is text if that type cannot hold every one of its values.
/// The rows wait in a temporary file until the types are known.
std::unique_ptr<RecordSink> write_parquet(Output output);

}  // namespace upsert
