#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/base/problem.h"
#include "core/rows/cells.h"
#include "core/values/calendar.h"
#include "core/values/decimal.h"
#include "formats/parquet/helper_process.h"
#include "formats/parquet/parquet.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

using typed::Frame;

constexpr int kMostParquetDigits = 76;

/// The types that a column could be written as, best first. Text, which holds anything, is left out.
std::vector<ColumnType> candidate_types(const ColumnType& type) {
  if (type.as_text) return {};
  switch (type.type) {
    case Type::Text:
    case Type::TimeOfDay:
    case Type::Other: return {};
    case Type::Uuid:
      if (!type.stores.uuids) return {{Type::Blob}};
      return {};
    case Type::Untyped: return {{Type::Integer}, {Type::Real}, {Type::Blob}};
    case Type::Decimal:
      if (!type.stores.decimals) return {{Type::Real}};
      // A decimal with no declared scale keeps each value's own, which Parquet cannot.
      if (!type.precision || type.precision > kMostParquetDigits || type.scale < 0 || type.scale > type.precision) {
        return {};
      }
      return {type};
    default: return {type};
  }
}

bool parquet_type_holds(const ColumnType& type, const Value& value) {
  using enum Value::Kind;
  constexpr std::int64_t kWidestExactInteger = 999'999'999'999'999;
  // Parquet counts from 1970, so the last thirty years of PostgreSQL's range overflow.
  constexpr std::int64_t kLastMicros = kEndOfTime - kUnixDaysBeforeEpoch * kMicrosPerDay;
  switch (value.kind) {
    case Absent:
    case Null: return true;
    case Integer:
      if (type.type == Type::Real) return value.number >= -kWidestExactInteger && value.number <= kWidestExactInteger;
      return type.type == Type::Integer;
    case Real: return type.type == Type::Real;
    case Boolean: return type.type == Type::Boolean;
    case Date: return type.type == Type::Date;
    case Timestamp:
    case Instant:
      return type.type == (value.kind == Instant ? Type::Instant : Type::Timestamp) &&
             (value.number < kLastMicros || value.number == kEndOfTime);
    case Decimal: return type.type == Type::Decimal && upsert::Decimal::parse(value.bytes);
    case Text: return false;
    case Blob: return type.type == Type::Blob;
  }
  return false;
}

class ParquetSink final : public RecordSink {
 public:
  explicit ParquetSink(Output output) : output_(std::move(output)) {
    find_parquet_helper();  // Report a missing helper before the table is read.
    for (const OutputColumn& column : output_.columns) candidates_.push_back(candidate_types(column.type));
    send_fields();
  }

  void write(std::span<const Value> row) override {
    for (std::size_t place = 0; place < row.size(); ++place) {
      const OutputColumn& column = output_.columns[place];
      const Value value = as_typed(column.type, row[place]);
      if (value.kind == Value::Kind::Text) require_utf8(column, value.bytes);
      std::erase_if(candidates_[place], [&](const ColumnType& type) { return !parquet_type_holds(type, value); });
      append_cell(rows_, value);
    }
    if (rows_.size() >= kMebibyte) send_rows();
  }

  void finish() override {
    send_rows();
    typed::send(spool_, Frame::End);
    rewind();
    send_fields();
    rewind();
    HelperProcess(spool_, &output_.file).receive(rows_);
  }

 private:
  /// The frame's length does not depend on the types, so the final Fields frame can overwrite the first one.
  void send_fields() {
    std::vector<Field> fields;
    fields.reserve(candidates_.size());
    for (const std::vector<ColumnType>& types : candidates_) {
      fields.push_back({output_.columns[fields.size()].name, types.empty() ? ColumnType{} : types.front()});
    }
    typed::send(spool_, Frame::Fields, typed::encode_fields(fields).view());
  }

  void send_rows() {
    if (!rows_.empty()) typed::send(spool_, Frame::Rows, rows_.view());
    rows_.clear();
  }

  void rewind() const {
    if (::lseek(spool_.descriptor(), 0, SEEK_SET) != 0) throw_errno("rewind " + spool_.name());
  }

  Output output_;
  File spool_ = File::temporary();
  std::vector<std::vector<ColumnType>> candidates_;  ///< For each column, the types that hold all its values so far.
  Bytes rows_;
};

}  // namespace

std::unique_ptr<RecordSink> write_parquet(Output output) { return std::make_unique<ParquetSink>(std::move(output)); }

}  // namespace upsert
