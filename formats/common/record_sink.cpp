#include "formats/common/record_sink.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/text.h"

namespace upsert {

SinkCaveats& SinkCaveats::operator+=(const SinkCaveats& other) {
  formulas += other.formulas;
  numbers_as_text.insert(other.numbers_as_text.begin(), other.numbers_as_text.end());
  return *this;
}

void SinkCaveats::append_notices(Notices& notices) const {
  if (formulas > 0) {
    notices.push_back({"formulas-written"_code,
                       fmt::format("a spreadsheet would run {} starting with = as a formula; in .xlsx, text stays text",
                                   counted(formulas, "text cell"))});
  }
  for (const std::string& column : numbers_as_text) {
    notices.push_back({"numbers-as-text"_code,
                       fmt::format("column {} is written as text, because a sheet would change some of its numbers",
                                   in_quotes(column))});
  }
}

}  // namespace upsert
