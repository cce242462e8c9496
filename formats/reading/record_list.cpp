#include "formats/reading/record_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

std::vector<std::string> names_with(const JsonMembers& members, std::initializer_list<JsonShape> shapes) {
  std::vector<std::string> names;
  for (const JsonMember& member : members) {
    if (std::ranges::count(shapes, member.shape) > 0) names.push_back(member.name);
  }
  return names;
}

/// `names`, and the paths that lead into the objects among `members`.
std::vector<std::string> with_paths(std::vector<std::string> names, const JsonMembers& members,
                                    const Nesting& nesting) {
  for (const std::string& object : names_with(members, {JsonShape::Object})) {
    for (const FieldPath& path : nesting.paths) {
      if (leads_through(path.name, object)) names.push_back(path.name);
    }
  }
  return names;
}

Hint records_hint(const std::vector<std::string>& lists) {
  if (lists.empty()) return offer(left_out("records"), "leave out {}");
  Hint hint;
  for (const std::string& name : lists)
    hint += offer({"records", name}, "{1} {0}", hint.remedies.empty() ? "give" : "or");
  return hint;
}

[[noreturn]] void refuse_object_of_columns(const File& file) {
  refuse(file, 0, "unclear-records"_code,
         "the JSON object holds columns or other nested values, and not a list of records",
         "write an array of objects, as pandas does with orient='records'; if the object is one record, put it in [ ]");
}

/// The name of the list that holds the records, or nothing if the object is itself a record.
std::optional<std::string> infer_record_list(const ReaderInput& input, const JsonMembers& members) {
  using enum JsonShape;
  const HeaderTest& names_record = input.is_header ? input.is_header : input.names_columns;
  const std::vector<std::string> plain = names_with(members, {Plain, Null});
  if (members.empty() || (names_record && names_record(with_paths(plain, members, input.layout.nesting)) > 0))
    return std::nullopt;
  if (names_record && names_record(names_with(members, {Plain, Null, Object, EmptyList, OtherList})) > 0) {
    refuse_object_of_columns(input.file);
  }
  std::vector<std::string> lists = names_with(members, {RecordList});
  if (!names_record && !plain.empty()) {  // With neither a key nor a table, any member could be a column.
    if (lists.empty()) return std::nullopt;
    refuse(input.file, 0, "unclear-records"_code,
           "the JSON object could be one record, or could wrap a list of records",
           {records_hint(lists), "if it is one record, put it in [ ]"});
  }
  if (lists.size() > 1)
    refuse(input.file, 0, "unclear-records"_code, "the JSON object has several lists of records", records_hint(lists));
  // An empty list beside a list of other things, such as rows written as arrays, does not show that there are no rows.
  if (lists.empty() && names_with(members, {OtherList}).empty()) lists = names_with(members, {EmptyList});
  if (!lists.empty()) return lists.front();
  if (!input.is_header && plain.empty()) refuse_object_of_columns(input.file);
  return std::nullopt;
}

}  // namespace

std::optional<std::size_t> find_record_list(const ReaderInput& input, const JsonMembers& members) {
  const std::optional<std::string> name = infer_record_list(input, members);
  if (!name) return std::nullopt;
  if (std::ranges::count(members, *name, &JsonMember::name) > 1) refuse_repeated_member(input.file, *name);
  return static_cast<std::size_t>(std::ranges::find(members, *name, &JsonMember::name) - members.begin());
}

void refuse_record_path(const File& file, const std::string& path, const std::vector<std::string>& lists) {
  refuse(file, 0, "unclear-records"_code, "the JSON has no list of records called " + in_quotes(path),
         records_hint(lists));
}

void refuse_repeated_member(const File& file, const std::string& name) {
  refuse(file, 0, "unclear-records"_code, fmt::format("the JSON object has the member {} twice", in_quotes(name)));
}

}  // namespace upsert
