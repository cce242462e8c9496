// Cutting text into slices of whole lines, so that several processes can parse it.
//
// A line end inside a quoted cell does not end a record, and only a parser can be sure which ones those are. The cutter
// guesses by counting quotes. A wrong guess does no harm: the slice before it then ends inside a quote, and so its
// parser refuses it.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/bytes.h"
#include "formats/stream/byte_finder.h"
#include "formats/stream/cutter.h"
#include "formats/stream/encoding.h"

namespace upsert {

class LineCutter final : public Cutter {
 public:
  /// `text` must start between two records, on `line`.
  LineCutter(DecodedText text, std::uint64_t line, std::optional<char> quote);

  /// Also throws if the text has no LF for megabytes.
  std::optional<Cut> next(std::size_t size) override;
  double progress() const override { return text_.bytes->progress(); }

 private:
  void fill(std::size_t size);
  std::size_t find_end(std::size_t size);
  /// The end of the buffer's last line that has an even number of quotes before it, or 0.
  std::size_t last_end_outside_quotes();
  std::uint64_t count_line_ends(std::string_view text);

  DecodedText text_;
  std::uint64_t line_;
  std::optional<char> quote_;
  ByteFinder quotes_;
  ByteFinder line_feeds_{"\n"};
  ByteFinder carriage_returns_{"\r"};
  Bytes buffer_;
  bool is_exhausted_ = false;
};

}  // namespace upsert
