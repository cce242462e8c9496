// Telling whether the only object of a JSON file is a record, or wraps a list of records.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/common/input.h"

namespace upsert {

enum class JsonShape : std::uint8_t { Plain, Null, Object, EmptyList, RecordList, OtherList };

struct JsonMember {
  std::string name;
  JsonShape shape;
};

using JsonMembers = std::vector<JsonMember>;

/// The place among `members` of the list that holds the records, or nothing if the object is itself a record.
std::optional<std::size_t> find_record_list(const ReaderInput& input, const JsonMembers& members);

/// These throw a Failure. `lists` are the paths that the user may have meant.
[[noreturn]] void refuse_record_path(const File& file, const std::string& path, const std::vector<std::string>& lists);
[[noreturn]] void refuse_repeated_member(const File& file, const std::string& name);

}  // namespace upsert
