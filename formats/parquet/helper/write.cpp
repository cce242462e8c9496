#include <arrow/array.h>
#include <arrow/builder.h>
#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/table_builder.h>
#include <parquet/arrow/writer.h>
#include <unistd.h>

#include <functional>

#include "core/base/problem.h"
#include "core/rows/cells.h"
#include "formats/arrow/scalars.h"
#include "formats/parquet/helper/arrow_support.h"
#include "formats/parquet/helper/commands.h"
#include "formats/parquet/protocol.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

constexpr std::size_t kRowGroupBytes = 96 * kMebibyte;  // Before compression. A group is held in memory.

/// How a column's values are appended to Arrow. The sender has checked that they all fit the type.
struct ColumnEncoder {
  std::shared_ptr<arrow::DataType> type;
  std::function<arrow::Status(arrow::ArrayBuilder&, const Value&)> append;
};

template <typename Builder, typename Convert>
ColumnEncoder encoder(std::shared_ptr<arrow::DataType> type, const Convert& convert) {
  return {std::move(type), [convert](arrow::ArrayBuilder& builder, const Value& value) {
            return static_cast<Builder&>(builder).Append(convert(value));
          }};
}

template <typename Number>
Number number_of(const Value& value) {
  return value.kind == Value::Kind::Real ? static_cast<Number>(value.as_real()) : static_cast<Number>(value.number);
}

std::int32_t unix_day_of(const Value& value) {
  if (is_finite_time(value.number)) return static_cast<std::int32_t>(value.number + kUnixDaysBeforeEpoch);
  return value.number > 0 ? kInfiniteArrowDay : -kInfiniteArrowDay;
}

std::int64_t unix_micros_of(const Value& value) {
  if (is_finite_time(value.number)) return value.number + kUnixMicrosBeforeEpoch;
  return value.number > 0 ? kInfiniteArrowTime : -kInfiniteArrowTime;
}

template <typename Builder>
ColumnEncoder decimal_encoder(int precision, int scale) {
  return encoder<Builder>(std::make_shared<typename Builder::TypeClass>(precision, scale), [scale](const Value& value) {
    typename Builder::ValueType digits;
    std::int32_t written_precision = 0;
    std::int32_t written_scale = 0;
    check(Builder::ValueType::FromString(value.bytes, &digits, &written_precision, &written_scale));
    return checked(digits.Rescale(written_scale, scale));
  });
}

ColumnEncoder text_encoder() {
  return encoder<arrow::StringBuilder>(arrow::utf8(), [text = std::make_shared<Bytes>()](const Value& value) {
    text->clear();
    append_text(*text, value);
    return text->view();
  });
}

ColumnEncoder encoder_for(const ColumnType& type) {
  switch (type.type) {
    case Type::Integer:
      if (type.bits == 16) return encoder<arrow::Int16Builder>(arrow::int16(), number_of<std::int16_t>);
      if (type.bits == 32) return encoder<arrow::Int32Builder>(arrow::int32(), number_of<std::int32_t>);
      return encoder<arrow::Int64Builder>(arrow::int64(), number_of<std::int64_t>);
    case Type::Real:
      if (type.bits == 32) return encoder<arrow::FloatBuilder>(arrow::float32(), number_of<float>);
      return encoder<arrow::DoubleBuilder>(arrow::float64(), number_of<double>);
    case Type::Decimal:
      if (type.precision > arrow::Decimal128Type::kMaxPrecision) {
        return decimal_encoder<arrow::Decimal256Builder>(*type.precision, type.scale);
      }
      return decimal_encoder<arrow::Decimal128Builder>(type.precision.value(), type.scale);
    case Type::Boolean: return encoder<arrow::BooleanBuilder>(arrow::boolean(), number_of<bool>);
    case Type::Date: return encoder<arrow::Date32Builder>(arrow::date32(), unix_day_of);
    case Type::Timestamp:
    case Type::Instant:
      return encoder<arrow::TimestampBuilder>(
          arrow::timestamp(arrow::TimeUnit::MICRO, type.type == Type::Instant ? "UTC" : ""), unix_micros_of);
    case Type::Blob: return encoder<arrow::BinaryBuilder>(arrow::binary(), std::mem_fn(&Value::bytes));
    default: return text_encoder();
  }
}

typed::Frame receive_spooled(const File& frames, Bytes& payload) {
  const std::optional<typed::Frame> frame = typed::receive(frames, payload);
  if (!frame) throw internal_error("the spooled rows are cut off");
  return *frame;
}

void append_rows(arrow::RecordBatchBuilder& batch, const std::vector<ColumnEncoder>& encoders, std::string_view rows) {
  for (const char* in = rows.data(); in != rows.data() + rows.size();) {
    for (int place = 0; const ColumnEncoder& column : encoders) {
      arrow::ArrayBuilder& builder = *batch.GetField(place++);
      const Value value = take_cell(in);
      check(value.has_content() ? column.append(builder, value) : builder.AppendNull());
    }
  }
}

}  // namespace

void write_rows_as_parquet(const File& frames, const File& parquet) {
  Bytes payload;
  receive_spooled(frames, payload);
  std::vector<ColumnEncoder> encoders;
  arrow::FieldVector fields;
  const std::vector<Field> columns = typed::decode_fields(payload.view()).value();
  for (const Field& field : columns) {
    encoders.push_back(encoder_for(field.type.value()));
    fields.push_back(arrow::field(field.name, encoders.back().type));
  }

  arrow::MemoryPool* pool = arrow::system_memory_pool();
  const std::shared_ptr<arrow::Schema> schema = arrow::schema(fields);
  const auto batch = checked(arrow::RecordBatchBuilder::Make(schema, pool));
  const auto file = checked(arrow::io::FileOutputStream::Open(::dup(parquet.descriptor())));
  parquet::WriterProperties::Builder properties;
  properties.memory_pool(pool)->compression(parquet::Compression::SNAPPY)->enable_page_checksum();
  const auto writer = checked(parquet::arrow::FileWriter::Open(*schema, pool, file, properties.build()));

  for (std::size_t group_bytes = 0; receive_spooled(frames, payload) == typed::Frame::Rows;) {
    if (group_bytes >= kRowGroupBytes) {
      check(writer->NewBufferedRowGroup());
      group_bytes = 0;
    }
    group_bytes += payload.size();
    append_rows(*batch, encoders, payload.view());
    check(writer->WriteRecordBatch(*checked(batch->Flush())));
  }
  check(writer->Close());
  check(file->Close());
}

}  // namespace upsert
