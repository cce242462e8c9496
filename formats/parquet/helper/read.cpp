#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/base/problem.h"
#include "formats/arrow/arrow_records.h"
#include "formats/parquet/helper/arrow_support.h"
#include "formats/parquet/helper/commands.h"
#include "formats/parquet/protocol.h"
#include "formats/stream/byte_source.h"

namespace upsert {
namespace {

constexpr std::int64_t kBatchBytes = std::int64_t{256} * 1024;
constexpr std::int64_t kMostBatchRows = 2048;

/// Left to its defaults, Arrow would hold whole row groups in memory.
std::unique_ptr<parquet::arrow::FileReader> open_streaming(const File& file) {
  arrow::MemoryPool* pool = arrow::system_memory_pool();
  parquet::ReaderProperties pages(pool);
  pages.enable_buffered_stream();
  pages.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties arrays(/*use_threads=*/false);
  arrays.set_pre_buffer(false);
  arrays.set_batch_size(1);
  arrays.set_arrow_extensions_enabled(true);
  arrays.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);  // Nanoseconds overflow past the year 2262.

  parquet::arrow::FileReaderBuilder builder;
  check(builder.Open(checked(arrow::io::ReadableFile::Open(::dup(file.descriptor()), pool)), pages));
  return checked(builder.memory_pool(pool)->properties(arrays)->Build());
}

/// The Parquet type of `leaf`, if Arrow gives only its storage.
std::string_view unreadable_type_of(const parquet::schema::Node& leaf) {
  if (leaf.logical_type()->is_interval()) return "INTERVAL";
  for (const parquet::schema::Node* group = leaf.parent(); group != nullptr; group = group->parent()) {
    if (group->logical_type()->is_variant()) return "VARIANT";
  }
  return {};
}

/// Adds what the file says about a field and Arrow's type leaves out.
void refine(ArrowType& type, const parquet::arrow::SchemaField& field, const parquet::SchemaDescriptor& schema) {
  if (!field.is_leaf()) {
    for (std::size_t place = 0; place < type.children.size(); ++place) {
      refine(type.children[place], field.children.at(place), schema);
    }
    return;
  }
  const parquet::ColumnDescriptor& column = *schema.Column(field.column_index);
  if (const std::string_view name = unreadable_type_of(*column.schema_node()); !name.empty()) {
    type.id = ArrowType::Id::Unreadable;
    type.type_name = name;
  }
  // INT96 cannot name a zone, and Spark writes it in UTC.
  if (type.id == ArrowType::Id::Timestamp && column.physical_type() == parquet::Type::INT96) {
    type.id = ArrowType::Id::Instant;
  }
}

ArrowRecords records_of(parquet::arrow::FileReader& reader) {
  const parquet::arrow::SchemaManifest& manifest = reader.manifest();
  ArrowType row_type{ArrowType::Id::Struct};
  for (const parquet::arrow::SchemaField& column : manifest.schema_fields) {
    Owned<ArrowSchema> schema;
    check(arrow::ExportField(*column.field, &schema));
    refine(row_type.children.emplace_back(parse_arrow_type(schema)), column, *manifest.descr);
  }
  const std::shared_ptr<parquet::FileMetaData> file = reader.parquet_reader()->metadata();
  const auto& metadata = file->key_value_metadata();
  const std::string pandas = metadata ? metadata->Get("pandas").ValueOr("") : "";
  return ArrowRecords(std::move(row_type), find_range_index(pandas, static_cast<std::uint64_t>(file->num_rows())));
}

void require_rows(std::int64_t found, std::int64_t declared) {
  if (found == declared) return;
  throw Failure(ErrorKind::BadFile, "damaged-file"_code,
                fmt::format("the Parquet file holds {} rows but declares {}", found, declared));
}

/// Throws unless the file's row groups add up to its rows.
parquet_protocol::Shape shape_of(const parquet::FileMetaData& file) {
  parquet_protocol::Shape shape;
  for (int group = 0; group < file.num_row_groups(); ++group) {
    const auto rows = static_cast<std::uint64_t>(file.RowGroup(group)->num_rows());
    shape = {shape.rows + rows, std::max(shape.largest_group, rows)};
  }
  require_rows(static_cast<std::int64_t>(shape.rows), file.num_rows());
  return shape;
}

/// Dictionaries are left out, since all batches share them.
std::int64_t bytes_of(const arrow::ArrayDataVector& arrays) {
  std::int64_t bytes = 0;
  for (const std::shared_ptr<arrow::ArrayData>& array : arrays) {
    for (const std::shared_ptr<arrow::Buffer>& buffer : array->buffers) bytes += buffer ? buffer->size() : 0;
    bytes += bytes_of(array->child_data);
  }
  return bytes;
}

/// Sends the `most` rows from `first` on, one row group at a time.
class RowSender {
 public:
  RowSender(const File& parquet, const File& answers, std::int64_t first, std::int64_t most)
      : answers_(&answers),
        reader_(open_streaming(parquet)),
        file_(reader_->parquet_reader()->metadata()),
        records_(records_of(*reader_)),
        out_(answers, records_.fields()),
        first_(first),
        end_(first + std::min(most, INT64_MAX - first)) {}

  void run() {
    typed::send_plain(*answers_, typed::Frame::Shape, shape_of(*file_));
    // Each row group has its own dictionaries, and Arrow cannot join two of them inside a struct or a list.
    for (int group = 0; group < file_->num_row_groups() && next_ < end_; ++group) {
      const std::int64_t group_end = next_ + file_->RowGroup(group)->num_rows();
      if (group_end > first_) read_group(group, group_end);
      next_ = group_end;
    }
    out_.finish();
  }

 private:
  void read_group(int group, std::int64_t group_end) {
    const auto batches = checked(reader_->GetRecordBatchReader({group}));
    while (const std::shared_ptr<arrow::RecordBatch> batch = checked(batches->Next())) {
      check(batch->Validate());
      const std::int64_t start = std::exchange(next_, next_ + batch->num_rows());
      const std::int64_t from = std::max(start, first_);
      const std::size_t size_before = out_.size();
      if (from < next_ && from < end_) send(*batch->Slice(from - start, std::min(next_, end_) - from), from);
      if (next_ >= end_ && next_ < group_end) return;
      // The sizes in the file say little about dictionary-encoded values, so each batch is sized from the last one.
      const std::int64_t bytes =
          from == start ? static_cast<std::int64_t>(out_.size() - size_before) : bytes_of(batch->column_data());
      const std::int64_t fitting = kBatchBytes * batch->num_rows() / (bytes + 1);
      decoded_ += batch->num_rows();
      reader_->set_batch_size(std::max<std::int64_t>(std::min({fitting, 2 * decoded_, kMostBatchRows}), 1));
    }
    require_rows(next_, group_end);
  }

  void send(const arrow::RecordBatch& batch, std::int64_t rows_before) {
    Owned<ArrowArray> columns;
    check(arrow::ExportRecordBatch(batch, &columns));
    records_.write(columns, rows_before, out_);
    typed::send_plain(*answers_, typed::Frame::Progress,
                      share_read(static_cast<std::uint64_t>(next_), static_cast<std::uint64_t>(file_->num_rows())));
  }

  const File* answers_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> file_;
  ArrowRecords records_;
  TypedWriter out_;
  std::int64_t first_;
  std::int64_t end_;
  std::int64_t next_ = 0;
  std::int64_t decoded_ = 0;
};

}  // namespace

void send_records_of_parquet(const File& parquet, const File& answers, std::int64_t first, std::int64_t most) {
  RowSender(parquet, answers, first, most).run();
}

}  // namespace upsert
