#include "formats/csv/quote_problems.h"

#include <fmt/format.h>

#include "core/base/problem.h"
#include "formats/stream/file_limits.h"

namespace upsert {

const Problem* text_after_quote_defect() {
  static const Problem defect{
      "bad-quote"_code,
      "text follows a closing quote",
      {offer({"quote", ""}, "if quotes are data, give {}"), offer(any_value("escape"), "if they are escaped, {}")}};
  return &defect;
}

void check_open_quote(const TextWindow& window, const OpenQuote& quote) {
  static const Hint hint = offer({"quote", ""}, "if quotes are data, give {}");
  if (window.is_last()) {
    refuse(window.file(), quote.line, "bad-quote"_code,
           "a quote opens here and is never closed, so the file may be cut", hint);
  }
  // A quote that opens late in a long record is not what made the record long.
  if (window.is_too_long(quote.row_start) && window.text().size() - quote.place > kMaxRecordBytes / 2) {
    refuse(window.file(), quote.line, "bad-quote"_code,
           fmt::format("a quote opens here and is not closed within a record's limit of {} MiB",
                       kMaxRecordBytes / kMebibyte),
           hint);
  }
}

}  // namespace upsert
