#include "apps/service/listing_output.h"

#include <fmt/format.h>

#include <boost/json/array.hpp>
#include <deque>

#include "core/base/json_text.h"
#include "formats/registry.h"
#include "loader/reports/html_rows.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

boost::json::object listed_row_json(const ListedColumns& columns, const ListedRow& row) {
  boost::json::object values;
  boost::json::object old_values;
  const auto add = [](boost::json::object& object, const std::string& name, const Value& value) {
    if (!value.is_absent()) object[name] = value.is_null() ? boost::json::value() : boost::json::value(value.bytes);
  };
  for (std::size_t i = 0; i < columns.size(); ++i) {
    add(values, columns[i].name, row.cells[i].value);
    add(old_values, columns[i].name, row.cells[i].old);
  }
  boost::json::object json{{"kind", name_of(row.kind)},
                           {"line", row.line > 0 ? boost::json::value(row.line) : boost::json::value()},
                           {"values", std::move(values)},
                           {"before", std::move(old_values)}};
  if (row.effect) json["effect"] = words_for(*row.effect);
  return json;
}

void write_list_as_json(const ListReader& list, const RowChoice& choice, const File& out) {
  boost::json::array columns;
  for (const ListedColumn& column : list.columns()) columns.emplace_back(column.name);
  out.write(fmt::format(R"({{"columns":{},"rows":[)", serialise(columns)));
  std::string separator;
  const std::uint64_t matches = list.read(choice, [&](const ListedRow& row) {
    out.write(std::exchange(separator, ",") + serialise(listed_row_json(list.columns(), row)));
  });
  out.write(fmt::format(R"(],"matches":{},"total":{}}})", matches, list.size()));
}

void write_list_as_html(const ListReader& list, const RowChoice& choice, const File& out) {
  std::string rows;
  const std::uint64_t matches = list.read(choice, [&](const ListedRow& row) { rows += row_html(list.columns(), row); });
  out.write(fmt::format(R"(<div data-matches="{}">{}</div>)", matches, table_html(list.columns(), rows)));
}

/// CSV cannot mark a cell as text, so an apostrophe goes before whatever a spreadsheet would calculate.
bool could_be_formula(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  return start != std::string_view::npos && std::string_view("=+-@").find(text[start]) != std::string_view::npos &&
         !is_json_number(text);
}

/// For each column, whether any update changes it.
std::vector<bool> altered_columns(const ListReader& list) {
  std::vector<bool> is_altered(list.columns().size());
  list.read({.kinds = {ListedKind::Update}}, [&](const ListedRow& row) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) is_altered[i] = is_altered[i] || !row.cells[i].old.is_absent();
  });
  return is_altered;
}

void write_list_as_sheet(const ListReader& list, const RowChoice& choice, ListFormat format, const File& out) {
  const bool is_csv = format == ListFormat::Csv;
  std::deque<std::string> guarded_texts;
  const auto guarded = [&](const Value& value) {
    if (!is_csv || !could_be_formula(value.bytes)) return value.is_absent() ? Value::null() : value;
    return Value::text(guarded_texts.emplace_back("'" + std::string(value.bytes)));
  };

  const std::vector<bool> is_altered = altered_columns(list);
  std::vector<Field> fields{{"(row)"}, {"(line)"}};
  for (std::size_t i = 0; i < list.columns().size(); ++i) {
    const std::string name(guarded(Value::text(list.columns()[i].name)).bytes);
    if (is_altered[i]) fields.push_back({name + " (before)"});
    fields.push_back({name});
  }
  if (is_csv) out.write("\uFEFF");  // Without a byte-order mark, Excel takes UTF-8 for a local encoding.
  const std::unique_ptr<RecordSink> sink = open_sink(out, is_csv ? "rows.csv" : "rows.xlsx", std::nullopt, fields);
  std::vector<Value> values;
  list.read(choice, [&](const ListedRow& row) {
    guarded_texts.clear();
    const std::string line = std::to_string(row.line);
    values = {Value::text(label_of(row)), row.line > 0 ? Value::text(line) : Value::null()};
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const ListedCell& cell = row.cells[i];
      const bool keeps_value = row.kind == ListedKind::Update && cell.old.is_absent();
      if (is_altered[i]) values.push_back(guarded(keeps_value ? cell.value : cell.old));
      values.push_back(guarded(cell.value));
    }
    sink->write(values);
  });
  sink->finish();
}

}  // namespace

void write_list(const ListReader& list, const RowChoice& choice, ListFormat format, const File& out) {
  switch (format) {
    case ListFormat::Json: write_list_as_json(list, choice, out); break;
    case ListFormat::Html: write_list_as_html(list, choice, out); break;
    case ListFormat::Csv:
    case ListFormat::Xlsx: write_list_as_sheet(list, choice, format, out); break;
  }
}

}  // namespace upsert
