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

}  // namespace

void send_records_of_parquet(const File& parquet, const File& answers) {
  const auto reader = open_streaming(parquet);
  const ArrowRecords records = records_of(*reader);
  TypedWriter out(answers, records.fields());

  const std::int64_t total = reader->parquet_reader()->metadata()->num_rows();
  std::int64_t done = 0;
  // Each row group has its own dictionaries, and Arrow cannot join two of them inside a struct or a list.
  for (int group = 0; group < reader->num_row_groups(); ++group) {
    const auto batches = checked(reader->GetRecordBatchReader({group}));
    while (const std::shared_ptr<arrow::RecordBatch> batch = checked(batches->Next())) {
      check(batch->Validate());
      Owned<ArrowArray> columns;
      check(arrow::ExportRecordBatch(*batch, &columns));
      const std::size_t size_before = out.size();
      records.write(columns, done, out);
      done += batch->num_rows();
      const double share = share_read(static_cast<std::uint64_t>(done), static_cast<std::uint64_t>(total));
      typed::send(answers, typed::Frame::Progress, {reinterpret_cast<const char*>(&share), sizeof share});
      // The sizes in the file say little about dictionary-encoded values, so each batch is sized from the bytes of the
      // previous one.
      const auto bytes = static_cast<std::int64_t>(out.size() - size_before + 1);
      const std::int64_t fitting = kBatchBytes * batch->num_rows() / bytes;
      reader->set_batch_size(std::max<std::int64_t>(std::min({fitting, 2 * done, kMostBatchRows}), 1));
    }
  }
  if (done != total) {
    throw Failure(ErrorKind::BadFile, "damaged-file"_code,
                  fmt::format("the Parquet file holds {} rows but declares {}", done, total));
  }
  out.finish();
}

}  // namespace upsert
