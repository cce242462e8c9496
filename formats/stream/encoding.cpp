#include "formats/stream/encoding.h"

#include <fmt/format.h>
#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"

namespace upsert {
namespace {

using namespace std::string_view_literals;

struct ByteOrderMark {
  std::string_view bytes;
  std::string_view encoding;
};

// UTF-32LE's mark begins with UTF-16LE's, so it comes first.
constexpr std::array<ByteOrderMark, 5> kByteOrderMarks{{{"\xEF\xBB\xBF"sv, "UTF-8"},
                                                        {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                        {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                        {"\xFF\xFE"sv, "UTF-16LE"},
                                                        {"\xFE\xFF"sv, "UTF-16BE"}}};
constexpr std::size_t kLongestMark = 4;
constexpr std::string_view kInvalidUtf8 = "\xFF";

/// Moves as much of `from` as fits into the front of `to`, and shortens both.
void move_bytes(std::string& from, std::span<char>& to) {
  const std::size_t count = from.copy(to.data(), to.size());
  from.erase(0, count);
  to = to.subspan(count);
}

using Iconv = std::unique_ptr<void, decltype(&::iconv_close)>;

Iconv open_iconv(const std::string& encoding) {
  // To iconv, an empty name means the locale's encoding, and a slash can allow it to drop bad bytes.
  if (!encoding.empty() && encoding.find('/') == std::string::npos) {
    iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) != -1) return {converter, &::iconv_close};
  }
  throw setup_error("bad-option"_code, fmt::format("unknown encoding {}", in_quotes(encoding)),
                    offer(any_value("encoding"), "give {} a name that \"iconv -l\" shows, such as cp1252 or utf-16le"));
}

/// glibc's Shift JIS decodes the backslash as a yen sign, which would silently corrupt paths and JSON's escapes.
void require_backslash(const std::string& encoding) {
  std::string ascii = "a\\";
  std::array<char, 16> converted{};
  char* from = ascii.data();
  char* to = converted.data();
  std::size_t left = ascii.size();
  std::size_t room = converted.size();
  ::iconv(open_iconv(encoding).get(), &from, &left, &to, &room);
  const std::string_view read(converted.data(), to);
  if (read.size() < ascii.size() || !read.starts_with('a') || read == ascii) return;
  throw setup_error(
      "bad-encoding"_code,
      fmt::format("the encoding {} would turn each backslash into {}", in_quotes(encoding), in_quotes(read.substr(1))),
      {offer({"encoding", "cp932"}, "for Shift JIS give {}"), "otherwise convert the file with iconv first"});
}

class Transcoder final : public ByteSource {
 public:
  Transcoder(std::unique_ptr<ByteSource> source, const std::string& encoding)
      : source_(std::move(source)), converter_(open_iconv(encoding)) {
    require_backslash(encoding);
  }

  std::size_t read(std::span<char> buffer) override {
    std::span<char> room = buffer;
    for (move_bytes(output_, room); !room.empty() && !ended_; move_bytes(output_, room)) convert_next_piece();
    return buffer.size() - room.size();
  }
  double progress() const override { return source_->progress(); }

 private:
  static constexpr std::size_t kPieceBytes = std::size_t{16} * 1024;
  static constexpr std::size_t kMostGrowth = 16;  // One byte of TSCII can be four characters.

  void convert_next_piece() {
    const std::size_t kept = input_.size();
    input_.resize(kept + kPieceBytes);
    input_.resize(kept + source_->read(std::span(input_).subspan(kept)));
    ended_ = input_.size() == kept;

    std::array<char, kPieceBytes * kMostGrowth> converted;
    char* from = input_.data();
    char* to = converted.data();
    std::size_t left = input_.size();
    std::size_t room = converted.size();
    // A call with no input releases a letter that was held back in case an accent followed.
    const std::size_t result = ::iconv(converter_.get(), ended_ ? nullptr : &from, &left, &to, &room);
    const bool bad = ended_ ? kept > 0 : result == static_cast<std::size_t>(-1) && errno == EILSEQ;
    output_.assign(converted.data(), to);
    input_.erase(0, input_.size() - left);
    if (bad) output_ += kInvalidUtf8;
    ended_ = ended_ || bad;
  }

  std::unique_ptr<ByteSource> source_;
  Iconv converter_;
  std::string input_;
  std::string output_;
  bool ended_ = false;
};

}  // namespace

DecodedText decode_text(std::unique_ptr<ByteSource> bytes, const std::optional<std::string>& encoding) {
  std::string head(kLongestMark, '\0');
  head.resize(bytes->read(head));
  DecodedText text{.encoding = encoding.value_or("UTF-8"), .offset = 0};
  for (const ByteOrderMark& mark : kByteOrderMarks) {
    if (!head.starts_with(mark.bytes)) continue;
    head.erase(0, mark.bytes.size());
    text.encoding = mark.encoding;
    text.offset = mark.bytes.size();
    break;
  }
  const bool is_utf8_already = equal_ignoring_ascii_case(text.encoding, "UTF-8");
  // UTF-16 with no mark would pass for UTF-8 with a zero byte beside each letter.
  if (is_utf8_already && head.find('\0') < 2) head = kInvalidUtf8;
  if (!is_utf8_already || !bytes->is_plain()) text.offset.reset();
  text.bytes = put_back(std::move(head), std::move(bytes));
  if (!is_utf8_already) text.bytes = std::make_unique<Transcoder>(std::move(text.bytes), text.encoding);
  return text;
}

}  // namespace upsert
