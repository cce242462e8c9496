// What a format's writer is given, and the rules that writers share.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/bytes.h"
#include "formats/common/record_sink.h"
#include "formats/stream/byte_sink.h"

namespace upsert {

struct OutputColumn {
  std::string name;
  ColumnType type;
};

struct Output {
  const File& file;
  std::unique_ptr<ByteSink> content;  ///< Writes to `file`, compressing if the file type asks for it.
  std::vector<OutputColumn> columns;
};

/// `value` as a text format shows it: SQLite's 1 and 0 in a boolean column are booleans, and a four-byte real is the
/// digits that it stands for.
Value as_shown(const ColumnType& type, const Value& value);
/// `value` as a typed format holds it. This is `as_shown`, except that SQLite's ISO text in a date or timestamp column
/// also becomes a date or a time.
Value as_typed(const ColumnType& type, const Value& value);

/// Throws unless `text`, which SQLite never checks, is UTF-8.
void require_utf8(const OutputColumn& column, std::string_view text);

/// Readers skip a row of empty cells, so an all-NULL row needs a marker. For such a `row`, returns a column in which to
/// write an empty text, which readers notice and which reads back as NULL.
std::optional<std::size_t> place_to_mark_null_row(std::span<const OutputColumn> columns, std::span<const Value> row);

/// The base of a text format's writer, which gathers rows into large writes.
class TextSink : public RecordSink {
 public:
  void write(std::span<const Value> row) final;
  void finish() final;

 protected:
  explicit TextSink(Output output) : content_(std::move(output.content)), columns_(std::move(output.columns)) {}

  virtual void append_row(std::span<const Value> row) = 0;
  virtual void append_ending() {}

  const std::vector<OutputColumn>& columns() const { return columns_; }
  Bytes& out() { return pending_; }

 private:
  std::unique_ptr<ByteSink> content_;
  std::vector<OutputColumn> columns_;
  Bytes pending_;
};

}  // namespace upsert
