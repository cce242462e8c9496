#include "loader/records/changes_header.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include "core/values/time_spelling.h"
#include "dialects/registry.h"
#include "loader/options/modes.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

namespace json = boost::json;
using Names = std::vector<std::string>;

constexpr std::array<std::string_view, 4> kIdentityNames{"key", "shared-key", "values", "none"};

std::string_view type_json(Type type) {
  const auto* known = std::ranges::find(kTypeNames, type, &Named<Type>::second);
  return known == kTypeNames.end() ? "text" : known->first;
}

Type type_from(const json::value& name) {
  const auto* known = std::ranges::find(kTypeNames, std::string_view(name.as_string()), &Named<Type>::first);
  if (known == kTypeNames.end()) throw std::invalid_argument("a column has an unknown type");
  return known->second;
}

/// The elements of the list `name`, which is left out if it is empty.
json::array list_from(const json::value& entry, std::string_view name) {
  const json::value* list = entry.as_object().if_contains(name);
  return list != nullptr ? list->as_array() : json::array();
}

std::string text_from(const json::value& entry, std::string_view name) {
  return std::string(entry.at(name).as_string());
}

json::object column_json(const NewColumn& column) {
  json::object entry{{"name", column.name}, {"type", type_json(column.type.type)}, {"bits", column.type.bits}};
  if (column.type.precision) entry["digits"] = *column.type.precision;
  if (column.type.scale != 0) entry["scale"] = column.type.scale;
  return entry;
}

NewColumn column_from(const json::value& entry) {
  NewColumn column{text_from(entry, "name"),
                   {.type = type_from(entry.at("type")), .bits = entry.at("bits").to_number<int>()}};
  const json::object& members = entry.as_object();
  if (const json::value* digits = members.if_contains("digits")) column.type.precision = digits->to_number<int>();
  if (const json::value* scale = members.if_contains("scale")) column.type.scale = scale->to_number<int>();
  return column;
}

json::object made_json(const SchemaChange& made) {
  const Define& definition = made.definition;
  json::array columns;
  for (const NewColumn& column : definition.columns) {
    json::object entry = column_json(column);
    const auto model = std::ranges::find(definition.models, column.name, &Column::name);
    if (model != definition.models.end()) entry["like"] = {{"declared", model->declared}, {"base", model->base_type}};
    columns.emplace_back(std::move(entry));
  }
  json::object object{
      {"table", made.new_table}, {"columns", std::move(columns)}, {"unique", json::value_from(definition.key)}};
  json::array widened;
  for (const NewColumn& column : definition.widened) widened.emplace_back(column_json(column));
  if (!widened.empty()) object["widened"] = std::move(widened);
  return object;
}

SchemaChange made_from(const json::value& made, const std::string& table) {
  Define definition{table, {}, json::value_to<Names>(made.at("unique"))};
  for (const json::value& entry : made.at("columns").as_array()) {
    const NewColumn& column = definition.columns.emplace_back(column_from(entry));
    if (const json::value* like = entry.as_object().if_contains("like")) {
      definition.models.push_back({.name = column.name,
                                   .type = column.type,
                                   .declared = text_from(*like, "declared"),
                                   .base_type = text_from(*like, "base")});
    }
  }
  for (const json::value& entry : list_from(made, "widened")) definition.widened.push_back(column_from(entry));
  return {made.at("table").as_bool(), std::move(definition)};
}

/// A list that would be empty is left out, so it starts as null.
void append_to(json::value& list, json::value element) {
  (list.is_null() ? list.emplace_array() : list.as_array()).push_back(std::move(element));
}

json::object section_json(const Section& section) {
  json::object scope;
  for (const auto& [column, value] : section.scope) scope[column] = value ? json::value(*value) : json::value();
  json::array files;
  json::array digests;
  json::array sheets;
  for (const DeliveredFile& file : section.delivery.files) {
    if (!file.is_loaded) continue;
    files.emplace_back(json_text(file.name));
    sheets.emplace_back(json_text(file.sheet));
    if (!file.sha256.empty()) digests.emplace_back(file.sha256);
  }
  json::object object{{"table", section.table},
                      {"changes", section.changes},
                      {"identity", kIdentityNames.at(static_cast<std::size_t>(section.identity))},
                      {"key", json::value_from(section.key)},
                      {"columns", json::value_from(section.columns)},
                      {"always", json::value_from(section.always)},
                      {"scope", std::move(scope)},
                      {"timezone", section.timezone},
                      {"cascade", section.cascade},
                      {"files", std::move(files)},
                      {"sha256", std::move(digests)},
                      {"sheets", std::move(sheets)},
                      {"set", section.delivery.set_values},
                      {"append", section.appends},
                      {"counted", section.is_counted}};
  for (const Condition& bound : section.bounds) {
    append_to(object["bounds"], json::array{bound.column, sign_of(bound.comparison), json_text(bound.value)});
  }
  for (const std::string& condition : section.conditions) append_to(object["conditions"], json_text(condition));
  if (const std::optional<SectionHistory>& history = section.history) {
    object["history"] = {{"from", history->from},
                         {"to", history->to},
                         {"end", history->end ? json::value(*history->end) : json::value()}};
  }
  for (const auto& [column, type, value, is_updated] : section.times) {
    append_to(object["times"],
              {{"column", column}, {"type", type_json(type)}, {"value", value}, {"updated", is_updated}});
  }
  for (const auto& [column, table, id] : section.look_ups) {
    append_to(object["look_ups"], {{"column", column}, {"table", table}, {"id", id}});
  }
  if (section.new_ids) object["new_ids"] = {{"column", section.new_ids->column}, {"above", section.new_ids->above}};
  if (!section.unsure.empty()) object["unsure"] = json::value_from(section.unsure);
  if (!section.made.definition.changes_nothing()) object["made"] = made_json(section.made);
  return object;
}

Delivery delivery_from(const json::value& entry, std::int64_t version) {
  const auto digests = json::value_to<Names>(entry.at("sha256"));
  Delivery delivery;
  for (const std::string& name : json::value_to<Names>(entry.at("files"))) {
    const std::size_t place = delivery.files.size();
    delivery.files.push_back({name, digests.empty() ? "" : digests.at(place),
                              version > 1 ? json::value_to<std::string>(entry.at("sheets").at(place)) : ""});
  }
  if (version > 1) delivery.set_values = entry.at("set").as_string();
  return delivery;
}

/// Version 1 has only the URL that a report shows.
DatabaseIdentity identity_from(const json::value& header, std::int64_t version) {
  if (version == 1) return {.name = describe_database(std::string(header.at("database").as_string())).own_name};
  const json::value& identity = header.at("database_identity");
  return {std::string(identity.at("place").as_string()), std::string(identity.at("name").as_string())};
}

Section section_from(const json::value& entry, std::int64_t version) {
  const auto* identity = std::ranges::find(kIdentityNames, std::string_view(entry.at("identity").as_string()));
  if (identity == kIdentityNames.end()) throw std::invalid_argument("an unknown identity");
  Section section{.table = std::string(entry.at("table").as_string()),
                  .identity = static_cast<Identity>(identity - kIdentityNames.begin()),
                  .key = json::value_to<Names>(entry.at("key")),
                  .columns = json::value_to<Names>(entry.at("columns")),
                  .always = json::value_to<Names>(entry.at("always")),
                  .timezone = Zone(std::string(entry.at("timezone").as_string())).name(),
                  .cascade = entry.at("cascade").as_bool(),
                  .delivery = delivery_from(entry, version),
                  .changes = entry.at("changes").to_number<std::uint64_t>()};
  section.appends = version > 1 ? entry.at("append").as_bool() : section.identity == Identity::None;
  section.is_counted = version > 1 && entry.at("counted").as_bool();
  if (section.key.empty() != (section.identity == Identity::None)) {
    throw std::invalid_argument("the key does not fit the identity");
  }
  for (const auto& part : entry.at("scope").as_object()) {
    section.scope.emplace_back(
        part.key(), part.value().is_null() ? std::nullopt : std::optional<std::string>(part.value().as_string()));
  }
  for (const json::value& bound : list_from(entry, "bounds")) {
    const auto parts = json::value_to<Names>(bound);
    section.bounds.push_back({parts.at(0), parse_condition("a" + parts.at(1)).value().comparison, parts.at(2)});
  }
  section.conditions = json::value_to<Names>(json::value(list_from(entry, "conditions")));
  section.unsure = json::value_to<Names>(json::value(list_from(entry, "unsure")));
  for (const json::value& time : list_from(entry, "times")) {
    section.times.push_back({text_from(time, "column"), type_from(time.at("type")), text_from(time, "value"),
                             time.at("updated").as_bool()});
  }
  for (const json::value& look_up : list_from(entry, "look_ups")) {
    section.look_ups.push_back({text_from(look_up, "column"), text_from(look_up, "table"), text_from(look_up, "id")});
  }
  if (const json::value* ids = entry.as_object().if_contains("new_ids")) {
    section.new_ids = {text_from(*ids, "column"), ids->at("above").to_number<std::int64_t>()};
    if (std::ranges::count(section.key, section.new_ids->column) == 0)
      throw std::invalid_argument("the id is not in the key");
  }
  if (const json::value* history = entry.as_object().if_contains("history")) {
    section.history = {json::value_to<std::string>(history->at("from")),
                       json::value_to<std::string>(history->at("to"))};
    if (!history->at("end").is_null()) section.history->end = history->at("end").as_string();
  }
  if (const json::value* made = entry.as_object().if_contains("made")) section.made = made_from(*made, section.table);
  return section;
}

}  // namespace

std::string format_header(const ChangesHeader& header) {
  json::array loads;
  for (const Section& section : header.sections) loads.emplace_back(section_json(section));
  const json::object identity{{"place", json_text(header.identity.place)}, {"name", json_text(header.identity.name)}};
  return serialise(json::object{{"format", "upsert-changes"},
                                {"version", header.version},
                                {"preview", header.is_preview},
                                {"started", header.started},
                                {"database", json_text(header.database)},
                                {"database_identity", identity},
                                {"loads", std::move(loads)}});
}

ChangesHeader parse_header(std::string_view line) {
  ChangesHeader header;
  try {
    const json::value object = json::parse(line);
    header.version = object.at("version").as_int64();
    if (header.version >= 1 && header.version <= kChangesVersion) {
      header.is_preview = object.at("preview").as_bool();
      header.started = object.at("started").as_string();
      header.database = object.at("database").as_string();
      header.identity = identity_from(object, header.version);
      for (const json::value& entry : object.at("loads").as_array())
        header.sections.push_back(section_from(entry, header.version));
      return header;
    }
  } catch (const std::exception&) {
    throw Failure(ErrorKind::BadFile, "bad-changes-file"_code, "the first line is cut or damaged");
  }
  throw Failure(ErrorKind::BadFile, "bad-changes-file"_code,
                fmt::format("this is a changes file of version {}, and this program reads versions up to {}",
                            header.version, kChangesVersion),
                "use a newer upsert");
}

}  // namespace upsert
