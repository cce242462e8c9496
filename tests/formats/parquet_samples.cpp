// parquet_samples NAME PATH: writes a Parquet file of types that upsert reads but never writes.
#include <arrow/array.h>
#include <arrow/extension/uuid.h>
#include <arrow/io/file.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/writer.h>
#include <parquet/column_writer.h>
#include <parquet/exception.h>
#include <parquet/file_writer.h>

#include <array>
#include <string_view>

namespace {

using Output = std::shared_ptr<arrow::io::OutputStream>;

std::shared_ptr<arrow::Array> array_of(const std::shared_ptr<arrow::DataType>& type, const char* json) {
  return arrow::json::ArrayFromJSONString(type, json).ValueOrDie();
}

struct Sample {
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  std::shared_ptr<const arrow::KeyValueMetadata> metadata;

  void add(const char* name, const std::shared_ptr<arrow::Array>& values) {
    fields.push_back(arrow::field(name, values->type()));
    columns.push_back(values);
  }
  void add(const char* name, const std::shared_ptr<arrow::DataType>& type, const char* json) {
    add(name, array_of(type, json));
  }

  /// Each row is a row group.
  void write(const Output& file) const {
    const auto properties = parquet::ArrowWriterProperties::Builder().store_schema()->build();
    PARQUET_THROW_NOT_OK(parquet::arrow::WriteTable(*arrow::Table::Make(arrow::schema(fields, metadata), columns),
                                                    arrow::default_memory_pool(), file, /*chunk_size=*/1,
                                                    parquet::default_writer_properties(), properties));
  }
};

void write_common(const Output& file) {
  Sample sample;
  sample.add("uint64", arrow::uint64(), "[18446744073709551615, null]");
  sample.add("nanos", arrow::timestamp(arrow::TimeUnit::NANO, "Asia/Tokyo"), "[1999, -1]");
  sample.add("time", arrow::time32(arrow::TimeUnit::MILLI), "[36000500, null]");
  sample.add("duration", arrow::duration(arrow::TimeUnit::SECOND), "[-129600, null]");
  sample.add("category", arrow::dictionary(arrow::int32(), arrow::utf8()), R"(["a", null])");
  sample.add("list", arrow::list(arrow::float32()), "[[1.1, null, NaN], []]");
  sample.add("map", arrow::map(arrow::int32(), arrow::binary()), R"([[[1, "a"], [2, null]], null])");
  sample.add("struct", arrow::struct_({{"day", arrow::date32()}, {"tags", arrow::large_list(arrow::utf8())}}),
             R"([{"day": 1, "tags": ["\""]}, {}])");
  sample.add("nothing", arrow::null(), "[null, null]");
  sample.add("uuid",
             arrow::ExtensionType::WrapArray(arrow::extension::uuid(),
                                             array_of(arrow::fixed_size_binary(16), R"(["0123456789abcdef", null])")));
  sample.write(file);
}

void write_edges(const Output& file) {
  Sample sample;
  sample.add("decimal", arrow::decimal128(20, 8), R"(["0.00000000", "-0.00000010"])");
  sample.add("view", arrow::list_view(arrow::int32()), "[[1, 2], null]");
  sample.add("nanos", arrow::timestamp(arrow::TimeUnit::NANO), "[9223372036854775807, -9223372036854775807]");
  sample.write(file);
}

void write_dictionaries(const Output& file) {
  Sample sample;
  sample.add("nested", arrow::struct_({{"k", arrow::dictionary(arrow::int32(), arrow::utf8())}}),
             R"([["a"], ["b"], ["c"]])");
  sample.write(file);
}

void write_period(const Output& file) {
  Sample sample;
  sample.add("period", arrow::int64(), "[648, null]");
  sample.fields[0] =
      sample.fields[0]->WithMetadata(arrow::key_value_metadata({"ARROW:extension:name"}, {"pandas.period"}));
  sample.write(file);
}

/// `index` is an element of the `index_columns` that pandas writes.
void write_indexed(const Output& file, const std::string& index) {
  Sample sample;
  sample.add("v", arrow::int64(), "[7, 8]");
  sample.metadata = arrow::key_value_metadata({"pandas"}, {R"({"index_columns": [)" + index + "]}"});
  sample.write(file);
}

template <typename Writer>
void write_next_column(parquet::RowGroupWriter& group, const typename Writer::T& value) {
  static_cast<Writer*>(group.NextColumn())->WriteBatch(1, nullptr, nullptr, &value);
}

/// Arrow's own writer has no way to ask for these.
void write_annotated(const Output& file) {
  using parquet::LogicalType;
  using parquet::Type;
  using parquet::schema::GroupNode;
  using parquet::schema::PrimitiveNode;
  constexpr auto kRequired = parquet::Repetition::REQUIRED;
  constexpr std::array<std::uint8_t, 12> kZeros{};
  const auto bytes = [](const char* name) { return PrimitiveNode::Make(name, kRequired, Type::BYTE_ARRAY); };
  const auto int96 = [](const char* name) { return PrimitiveNode::Make(name, kRequired, Type::INT96); };
  const auto schema = GroupNode::Make(
      "schema", kRequired,
      {PrimitiveNode::Make("interval", kRequired, LogicalType::Interval(), Type::FIXED_LEN_BYTE_ARRAY, kZeros.size()),
       GroupNode::Make("variant", kRequired, {bytes("metadata"), bytes("value")}, LogicalType::Variant()),
       int96("int96"), GroupNode::Make("nested", kRequired, {int96("at")})});

  const auto writer = parquet::ParquetFileWriter::Open(file, std::static_pointer_cast<GroupNode>(schema));
  parquet::RowGroupWriter& group = *writer->AppendRowGroup();
  const parquet::Int96 unix_epoch{{0, 0, 2'440'588}};
  write_next_column<parquet::FixedLenByteArrayWriter>(group, parquet::FixedLenByteArray(kZeros.data()));
  write_next_column<parquet::ByteArrayWriter>(group, {3, kZeros.data()});
  write_next_column<parquet::ByteArrayWriter>(group, {1, kZeros.data()});
  write_next_column<parquet::Int96Writer>(group, unix_epoch);
  write_next_column<parquet::Int96Writer>(group, unix_epoch);
  writer->Close();
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  const std::string_view name = arguments[1];
  const Output file = arrow::io::FileOutputStream::Open(arguments[2]).ValueOrDie();
  if (name == "common") write_common(file);
  if (name == "edges") write_edges(file);
  if (name == "dictionaries") write_dictionaries(file);
  if (name == "period") write_period(file);
  if (name == "annotated") write_annotated(file);
  if (name.starts_with("index ")) write_indexed(file, std::string(name.substr(name.find(' '))));
  return file->Close().ok() ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
