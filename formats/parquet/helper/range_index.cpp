#include "formats/parquet/helper/range_index.h"

#include <arrow/util/key_value_metadata.h>
#include <simdjson.h>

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

std::optional<RangeIndex> find_range_index(const parquet::FileMetaData& file) {
  const auto& metadata = file.key_value_metadata();
  const int place = metadata ? metadata->FindKey("pandas") : -1;
  if (place < 0) return std::nullopt;
  try {
    // The on-demand parser passes over the rest, where Python may have written NaN.
    const simdjson::padded_string json(metadata->value(place));
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(json);
    simdjson::ondemand::object index = document.at_pointer("/index_columns/0").get_object();
    if (index["kind"].get_string().value() != "range") return std::nullopt;
    const RangeIndex range{.name = std::string(index["name"].get_string().value()),
                           .start = index["start"].get_int64().value(),
                           .step = index["step"].get_int64().value()};
    if (range.name.empty() || range.step == 0) return std::nullopt;
    const std::uint64_t length = range_length(range.start, index["stop"].get_int64().value(), range.step);
    return length == static_cast<std::uint64_t>(file.num_rows()) ? std::optional(range) : std::nullopt;
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;  // The index has no name, or is stored as an ordinary column.
  }
}

}  // namespace upsert
