#include "formats/stream/line_cutter.h"

#include <algorithm>
#include <cstring>

#include "core/base/problem.h"

namespace upsert {
namespace {

/// Past this much text with no even count of quotes, one of the quotes is most likely an inch mark or the like.
constexpr std::size_t kLongestQuotedGuess = 1U << 20U;
constexpr std::size_t kLargestSlice = 4U << 20U;
constexpr std::size_t kFinderPadding = 64;

}  // namespace

LineCutter::LineCutter(DecodedText text, std::uint64_t line, std::optional<char> quote)
    : text_(std::move(text)), line_(line), quote_(quote), quotes_(std::string(1, quote.value_or('"'))) {}

std::optional<LineCutter::Cut> LineCutter::next(std::size_t size) {
  const std::size_t end = find_end(size);
  if (end == 0) return std::nullopt;
  const std::string_view text = buffer_.view().substr(0, end);
  Cut cut{{text_.offset.value_or(0), end, line_}, count_line_ends(text)};
  if (text_.offset) {
    *text_.offset += end;
  } else {
    cut.copy = File::temporary();
    cut.copy->write(text);
  }
  line_ += cut.line_ends;
  std::memmove(buffer_.data(), buffer_.data() + end, buffer_.size() - end);
  buffer_.truncate(buffer_.size() - end);
  return cut;
}

void LineCutter::fill(std::size_t size) {
  const std::size_t wanted = is_exhausted_ ? 0 : size - std::min(size, buffer_.size());
  char* room = buffer_.room(wanted + kFinderPadding);
  const std::size_t count = text_.bytes->read({room, wanted});
  buffer_.advance_to(room + count);
  std::fill_n(room + count, kFinderPadding, '\0');
  is_exhausted_ |= count < wanted;
}

std::size_t LineCutter::find_end(std::size_t size) {
  for (; size <= kLargestSlice; size *= 2) {
    fill(size);
    if (is_exhausted_) return buffer_.size();
    std::size_t end = last_end_outside_quotes();
    if (end == 0 && size >= kLongestQuotedGuess) end = buffer_.view().rfind('\n') + 1;
    if (end > 0) return end;
  }
  throw internal_error("the text cannot be cut into slices");
}

std::size_t LineCutter::last_end_outside_quotes() {
  const std::string_view text = buffer_.view();
  bool is_quoted = false;
  if (quote_ && text.find(*quote_) != std::string_view::npos) {
    quotes_.mark(text);
    is_quoted = quotes_.count() % 2 == 1;
  }
  for (std::size_t end = text.size(); end > 0; --end) {
    if (text[end - 1] == '\n' && !is_quoted) return end;
    if (text[end - 1] == quote_) is_quoted = !is_quoted;
  }
  return 0;
}

std::uint64_t LineCutter::count_line_ends(std::string_view text) {
  line_feeds_.mark(text);
  std::uint64_t count = line_feeds_.count();
  if (text.find('\r') == std::string_view::npos) return count;
  carriage_returns_.mark(text);
  ByteFinder::Cursor marks = carriage_returns_.from(0);
  for (std::size_t place = marks.next(); place < text.size(); place = marks.next()) {
    count += text.substr(place).starts_with("\r\n") ? 0 : 1;
  }
  return count;
}

}  // namespace upsert
