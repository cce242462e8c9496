// The text of a workbook's cells, which may come in runs, carry phonetic hints and hide characters as `_x000D_`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/file.h"
#include "formats/stream/byte_source.h"

namespace upsert {

/// Follows the elements inside a string, and says when their text is part of it.
class TextRuns {
 public:
  void on_start(std::string_view name) { toggle(name, true); }
  void on_end(std::string_view name) { toggle(name, false); }
  bool is_in_text() const { return in_text_ && !in_phonetic_hint_; }

 private:
  void toggle(std::string_view name, bool inside) {
    if (name == "t") in_text_ = inside;
    if (name == "rPh") in_phonetic_hint_ = inside;
  }

  bool in_text_ = false;
  bool in_phonetic_hint_ = false;
};

/// Turns each `_xHHHH_` from `start` on into its character, in place.
void unescape_cell_text(Bytes& text, std::size_t start);

/// `text` with an escape for each character that XML would lose, and for each underscore that would start one.
std::string escape_cell_text(std::string_view text);

/// The workbook's table of texts, held in memory.
class SharedStrings {
 public:
  SharedStrings() = default;
  /// Reads the shared-strings part `xml`. Refuses the file if the part's `size` exceeds kMaxSharedStringBytes.
  SharedStrings(const File& file, std::unique_ptr<ByteSource> xml, std::uint64_t size);

  std::optional<std::string_view> find(std::size_t index) const {
    if (index >= starts_.size() - 1) return std::nullopt;
    return text_.view().substr(starts_[index], starts_[index + 1] - starts_[index]);
  }

 private:
  Bytes text_;
  std::vector<std::uint32_t> starts_{0};  ///< The offset of each string, then the end of the last.
};

}  // namespace upsert
