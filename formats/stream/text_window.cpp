#include "formats/stream/text_window.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "formats/stream/encoding.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

constexpr std::size_t kWindowBytes = std::size_t{128} * 1024;  // Small enough to stay in the processor's cache.
constexpr std::size_t kLongestLineEnd = 2;
constexpr std::size_t kLongestCharacter = 4;
constexpr char kControlZ = '\x1A';

}  // namespace

TextWindow::TextWindow(const File& file, std::unique_ptr<ByteSource> bytes, const std::optional<std::string>& encoding)
    : TextWindow(file, decode_text(std::move(bytes), encoding)) {}

DecodedText TextWindow::take_rest(std::size_t position) {
  if (source_.offset) *source_.offset += position;
  source_.bytes = put_back(std::string(buffer_.view().substr(position)), std::move(source_.bytes));
  return std::move(source_);
}

TextWindow::TextWindow(const File& file, DecodedText text) : file_(file), source_(std::move(text)) {
  std::fill_n(buffer_.room(kWindowBytes + kPadding), kPadding, '\0');
}

void TextWindow::slide(std::size_t consumed, std::uint64_t line) {
  throw_if_cancelled();
  if (stopped_at_bad_bytes_) {
    refuse(file_, line + count_line_ends(text().substr(consumed)), "bad-encoding"_code,
           fmt::format("the text is not valid {}", source_.encoding),
           offer(any_value("encoding"), "name the file's encoding, as with {0} cp1252 or {0} utf-16le"));
  }
  if (is_too_long(consumed)) refuse_long_record(file_, line);
  valid_ -= consumed;
  if (source_.offset) *source_.offset += consumed;

  const std::size_t kept = buffer_.size() - consumed;
  std::memmove(buffer_.data(), buffer_.data() + consumed, kept);
  buffer_.truncate(kept);
  const std::size_t most = kMaxRecordBytes + kLongestLineEnd + kLongestCharacter - kept;
  const std::size_t wanted = std::min(std::max(kWindowBytes, kept), most);
  char* room = buffer_.room(wanted + kPadding);
  const std::size_t count = source_.bytes->read({room, wanted});
  buffer_.advance_to(room + count);
  std::fill_n(room + count, kPadding, '\0');
  exhausted_ = count < wanted;
  validate();
}

bool TextWindow::is_too_long(std::size_t start) const { return valid_ - start >= kMaxRecordBytes + kLongestLineEnd; }

void TextWindow::validate() {
  std::string_view fresh = buffer_.view().substr(valid_);
  if (fresh.ends_with(kControlZ)) {
    fresh.remove_suffix(1);  // Held back until more text shows that it is not the file's last byte.
    if (exhausted_) buffer_.truncate(buffer_.size() - 1);
  } else if (!exhausted_) {
    fresh = without_cut_character(fresh);
  }
  const std::size_t good = valid_utf8_length(fresh);
  stopped_at_bad_bytes_ = good < fresh.size();
  valid_ += good;
}

std::uint64_t count_line_ends(std::string_view text) {
  std::uint64_t count = 0;
  char previous = '\0';
  for (const char byte : text) {
    if (byte == '\r' || (byte == '\n' && previous != '\r')) ++count;
    previous = byte;
  }
  return count;
}

}  // namespace upsert
