#include "formats/typed/reader.h"

#include <array>
#include <utility>
#include <vector>

#include "core/rows/cells.h"
#include "formats/stream/byte_source.h"
#include "formats/stream/encoding.h"
#include "formats/stream/file_limits.h"
#include "formats/typed/writer.h"

namespace upsert {
namespace {

using typed::Frame;
using typed::FrameHead;

[[noreturn]] void refuse_damaged_records(const File& file) {
  refuse(file, 0, "damaged-file"_code, "the records are damaged or cut off");
}

bool is_all_utf8(std::string_view bytes) { return valid_utf8_length(bytes) == bytes.size(); }

class FileFrames final : public FrameSource {
 public:
  explicit FileFrames(const File& file) : file_(file), size_(file.size()) {}

  Frame receive(Bytes& payload) override {
    FrameHead::Encoded bytes{};
    read(bytes);
    const FrameHead head = FrameHead::decode(bytes);
    if (head.size > size_ - offset_) refuse_damaged_records(file_);
    // A frame ends with the record that fills it, so only a record past the limit can make one this long.
    if (head.size > kMaxRecordBytes + RecordBuffer::kFullBytes) refuse_long_record(file_, 0);
    payload.clear();
    read({payload.extend(head.size), head.size});
    return head.frame;
  }

  double progress() const override { return share_read(offset_, size_); }

 private:
  void read(std::span<char> buffer) {
    if (file_.read_at(offset_, buffer) < buffer.size()) refuse_damaged_records(file_);
    offset_ += buffer.size();
  }

  const File& file_;
  std::uint64_t size_;
  std::uint64_t offset_ = 0;
};

class TypedSource final : public RecordSource {
 public:
  TypedSource(const File& file, std::unique_ptr<FrameSource> frames) : file_(file), frames_(std::move(frames)) {
    frames_->receive(frame_);
    std::optional<std::vector<Field>> fields = typed::decode_fields(frame_.view());
    if (!fields) refuse_damaged_records(file);
    if (fields->empty()) refuse_empty_file(file);
    if (fields->size() > kMaxColumns) refuse_many_columns(file, 0);
    fields_ = std::move(*fields);
    cells_.resize(fields_.size());
    record_.cells = cells_;
  }

  const Record* next() override {
    while (next_ == end_) {
      if (!receive_records()) return nullptr;
    }
    ++record_.line;
    const char* start = next_;
    for (Cell& cell : cells_) cell = take_record_cell();
    if (static_cast<std::size_t>(next_ - start) > kMaxRecordBytes) refuse_long_record(file_, record_.line);
    if (!is_all_utf8_) mark_bad_text();
    return &record_;
  }

  const std::vector<Field>& fields() const override { return fields_; }
  double progress() const override { return ended_ ? 1 : frames_->progress(); }

 private:
  bool receive_records() {
    ended_ = ended_ || frames_->receive(frame_) == Frame::End;
    if (ended_) return false;
    // Each cell's text lies between two ASCII bytes, so if the whole frame is UTF-8, then so is each cell.
    is_all_utf8_ = is_all_utf8(frame_.view());
    const std::size_t size = frame_.size();
    frame_.append(
        {"\0\0", 2});  // A kind and a length that are cut off end here, and are then found to be past the end.
    next_ = frame_.data();
    end_ = next_ + size;
    return true;
  }

  Cell take_record_cell() {
    const auto kind = static_cast<Cell::Kind>(*next_++);
    const std::uint64_t size = take_length();
    if (kind > Cell::Kind::Error || next_ > end_ || size > static_cast<std::uint64_t>(end_ - next_)) {
      refuse_damaged_records(file_);
    }
    return {kind, {std::exchange(next_, next_ + size), size}};
  }

  /// Unlike `encoding::take_varint`, this stops at a length that no frame could hold.
  std::uint64_t take_length() {
    std::uint64_t length = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(*next_++);
      length |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return length;
    }
    refuse_damaged_records(file_);
  }

  void mark_bad_text() {
    for (Cell& cell : cells_) {
      if (cell.kind != Cell::Kind::Binary && !is_all_utf8(cell.text)) {
        cell = {Cell::Kind::Error, "the text is not valid UTF-8"};
      }
    }
  }

  const File& file_;
  std::unique_ptr<FrameSource> frames_;
  std::vector<Field> fields_;
  Bytes frame_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  bool is_all_utf8_ = true;
  bool ended_ = false;
  std::vector<Cell> cells_;
  Record record_;
};

}  // namespace

std::unique_ptr<RecordSource> read_frames(const File& file, std::unique_ptr<FrameSource> frames) {
  return std::make_unique<TypedSource>(file, std::move(frames));
}

bool is_typed_file(const File& file) {
  std::array<char, typed::kSignature.size()> start{};
  return std::string_view(start.data(), file.read_at(sizeof(FrameHead::Encoded), start)) == typed::kSignature;
}

std::unique_ptr<RecordSource> read_typed_file(const File& file) {
  return read_frames(file, std::make_unique<FileFrames>(file));
}

}  // namespace upsert
