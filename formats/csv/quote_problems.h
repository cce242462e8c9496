// What both scanners say about quotes that do not pair up.
#pragma once

#include <cstdint>

#include "core/base/problem.h"
#include "formats/stream/text_window.h"

namespace upsert {

/// The defect of a row that has text between a closing quote and the end of its cell.
const Problem* text_after_quote_defect();

/// A quote that is still open where the window ends.
struct OpenQuote {
  std::size_t row_start = 0;  ///< Where the quote's row starts in the window.
  std::size_t place = 0;      ///< Where the quote is in the window.
  std::uint64_t line = 0;
};

/// Refuses the file if it ends here, or if the quote has made its record too long. Otherwise more text may close it.
void check_open_quote(const TextWindow& window, const OpenQuote& quote);

}  // namespace upsert
