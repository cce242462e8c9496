#include "loader/reports/json_output.h"

#include <boost/json/serialize.hpp>

#include "core/base/text.h"
#include "core/values/value.h"

namespace upsert {

namespace json = boost::json;

// NOLINTNEXTLINE(misc-no-recursion): reports are a few levels deep.
std::string serialise(const json::value& value) {
  if (value.is_double()) return to_text(Value::real(value.get_double()));
  if (!value.is_structured()) return json::serialize(value);
  std::string members;
  if (value.is_array()) {
    for (const json::value& element : value.get_array()) members += ',' + serialise(element);
  } else {
    for (const auto& field : value.get_object()) {
      members += ',' + json::serialize(field.key()) + ':' + serialise(field.value());
    }
  }
  return (value.is_array() ? '[' : '{') + members.erase(0, 1) + (value.is_array() ? ']' : '}');
}

json::string json_text(std::string_view text) {
  return is_utf8(text) ? json::string(text) : json::string(printable(text));
}

boost::json::array remedies_json(const Hint& hint) {
  boost::json::array remedies;
  for (const Remedy& remedy : hint.remedies) {
    if (remedy.options.empty()) continue;
    boost::json::array options;
    for (const auto& [name, text, use] : remedy.options) {
      boost::json::value value;
      if (use == OptionValue::Use::Give) value = text ? boost::json::value(json_text(*text)) : boost::json::value(true);
      if (use == OptionValue::Use::LeaveOut) value = false;
      options.emplace_back(boost::json::object{{"option", name}, {"value", std::move(value)}});
    }
    remedies.emplace_back(boost::json::object{{"options", std::move(options)}, {"text", json_text(remedy.text)}});
  }
  return remedies;
}

}  // namespace upsert
