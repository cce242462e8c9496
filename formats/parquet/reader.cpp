#include "formats/typed/reader.h"
#include "formats/parquet/helper_process.h"
#include "formats/parquet/parquet.h"

namespace upsert {

std::unique_ptr<RecordSource> read_parquet(const ReaderInput& input) {
  return read_frames(input.file, std::make_unique<HelperProcess>(input.file));
}

std::unique_ptr<RecordSource> read_parquet_slice(const File& file, const Slice& slice) {
  return read_frames(file, std::make_unique<HelperProcess>(file, nullptr, slice), slice.line);
}

}  // namespace upsert
