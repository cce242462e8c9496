#include "formats/parquet/helper_process.h"
#include "formats/parquet/parquet.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

class ParquetSource final : public RecordSource {
 public:
  explicit ParquetSource(const File& file) : file_(file), helper_(file) {
    helper_.receive(frame_);
    fields_ = parquet_protocol::decode_fields(frame_.view());
    if (fields_.empty()) refuse_empty_file(file);
    if (fields_.size() > kMaxColumns) refuse_many_columns(file, 0);
    cells_.resize(fields_.size());
    record_.cells = cells_;
  }

  const Record* next() override {
    while (next_ == end_) {
      if (!receive_records()) return nullptr;
    }
    ++record_.line;
    const char* start = next_;
    for (Cell& cell : cells_) cell = parquet_protocol::take_record_cell(next_);
    if (static_cast<std::size_t>(next_ - start) > kMaxRecordBytes) refuse_long_record(file_, record_.line);
    return &record_;
  }

  const std::vector<Field>& fields() const override { return fields_; }
  double progress() const override { return ended_ ? 1 : progress_; }

 private:
  bool receive_records() {
    ended_ = ended_ || helper_.receive(frame_) == parquet_protocol::Frame::End;
    if (ended_) return false;
    next_ = frame_.data();
    end_ = next_ + frame_.size();
    progress_ = encoding::take_fixed<double>(next_);
    return true;
  }

  const File& file_;
  HelperProcess helper_;
  std::vector<Field> fields_;
  Bytes frame_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  double progress_ = 0;
  bool ended_ = false;
  std::vector<Cell> cells_;
  Record record_;
};

}  // namespace

std::unique_ptr<RecordSource> read_parquet(const ReaderInput& input) {
  return std::make_unique<ParquetSource>(input.file);
}

}  // namespace upsert
