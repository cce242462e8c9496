// Reading one of a run's JSON Lines files, line by line.
#pragma once

#include <simdjson.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/file.h"

namespace upsert {

/// A file's lines, each followed by room that simdjson may read into.
class PaddedLines {
 public:
  explicit PaddedLines(const File& file, std::uint64_t start = 0) : file_(&file), offset_(start) {}

  /// Returns nullopt at the end of the file. The last line need not have a line end.
  std::optional<std::string_view> next() {
    constexpr std::size_t kReadSize = 256U << 10U;
    for (;;) {
      const std::string_view rest = buffer_.view().substr(start_);
      const std::size_t end = rest.find('\n');
      if (end != std::string_view::npos || ended_) {
        start_ += end == std::string_view::npos ? rest.size() : end + 1;
        return rest.empty() ? std::nullopt : std::optional(rest.substr(0, end));
      }
      if (start_ > 0) std::ranges::copy(rest, buffer_.data());
      buffer_.truncate(rest.size());
      start_ = 0;
      const std::size_t wanted = std::max(kReadSize, rest.size());
      char* room = buffer_.room(wanted + simdjson::SIMDJSON_PADDING);
      const std::size_t count = file_->read_at(offset_, {room, wanted});
      buffer_.advance_to(room + count);
      offset_ += count;
      ended_ = count < wanted;
    }
  }

  /// Where the next line starts.
  std::uint64_t position() const { return offset_ - (buffer_.size() - start_); }
  void seek(std::uint64_t position) {
    if (position > offset_ || offset_ - position > buffer_.size()) *this = PaddedLines(*file_, position);
    start_ = buffer_.size() - (offset_ - position);
  }

 private:
  const File* file_;
  std::uint64_t offset_;  ///< Of the buffer's end.
  Bytes buffer_;
  std::size_t start_ = 0;
  bool ended_ = false;
};

}  // namespace upsert
