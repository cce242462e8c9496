// parquet_samples PATH: writes a Parquet file of the types that upsert reads but never writes.
#include <arrow/array.h>
#include <arrow/extension/uuid.h>
#include <arrow/io/file.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <parquet/arrow/writer.h>

int main(int count, char** arguments) {
  if (count != 2) return 2;
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  const auto add_array = [&](const char* name, const std::shared_ptr<arrow::Array>& values) {
    fields.push_back(arrow::field(name, values->type()));
    columns.push_back(values);
  };
  const auto array_of = [](const std::shared_ptr<arrow::DataType>& type, const char* json) {
    return arrow::json::ArrayFromJSONString(type, json).ValueOrDie();
  };
  const auto add = [&](const char* name, const std::shared_ptr<arrow::DataType>& type, const char* json) {
    add_array(name, array_of(type, json));
  };
  add("uint64", arrow::uint64(), "[18446744073709551615, null]");
  add("nanos", arrow::timestamp(arrow::TimeUnit::NANO, "Asia/Tokyo"), "[1999, -1]");
  add("time", arrow::time32(arrow::TimeUnit::MILLI), "[36000500, null]");
  add("duration", arrow::duration(arrow::TimeUnit::SECOND), "[-129600, null]");
  add("category", arrow::dictionary(arrow::int32(), arrow::utf8()), R"(["a", null])");
  add("list", arrow::list(arrow::float32()), "[[1.1, null, NaN], []]");
  add("map", arrow::map(arrow::int32(), arrow::binary()), R"([[[1, "a"], [2, null]], null])");
  add("struct", arrow::struct_({{"day", arrow::date32()}, {"tags", arrow::large_list(arrow::utf8())}}),
      R"([{"day": 1, "tags": ["\""]}, {}])");
  add("nothing", arrow::null(), "[null, null]");
  add_array("uuid",
            arrow::ExtensionType::WrapArray(arrow::extension::uuid(),
                                            array_of(arrow::fixed_size_binary(16), R"(["0123456789abcdef", null])")));

  const auto table = arrow::Table::Make(arrow::schema(fields), columns);
  const auto file = arrow::io::FileOutputStream::Open(arguments[1]).ValueOrDie();
  const auto properties = parquet::ArrowWriterProperties::Builder().store_schema()->build();
  const arrow::Status status = parquet::arrow::WriteTable(*table, arrow::default_memory_pool(), file, /*chunk_size=*/1,
                                                          parquet::default_writer_properties(), properties);
  return status.ok() && file->Close().ok() ? 0 : 1;
}
