#include "formats/arrow/arrow_stream.h"

#include <fmt/format.h>

#include <system_error>
#include <utility>

#include "core/base/cancellation.h"
#include "core/base/text.h"
#include "formats/arrow/arrow_records.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

void check_stream(int status, ArrowArrayStream& stream, const File& copy, std::int64_t rows) {
  throw_if_cancelled();  // A cancelled client may have made the stream fail.
  if (status == 0) return;
  const char* message = stream.get_last_error(&stream);
  const std::string cause = message != nullptr ? message : std::generic_category().message(status);
  refuse(copy, 0, "stream-failed"_code,
         fmt::format("the stream failed after {}: {}", counted(static_cast<std::uint64_t>(rows), "row"), cause));
}

ArrowRecords records_of_stream(ArrowArrayStream& stream, const File& copy) {
  Owned<ArrowSchema> schema;
  check_stream(stream.get_schema(&stream, &schema), stream, copy, 0);
  ArrowType row_type = parse_arrow_type(schema);
  if (row_type.id != ArrowType::Id::Struct) {
    refuse(copy, 0, "unreadable-file"_code, "the stream holds one column's values, and not a table",
           "make a frame of the column");
  }
  ArrowRecords records(std::move(row_type));
  if (records.fields().size() > kMaxColumns) refuse_many_columns(copy, 0);
  return records;
}

}  // namespace

std::optional<File> drain_arrow_stream(ArrowArrayStream& stream, const std::string& name,
                                       const std::function<void(std::uint64_t rows)>& progress) {
  const File spool = File::temporary();
  File copy = spool.duplicate(name);  // Under its own name, the spool tells where a full disk is.
  const ArrowRecords records = records_of_stream(stream, copy);
  TypedWriter out(spool, records.fields());
  std::int64_t rows = 0;
  for (;;) {
    Owned<ArrowArray> batch;
    check_stream(stream.get_next(&stream, &batch), stream, copy, rows);
    if (batch.release == nullptr) break;
    if (records.fields().empty() && batch.length > 0)
      refuse(copy, 0, "unreadable-file"_code, "the table has rows, but no columns");
    try {
      records.write(batch, rows, out);
    } catch (const MalformedArray& error) {
      refuse(copy, 0, "unreadable-file"_code, error.what());
    }
    rows += batch.length;
    progress(static_cast<std::uint64_t>(rows));
  }
  out.finish();
  if (records.fields().empty()) return std::nullopt;
  return copy;
}

}  // namespace upsert
