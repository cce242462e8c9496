#include "formats/typed/writer.h"

#include <utility>

#include "core/base/cancellation.h"
#include "formats/typed/frames.h"

namespace upsert {

TypedWriter::TypedWriter(const File& file, std::span<const Field> fields) : file_(file) {
  typed::send(file_, typed::Frame::Fields, typed::encode_fields(fields).view());
}

void TypedWriter::finish() {
  flush(records_);
  typed::send(file_, typed::Frame::End);
}

void TypedWriter::flush(RecordBuffer& records) {
  throw_if_cancelled();
  typed::send_plain(file_, typed::Frame::Count, std::exchange(records.count_, 0));
  typed::send(file_, typed::Frame::Records, records.bytes_.view());
  flushed_ += records.bytes_.size();
  records.bytes_.clear();
}

}  // namespace upsert
