#include "loader/reports/render.h"

#include <boost/json/array.hpp>
#include <cmath>

#include "core/base/text.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

namespace json = boost::json;

/// Decimals are strings, since most readers of JSON would turn a number into a double.
json::value value_json(const Value& value) {
  if (!value.has_content()) return nullptr;
  if (value.kind == Value::Kind::Integer) return value.number;
  if (value.kind == Value::Kind::Boolean) return value.number != 0;
  if (value.kind == Value::Kind::Real && std::isfinite(value.as_real())) return value.as_real();
  return json_text(to_text(value));
}

json::object side_json(const std::vector<ColumnChange>& values, Value ColumnChange::* side) {
  json::object object;
  for (const ColumnChange& each : values) object[json_text(each.column)] = value_json(each.*side);
  return object;
}

json::value or_null(const std::optional<std::uint64_t>& number) {
  return number ? json::value(*number) : json::value();
}
json::value or_null(const std::string& text) { return text.empty() ? json::value() : json::value(json_text(text)); }

json::array texts_json(const std::vector<std::string>& texts) {
  json::array array;
  for (const std::string& text : texts) array.emplace_back(json_text(text));
  return array;
}

void add_preview_json(json::object& load, const Preview& preview, std::size_t show) {
  json::array changes;
  for (const Preview::Change* change : preview.first(show)) {
    const std::vector<ColumnChange> values = preview.values_of(*change);
    json::object row{{"op", name_of(change->operation)},
                     {"key", side_json(preview.key_of(*change), &ColumnChange::after)},
                     {"before", nullptr},
                     {"after", nullptr}};
    if (change->operation != Operation::Insert) row["before"] = side_json(values, &ColumnChange::before);
    if (change->operation != Operation::Delete) row["after"] = side_json(values, &ColumnChange::after);
    changes.emplace_back(std::move(row));
  }
  load["preview"] = std::move(changes);
  json::object& columns = load["changed_columns"].emplace_object();
  for (const auto& [name, count] : preview.changed_columns) columns[json_text(name)] = count;
}

json::object load_json(const LoadReport& load) {
  json::object object{{"table", json_text(load.table)}, {"files", texts_json(load.files)}};
  for (const auto& [name, count] : named_counts(load.counts)) object[name] = count;
  object["rows_before"] = or_null(load.rows_before);
  object["rows_after"] = or_null(load.rows_after);
  json::array cascades;
  for (const CascadeEffect& effect : load.cascades) {
    const auto count = [&](std::uint64_t rows) { return effect.is_unknown ? json::value() : json::value(rows); };
    cascades.emplace_back(json::object{
        {"table", json_text(effect.table)}, {"deleted", count(effect.deleted)}, {"altered", count(effect.altered)}});
  }
  object["cascades"] = std::move(cascades);
  json::array& workers = object["workers"].emplace_array();
  for (const auto& [pid, counts] : load.workers) {
    workers.emplace_back(json::object{
        {"pid", pid}, {"selects", counts.records()}, {"inserts", counts.inserts}, {"updates", counts.updates()}});
  }
  return object;
}

json::object export_json(const ExportReport& exported) {
  return {{"table", json_text(exported.table)},
          {"to", json_text(exported.to)},
          {"rows", exported.rows},
          {"partitions", or_null(exported.partitions)}};
}

json::object problem_json(const Problem& problem) {
  json::object object{{"code", problem.code.name},
                      {"file", or_null(problem.file)},
                      {"line", problem.line > 0 ? json::value(problem.line) : json::value()},
                      {"column", or_null(problem.column)},
                      {"message", json_text(problem.message)},
                      {"hint", or_null(problem.hint.text())},
                      {"remedies", remedies_json(problem.hint)}};
  if (!problem.load.empty()) object["load"] = json_text(problem.load);
  if (!problem.cell.empty()) object["cell"] = json_text(problem.cell);
  return object;
}

}  // namespace

void add_notices_json(json::object& report, const Notices& notices) {
  json::array texts;
  json::array details;
  for (const Notice& notice : notices) {
    texts.emplace_back(json_text(notice_line(notice)));
    details.emplace_back(problem_json(notice));
  }
  report["notices"] = std::move(texts);
  report["notice_details"] = std::move(details);
}

json::object report_json(const Report& report, std::size_t show) {
  json::array loads;
  for (const LoadReport& load : report.loads) {
    json::object object = load_json(load);
    if (load.preview && report.status != Status::Committed) add_preview_json(object, *load.preview, show);
    loads.emplace_back(std::move(object));
  }
  json::array problems;
  for (const Problem& problem : report.problems) problems.emplace_back(problem_json(problem));
  json::object object{{"status", name_of(report.status)},     {"exit", exit_status(report)},
                      {"started", report.started_text()},     {"seconds", std::round(report.seconds * 1000) / 1000},
                      {"database", or_null(report.database)}, {"loads", std::move(loads)},
                      {"problems", std::move(problems)},      {"problem_count", report.problem_count}};
  add_notices_json(object, report.notices);
  if (!report.closing_hint.empty()) object["hint"] = report.closing_hint;
  if (report.exported) object["export"] = export_json(*report.exported);
  if (report.changes_file) object["changes"] = json_text(*report.changes_file);
  return object;
}

}  // namespace upsert
