#include "formats/arrow/pandas_index.h"

#include <simdjson.h>

#include <algorithm>

namespace upsert {
namespace {

/// The length of Python's `range(start, stop, step)`. The step must not be 0.
std::uint64_t range_length(std::int64_t start, std::int64_t stop, std::int64_t step) {
  if (step > 0 ? start >= stop : start <= stop) return 0;
  const auto distance = [](std::int64_t from, std::int64_t to) {
    return static_cast<std::uint64_t>(std::max(from, to)) - static_cast<std::uint64_t>(std::min(from, to));
  };
  return (distance(start, stop) - 1) / distance(0, step) + 1;
}

}  // namespace

std::optional<RangeIndex> find_range_index(std::string_view pandas_metadata, std::uint64_t rows) {
  if (pandas_metadata.empty()) return std::nullopt;
  try {
    // The on-demand parser passes over the rest, where Python may have written NaN.
    const simdjson::padded_string json(pandas_metadata);
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(json);
    simdjson::ondemand::object index = document.at_pointer("/index_columns/0").get_object();
    if (index["kind"].get_string().value() != "range") return std::nullopt;
    RangeIndex range{.name = std::string(index["name"].get_string().value()),
                     .start = index["start"].get_int64().value(),
                     .step = index["step"].get_int64().value()};
    if (range.name.empty() || range.step == 0) return std::nullopt;
    if (range_length(range.start, index["stop"].get_int64().value(), range.step) != rows) return std::nullopt;
    return range;
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;  // The index has no name, or is stored as an ordinary column.
  }
}

bool holds_row_numbers(const ArrowType& column) {
  return column.name == "__index_level_0__" && column.id == ArrowType::Id::Signed;
}

}  // namespace upsert
