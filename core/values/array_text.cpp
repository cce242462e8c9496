#include "core/values/array_text.h"

#include <algorithm>
#include <string>

#include "core/base/json_text.h"

namespace upsert {
namespace {

/// Takes the element in quotes with which `array` starts.
std::string take_quoted_element(std::string_view& array) {
  std::string text;
  std::size_t at = 1;
  for (; at < array.size() && array[at] != '"'; ++at) {
    if (array[at] == '\\' && at + 1 < array.size()) ++at;
    text += array[at];
  }
  array.remove_prefix(std::min(at + 1, array.size()));
  return text;
}

void append_element(Bytes& out, std::string_view text, Type element) {
  if (element == Type::Boolean) {
    out.append(text == "t" ? "true" : "false");
  } else if (element == Type::Json || (ColumnType{element}.holds_numbers() && is_json_number(text))) {
    out.append(text);
  } else {
    append_json_string(out, text);
  }
}

}  // namespace

bool append_array_as_json(Bytes& out, std::string_view array, Type element) {
  if (!array.starts_with('{')) return false;
  constexpr std::string_view kPunctuation = "{,}";
  while (!array.empty()) {
    if (const std::size_t mark = kPunctuation.find(array.front()); mark != std::string_view::npos) {
      out.push_back("[,]"[mark]);
      array.remove_prefix(1);
    } else if (array.front() == '"') {
      append_element(out, take_quoted_element(array), element);
    } else {
      const std::string_view bare = array.substr(0, array.find_first_of(kPunctuation));
      bare == "NULL" ? out.append("null") : append_element(out, bare, element);
      array.remove_prefix(bare.size());
    }
  }
  return true;
}

}  // namespace upsert
