#include <boost/json/array.hpp>

#include "loader/inspect/inspect.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

/// An array of what `to_json` makes of each of `items`.
template <typename Item, typename ToJson>
boost::json::array array_of(const std::vector<Item>& items, ToJson to_json) {
  boost::json::array array;
  for (const Item& item : items) array.emplace_back(to_json(item));
  return array;
}

boost::json::array names_json(const std::vector<std::string>& names) { return array_of(names, json_text); }

boost::json::value text_or_null(const std::optional<std::string>& text) {
  return text && !text->empty() ? boost::json::value(json_text(*text)) : boost::json::value();
}

boost::json::value counted_json(const CountedProblem& problems) {
  if (problems.count == 0) return nullptr;
  return boost::json::object{{"count", problems.count},
                             {"line", problems.first.line},
                             {"code", problems.first.code.name},
                             {"message", json_text(problems.first.message)},
                             {"hint", text_or_null(problems.first.hint.text())},
                             {"remedies", remedies_json(problems.first.hint)}};
}

boost::json::object column_json(const InspectedColumn& column) {
  return {{"name", json_text(column.name)},
          {"type", column.type},
          {"empty", column.empty},
          {"examples", names_json(column.examples)},
          {"table_column", text_or_null(column.table_column)},
          {"table_type", text_or_null(column.table_type)},
          {"bad_cells", counted_json(column.misfits)}};
}

boost::json::object setting_json(const OptionUse& setting) {
  return {{"option", setting.name}, {"value", json_text(setting.value)}};
}

boost::json::object question_json(const OpenQuestion& question) {
  return {{"question", json_text(question.text)},
          {"choices", array_of(question.choices, setting_json)},
          {"assumed", question.is_assumed}};
}

}  // namespace

boost::json::object inspection_json(const Inspection& inspection) {
  const FoundLayout& layout = inspection.layout;
  boost::json::object object{
      {"status", "inspected"},
      {"exit", 0},
      {"file", json_text(inspection.file)},
      {"format", text_or_null(inspection.format)},
      {"delimiter", text_or_null(layout.delimiter)},
      {"header_line", layout.header_line > 0 ? boost::json::value(layout.header_line) : boost::json::value()},
      {"sheets", names_json(inspection.sheets)},
      {"records", inspection.records},
      {"bad_rows", counted_json(inspection.bad_rows)},
      {"columns", array_of(inspection.columns, column_json)},
      {"table", text_or_null(inspection.table)},
      {"not_in_file", names_json(inspection.columns_not_in_file)},
      {"keys", array_of(inspection.keys, names_json)},
      {"options", array_of(inspection.load, setting_json)},
      {"questions", array_of(inspection.questions, question_json)},
      {"command", json_text(inspection.command)},
      {"job", json_text(job_text(inspection.load, inspection.questions))}};
  add_notices_json(object, inspection.notices);
  return object;
}

}  // namespace upsert
