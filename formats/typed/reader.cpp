#include "formats/typed/reader.h"

#include <algorithm>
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

/// A place in a typed record file, which is between two frames unless a payload is still to be taken.
class FramePosition {
 public:
  explicit FramePosition(const File& file) : file_(&file), size_(file.size()) {}

  FrameHead take_head() {
    FrameHead::Encoded bytes{};
    take(bytes);
    const FrameHead head = FrameHead::decode(bytes);
    if (head.size > size_ - offset) refuse_damaged_records(*file_);
    // A frame ends with the record that fills it, so only a record past the limit can make one this long.
    if (head.size > kMaxRecordBytes + RecordBuffer::kFullBytes) refuse_long_record(*file_, 0);
    return head;
  }

  void take(std::span<char> buffer) {
    if (file_->read_at(offset, buffer) < buffer.size()) refuse_damaged_records(*file_);
    offset += buffer.size();
  }

  double progress() const { return share_read(offset, size_); }

  std::uint64_t offset = 0;

 private:
  const File* file_;
  std::uint64_t size_;
};

class FrameCutter final : public Cutter {
 public:
  FrameCutter(FramePosition position, std::uint64_t line) : position_(position), line_(line) {}

  std::optional<Cut> next(std::size_t size) override {
    Cut cut{{position_.offset, 0, line_}};
    for (bool is_counted = false; !ended_ && (is_counted || cut.slice.size < size);) {
      const FrameHead head = position_.take_head();
      ended_ = head.frame == Frame::End;
      is_counted = head.frame == Frame::Count && head.size == sizeof(std::uint64_t);
      is_counted ? void(cut.line_ends += take_count()) : void(position_.offset += head.size);
      cut.slice.size = position_.offset - cut.slice.offset;
    }
    line_ += cut.line_ends;
    return cut.slice.size == 0 ? std::nullopt : std::optional(std::move(cut));
  }

  double progress() const override { return position_.progress(); }

 private:
  /// A count that is too low makes the slice's reader give up, and one that is too high must not overflow a sum.
  std::uint64_t take_count() {
    std::array<char, sizeof(std::uint64_t)> bytes{};
    position_.take(bytes);
    const char* count = bytes.data();
    return std::min<std::uint64_t>(encoding::take_fixed<std::uint64_t>(count), RecordBuffer::kFullBytes);
  }

  FramePosition position_;
  std::uint64_t line_;
  bool ended_ = false;
};

/// Gives the file's first frame, and then all the others or those of one slice.
class FileFrames final : public FrameSource {
 public:
  FileFrames(const File& file, std::optional<Slice> slice) : position_(file), slice_(slice) {}

  Frame receive(Bytes& payload) override {
    if (slice_ && position_.offset >= slice_->offset + slice_->size) return Frame::End;
    const FrameHead head = position_.take_head();
    payload.clear();
    position_.take({payload.extend(head.size), head.size});
    if (slice_) position_.offset = std::max(position_.offset, slice_->offset);
    return head.frame;
  }

  double progress() const override { return position_.progress(); }

  std::shared_ptr<RemainingLines> hand_over(std::uint64_t records, std::size_t /*fields*/) override {
    return std::make_shared<RemainingLines>(
        RemainingLines{{.records = LineSyntax::Records::Typed}, std::make_unique<FrameCutter>(position_, records + 1)});
  }

 private:
  FramePosition position_;
  std::optional<Slice> slice_;
};

class TypedSource final : public RecordSource {
 public:
  TypedSource(const File& file, std::unique_ptr<FrameSource> frames, std::uint64_t line)
      : file_(file), frames_(std::move(frames)) {
    frames_->receive(frame_);
    std::optional<std::vector<Field>> fields = typed::decode_fields(frame_.view());
    if (!fields) refuse_damaged_records(file);
    if (fields->empty()) refuse_empty_file(file);
    if (fields->size() > kMaxColumns) refuse_many_columns(file, 0);
    fields_ = std::move(*fields);
    cells_.resize(fields_.size());
    record_ = {line - 1, cells_};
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

  bool is_within_line() const override { return next_ != end_; }
  bool needs_helper() const override { return frames_->needs_helper(); }
  std::shared_ptr<RemainingLines> hand_over() override {
    std::shared_ptr<RemainingLines> rest =
        is_within_line() || ended_ ? nullptr : frames_->hand_over(record_.line, fields_.size());
    for (std::size_t i = 0; rest && i < fields_.size(); ++i) rest->syntax.names.push_back(fields_[i].name);
    return rest;
  }

 private:
  bool receive_records() {
    Frame frame = ended_ ? Frame::End : Frame::Count;
    while (frame == Frame::Count) frame = frames_->receive(frame_);
    ended_ = frame == Frame::End;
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

std::unique_ptr<RecordSource> read_frames(const File& file, std::unique_ptr<FrameSource> frames, std::uint64_t line) {
  return std::make_unique<TypedSource>(file, std::move(frames), line);
}

bool is_typed_file(const File& file) {
  std::array<char, typed::kSignature.size()> start{};
  return std::string_view(start.data(), file.read_at(sizeof(FrameHead::Encoded), start)) == typed::kSignature;
}

std::unique_ptr<RecordSource> read_typed_file(const File& file) {
  return read_frames(file, std::make_unique<FileFrames>(file, std::nullopt));
}

std::unique_ptr<RecordSource> read_typed_slice(const File& file, const Slice& slice) {
  return read_frames(file, std::make_unique<FileFrames>(file, slice), slice.line);
}

}  // namespace upsert
