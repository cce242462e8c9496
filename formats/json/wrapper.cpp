#include "formats/json/wrapper.h"

#include <simdjson.h>

#include <functional>
#include <utility>
#include <vector>

#include "core/base/problem.h"
#include "core/base/text.h"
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

/// Passes over a list one element at a time, so that it may have any length.
JsonShape skip_list(JsonFramer& framer) {
  JsonShape shape = JsonShape::EmptyList;
  while (const std::optional<JsonFramer::Frame> element = framer.next()) {
    if (shape != JsonShape::RecordList) {
      shape = element->text.starts_with('{') ? JsonShape::RecordList : JsonShape::OtherList;
    }
  }
  return shape;
}

/// Passes over the value of a member at `depth`. An object goes by one member at a time, since it may hold a long list.
JsonShape skip_value(JsonFramer& framer, const File& file, std::size_t depth = 2) {
  if (framer.enter_array()) return skip_list(framer);
  if (!framer.enter_object()) return trim(framer.take_value().text) == "null" ? JsonShape::Null : JsonShape::Plain;
  if (depth > kMaxJsonDepth) refuse_deep_json(file, 0);
  while (framer.next_member()) skip_value(framer, file, depth + 1);
  return JsonShape::Object;
}

/// A framer that stands before the value which `places` lead to. Each is that of a member of the one before.
JsonFramer framer_at(const ReaderInput& input, const std::vector<std::size_t>& places) {
  JsonFramer framer(input.text(), JsonFramer::Style::Document);
  for (const std::size_t place : places) {
    framer.enter_object();
    for (std::size_t passed = 0; framer.next_member() && passed < place; ++passed) skip_value(framer, input.file);
  }
  return framer;
}

/// The members of the object that `places` lead to, less those that `takes` reads itself. With no places that is the
/// file's only object, and there is no result if the file is anything else.
std::optional<JsonMembers> members_at(const ReaderInput& input, const std::vector<std::size_t>& places,
                                      const std::function<bool(const std::string&, JsonFramer&)>& takes) {
  JsonFramer framer = framer_at(input, places);
  if (!framer.enter_object()) return std::nullopt;
  JsonMembers members;
  std::size_t name_bytes = 0;
  while (const std::optional<std::string> quoted = framer.next_member()) {
    name_bytes += quoted->size();
    // Reading the object as a record reports these limits.
    if (members.size() == kMaxColumns || name_bytes > kMaxRecordBytes) return std::nullopt;
    const std::string name = unescaped_name(*quoted);
    members.push_back({name, takes(name, framer) ? JsonShape::Plain : skip_value(framer, input.file)});
  }
  return !places.empty() || framer.is_at_end() ? std::optional(std::move(members)) : std::nullopt;
}

JsonFramer frame_list(const ReaderInput& input, const std::vector<std::size_t>& places) {
  JsonFramer framer = framer_at(input, places);
  framer.enter_array();
  return framer;
}

FramedDocument frame_by_guess(const ReaderInput& input) {
  const std::optional<JsonMembers> members = members_at(input, {}, [](const auto&...) { return false; });
  const std::optional<std::size_t> list = members ? find_record_list(input, *members) : std::nullopt;
  if (!list) return {framer_at(input, {})};
  return {frame_list(input, {*list}), (*members)[*list].name};
}

/// The place among `members` of the one by which `path` goes on from `place`, which moves there.
std::size_t take_step(const File& file, const RecordPath& path, const JsonMembers& members, RecordPath::Place& place) {
  RecordPath::Choice choice;
  std::size_t chosen = 0;
  std::vector<std::string> lists;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto& [name, shape] = members[i];
    if (shape == JsonShape::RecordList || shape == JsonShape::EmptyList) lists.push_back(path.walked(place) + name);
    const std::optional<RecordPath::Place> next = path.step(place, name);
    if (!next || shape == JsonShape::Plain) continue;
    if (choice.is_repeated_by(*next)) refuse_repeated_member(file, name);
    if (choice.take_if_better(*next, shape == JsonShape::Null)) chosen = i;
  }
  if (!choice.place) refuse_record_path(file, path.text(), lists);
  place = *choice.place;
  return chosen;
}

/// Walks into the file's only object as far as the first list, so that the list need not fit in memory. Returns nothing
/// if the file is no such object, or the path ends at an object.
std::optional<JsonFramer> frame_first_list(const ReaderInput& input, Unwrapper& unwrapper) {
  std::vector<std::size_t> places;
  for (RecordPath::Place place; !place.is_end;) {
    std::vector<std::pair<std::string, std::string>> outer;
    const std::optional<JsonMembers> members = members_at(input, places, [&](const auto& name, JsonFramer& framer) {
      const bool is_outer = !unwrapper.path().step(place, name) && unwrapper.wants(name);
      if (is_outer) outer.emplace_back(name, framer.take_value().text);
      return is_outer;
    });
    if (!members) break;
    places.push_back(take_step(input.file, unwrapper.path(), *members, place));
    unwrapper.enter(place);
    for (const auto& [name, value] : outer) unwrapper.add_member(name, value);
    const JsonShape shape = (*members)[places.back()].shape;
    if (shape == JsonShape::EmptyList || shape == JsonShape::Null) unwrapper.add_empty_list();
    if (shape != JsonShape::Object) return frame_list(input, places);
  }
  return std::nullopt;
}

}  // namespace

FramedDocument frame_json_document(const ReaderInput& input) {
  const std::optional<std::string>& path = input.layout.records;
  if (!path) return frame_by_guess(input);
  const auto new_unwrapper = [&] { return std::make_unique<Unwrapper>(*path, input.layout.nesting, input.file); };
  std::unique_ptr<Unwrapper> unwrapper = new_unwrapper();
  std::optional<JsonFramer> framer = frame_first_list(input, *unwrapper);
  if (!framer) return {framer_at(input, {}), path, new_unwrapper()};
  return {*std::move(framer), path, std::move(unwrapper)};
}

}  // namespace upsert
