// Telling whether the only object of a JSON file is a record, or wraps a list of records.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/common/input.h"

namespace upsert {

enum class JsonShape : std::uint8_t { Plain, Object, EmptyList, RecordList, OtherList };

struct JsonMember {
  std::string name;
  JsonShape shape;
};

using JsonMembers = std::vector<JsonMember>;

/// The place among `members` of the list that holds the records, or nothing if the object is itself a record.
std::optional<std::size_t> find_record_list(const ReaderInput& input, const JsonMembers& members);

}  // namespace upsert
