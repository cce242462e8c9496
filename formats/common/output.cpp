#include "formats/common/output.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/comparer.h"
#include "core/values/time_spelling.h"
#include "formats/stream/encoding.h"

namespace upsert {

Value as_shown(const ColumnType& type, const Value& value) {
  const bool is_bit = value.kind == Value::Kind::Integer && (value.number == 0 || value.number == 1);
  if (is_bit && type.type == Type::Boolean) return Value::boolean(value.number == 1);
  return value.kind == Value::Kind::Real ? presentable(type, value) : value;
}

Value as_typed(const ColumnType& type, const Value& value) {
  const bool holds_times = !type.as_text && (type.type == Type::Date || type.type == Type::Timestamp);
  if (!holds_times || value.kind != Value::Kind::Text) return as_shown(type, value);
  const std::optional<ClockTime> time = parse_clock_time(value.bytes);
  if (!time || time->offset || value.bytes.find('-') != 4) return value;
  if (type.type == Type::Timestamp) return {Value::Kind::Timestamp, time->micros};
  return time->micros % kMicrosPerDay == 0 ? Value{Value::Kind::Date, day_of(time->micros)} : value;
}

void require_utf8(const OutputColumn& column, std::string_view text) {
  if (valid_utf8_length(text) == text.size()) return;
  throw Failure(ErrorKind::Internal, Problem{.code = "not-utf8"_code,
                                             .message = fmt::format("{} is not UTF-8", in_quotes(printable(text))),
                                             .hint = "a .csv file takes any bytes",
                                             .column = column.name});
}

std::optional<std::size_t> place_to_mark_null_row(std::span<const OutputColumn> columns, std::span<const Value> row) {
  if (std::ranges::any_of(row, &Value::has_content)) return std::nullopt;
  for (std::size_t place = 0; place < columns.size(); ++place) {
    const Type type = columns[place].type.type;
    const bool may_be_empty = type == Type::Text || type == Type::Untyped || type == Type::Blob || type == Type::Other;
    if (!may_be_empty) return place;
  }
  return std::nullopt;
}

void TextSink::write(std::span<const Value> row) {
  constexpr std::size_t kWriteBytes = std::size_t{256} * 1024;
  append_row(row);
  if (pending_.size() < kWriteBytes) return;
  content_->write(pending_.view());
  pending_.clear();
}

void TextSink::finish() {
  append_ending();
  content_->write(pending_.view());
  content_->finish();
}

}  // namespace upsert
