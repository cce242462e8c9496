#include "formats/json/wrapper.h"

#include <simdjson.h>

#include <utility>

#include "core/base/problem.h"
#include "formats/reading/record_list.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

/// A name with a bad escape is kept as it is written. If the object turns out to be a record, the reader reports it.
std::string unescaped_name(const std::string& quoted) {
  simdjson::dom::parser parser;
  std::string_view name;
  return parser.parse(quoted).get(name) == simdjson::SUCCESS ? std::string(name) : quoted;
}

/// Passes over a member's value. A list goes by one element at a time, so that it may have any length.
JsonShape skip_member_value(JsonFramer& framer) {
  if (!framer.enter_array()) return framer.take_value().text.starts_with('{') ? JsonShape::Object : JsonShape::Plain;
  JsonShape shape = JsonShape::EmptyList;
  while (const std::optional<JsonFramer::Frame> element = framer.next()) {
    if (shape != JsonShape::RecordList) {
      shape = element->text.starts_with('{') ? JsonShape::RecordList : JsonShape::OtherList;
    }
  }
  return shape;
}

/// The members of the file's only object, or nothing if the file is anything else.
std::optional<JsonMembers> members_of_only_object(const ReaderInput& input) {
  JsonFramer framer(input.text(), JsonFramer::Style::Document);
  if (!framer.enter_object()) return std::nullopt;
  JsonMembers members;
  std::size_t name_bytes = 0;
  while (const std::optional<std::string> name = framer.next_member()) {
    name_bytes += name->size();
    // Reading the object as a record reports these limits.
    if (members.size() == kMaxColumns || name_bytes > kMaxRecordBytes) return std::nullopt;
    members.push_back({unescaped_name(*name), skip_member_value(framer)});
  }
  return framer.is_at_end() ? std::optional(std::move(members)) : std::nullopt;
}

}  // namespace

FramedDocument frame_json_document(const ReaderInput& input) {
  const std::optional<JsonMembers> members = members_of_only_object(input);
  if (!members && input.layout.records) {
    refuse(input.file, 0, "unclear-records"_code, "the file is not one JSON object that wraps a list of records",
           offer(left_out("records"), "leave out {}"));
  }
  if (!members) return {JsonFramer(input.text(), JsonFramer::Style::Document), std::nullopt};
  const std::optional<std::size_t> list = find_record_list(input, *members);
  JsonFramer framer(input.text(), JsonFramer::Style::Document);
  if (!list) return {std::move(framer), std::nullopt};
  framer.enter_object();
  for (std::size_t place = 0; framer.next_member() && place < *list; ++place) skip_member_value(framer);
  framer.enter_array();
  return {std::move(framer), (*members)[*list].name};
}

}  // namespace upsert
