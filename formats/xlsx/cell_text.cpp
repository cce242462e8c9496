#include "formats/xlsx/cell_text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <charconv>
#include <utility>

#include "formats/stream/file_limits.h"
#include "formats/xlsx/xml.h"

namespace upsert {
namespace {

constexpr std::size_t kEscapeLength = 7;

/// The UTF-16 code unit of the escape that `text` starts with.
std::optional<char16_t> escaped_unit(std::string_view text) {
  if (!text.starts_with("_x") || text.size() < kEscapeLength || text[kEscapeLength - 1] != '_') return std::nullopt;
  std::uint16_t unit = 0;
  const char* end = &text[kEscapeLength - 1];
  if (std::from_chars(&text[2], end, unit, 16).ptr != end) return std::nullopt;
  return unit;
}

/// The closing underscore is not required, since the next character's escape might supply it.
bool starts_like_escape(std::string_view text) {
  return text.starts_with("_x") && escaped_unit(std::string(text.substr(0, kEscapeLength - 1)) + '_');
}

/// Takes one escaped character, which may be a surrogate pair, off the front of `text`.
std::optional<utf8proc_int32_t> take_escaped_character(std::string_view& text) {
  const std::optional<char16_t> first = escaped_unit(text);
  if (!first) return std::nullopt;
  if (utf8proc_codepoint_valid(*first)) {
    text.remove_prefix(kEscapeLength);
    return *first;
  }
  const char16_t second = escaped_unit(text.substr(kEscapeLength)).value_or(0);
  if (*first >= 0xDC00 || second < 0xDC00 || second > 0xDFFF) return std::nullopt;
  text.remove_prefix(2 * kEscapeLength);
  return 0x10000 + (*first - 0xD800) * 0x400 + (second - 0xDC00);
}

/// Pauses after each string, which it has appended to `text`.
class SharedStringParser final : public XmlParser {
 public:
  SharedStringParser(const File& file, std::unique_ptr<ByteSource> xml, Bytes& text)
      : XmlParser(file, std::move(xml)), text_(text) {}

 private:
  void on_start(std::string_view name, XmlAttributes /*attributes*/) override { runs_.on_start(name); }
  void on_text(std::string_view text) override {
    if (runs_.is_in_text()) text_.append(text);
  }
  void on_end(std::string_view name) override {
    runs_.on_end(name);
    if (name == "si") pause();
  }

  Bytes& text_;
  TextRuns runs_;
};

}  // namespace

void unescape_cell_text(Bytes& text, std::size_t start) {
  const std::size_t first = text.view().find("_x", start);
  if (first == std::string_view::npos) return;
  char* next = text.data() + first;
  for (std::string_view rest = text.view().substr(first); !rest.empty();) {
    if (const std::optional<utf8proc_int32_t> character = take_escaped_character(rest)) {
      next += utf8proc_encode_char(*character, reinterpret_cast<utf8proc_uint8_t*>(next));
    } else {
      *next++ = rest.front();
      rest.remove_prefix(1);
    }
  }
  text.advance_to(next);
}

std::string escape_cell_text(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    std::size_t length = 1;
    if (text.starts_with("\uFFFE") || text.starts_with("\uFFFF")) {
      escaped += text.starts_with("\uFFFE") ? "_xFFFE_" : "_xFFFF_";
      length = 3;
    } else if ((byte < ' ' && byte != '\t' && byte != '\n') || starts_like_escape(text)) {
      escaped += fmt::format("_x{:04X}_", byte);
    } else {
      escaped += text.front();
    }
    text.remove_prefix(length);
  }
  return escaped;
}

SharedStrings::SharedStrings(const File& file, std::unique_ptr<ByteSource> xml, std::uint64_t size) {
  if (size > kMaxSharedStringBytes) {
    refuse(file, 0, "too-large"_code, "the workbook's shared strings are larger than the limit of 1 GiB",
           "save the sheet as CSV");
  }
  text_.room(size);  // Only the pages that are used cost memory, and growing would copy them.
  for (SharedStringParser parser(file, std::move(xml), text_); parser.parse();) {
    unescape_cell_text(text_, starts_.back());
    starts_.push_back(static_cast<std::uint32_t>(text_.size()));
  }
}

}  // namespace upsert
