#include "workers/steps/row_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <cassert>

#include "core/base/json_text.h"
#include "core/base/problem.h"
#include "core/base/text.h"

namespace upsert {

namespace {

/// What Debezium writes for a long value that an update has left alone, and that the source's log does not repeat.
constexpr std::string_view kPlaceholder = "__debezium_unavailable_value";

/// For an array, Debezium writes a list of that one text.
bool is_placeholder(const Cell& cell) {
  if (cell.kind != Cell::Kind::Json) return cell.text == kPlaceholder;
  static const std::string quoted = fmt::format("\"{}\"", kPlaceholder);
  return cell.text.starts_with('[') && trim(cell.text.substr(1, cell.text.size() - 2)) == quoted;
}

bool is_json_text(std::string_view text) {
  namespace json = boost::json;
  std::array<unsigned char, 4096> room;
  json::monotonic_resource memory(room.data(), room.size());
  boost::system::error_code error;
  json::parse(text, error, &memory);
  return !error || error == json::error::too_deep || error == json::error::exponent_overflow;
}

}  // namespace

RowBuilder::RowBuilder(const Plan& plan)
    : plan_(&plan),
      assigns_keys_(!plan.needs_server()),
      keeps_literals_(plan.rules.needs_table()),
      filters_(!plan.tests.empty() || plan.rules.has_markers()),
      filter_(plan),
      bounds_(plan.timezone),
      keys_(plan),
      comparer_(plan.timezone),
      json_strings_(plan.columns.size()),
      presence_(plan),
      rounded_(plan.columns.size()) {
  for (const PlanColumn& column : plan.columns) {
    const std::size_t place = constants_.size();
    if (!column.bounds.empty()) bounded_.push_back(place);
    constants_.push_back(is_own_time(place) ? Value{} : decode_cell(column.constant));
    json_constants_.push_back(column.absent_is_null ? Value::null() : constants_.back());
    tells_null_from_empty_ |= column.absent_is_null || plan.exact_values;
    const bool has_rules = plan.is_mark_column(place) || !column.empty_means.empty() || column.scoped ||
                           column.column.is_id || column.type().is_json || !column.unchanged.empty();
    has_rules_.push_back(has_rules ? 1 : 0);
  }
}

void RowBuilder::read_as(std::span<const ColumnReading> columns) {
  assert(columns.size() == plan_->columns.size() + plan_->tests.size());
  asks_ = false;
  converters_.clear();
  doubts_placeholder_.clear();
  converters_.reserve(columns.size());
  for (const auto& [column, spelling] : columns) {
    tells_null_from_empty_ |= converters_.size() < plan_->columns.size() && !spelling.nulls.empty();
    has_null_markers_ |= converters_.size() < plan_->key_size && !spelling.nulls.empty();
    const bool is_explained =
        spelling.source || spelling.stated_type == Type::Text || std::ranges::count(spelling.nulls, kPlaceholder) > 0;
    doubts_placeholder_.push_back(is_explained ? 0 : 1);
    converters_.emplace_back(column, spelling);
  }
  filter_.convert_with(std::span(converters_).last(plan_->tests.size()));
}

std::map<std::size_t, Question> RowBuilder::questions() const {
  std::map<std::size_t, Question> raised;
  for (std::size_t i = 0; i < converters_.size(); ++i) {
    if (converters_[i].question()) raised.emplace(i, *converters_[i].question());
  }
  return raised;
}

[[gnu::always_inline]] inline RecordFilter::Result RowBuilder::classify(const Record& record,
                                                                        const FieldRoutes& fields) {
  using Class = RecordFilter::Result;
  if (record.is_empty_list) return Class::Skipped;
  if (!filters_) return Class::Record;
  const Class kind = filter_.classify(record.cells, fields.tested);
  if (kind != Class::MarkerIfBare || filter_.asks()) return kind;
  return is_bare(record, fields) ? Class::Marker : Class::Skipped;
}

void RowBuilder::add_filters_problem() {
  const Problem& problem = filter_.problem();
  if (std::ranges::count(problems_, problem.column, &Problem::column) > 0) return;
  problems_.push_back(problem);
  std::erase_if(pending_, [&](const auto& each) {
    return each.second.column == problem.column && each.first >= plan_->key_size;
  });
}

/// Returns whether they all leave the key readable.
bool RowBuilder::add_pending_problems() {
  bool key_is_sound = true;
  for (const auto& [column, problem] : pending_) {
    problems_.push_back(problem);
    key_is_sound = key_is_sound && column >= plan_->key_size && column != Literal::kWholeRecord;
  }
  return key_is_sound;
}

RowBuilder::Result RowBuilder::build(const Record& record, const FieldRoutes& fields, Row& row) {
  problems_.clear();
  if (record.defect) {
    problems_.push_back(*record.defect);
    return Result::BadKey;
  }
  using Class = RecordFilter::Result;
  const Class kind = classify(record, fields);
  if (filters_ && filter_.asks()) return Result::Asks;
  if (kind == Class::Skipped) return plan_->group_size > 0 ? build_group(record, fields, row) : Result::Skipped;
  const bool is_marker = kind == Class::Marker;
  row.kind = is_marker ? RowKind::Marker : RowKind::Record;

  const std::uint64_t trimmed_before = trimmed_;
  // A record that may be a marker, or may be skipped, is refused for that alone.
  bool key_is_sound = convert_all(record, fields, kind != Class::Record);
  if (asks_) {
    trimmed_ = trimmed_before;
    return Result::Asks;
  }
  const bool is_new_row = key_is_sound && plan_->generated_id && leave_id_to_table();
  key_is_sound = key_is_sound && (is_new_row || (check_absent_key_fields() && check_key()));
  if (kind == Class::Unclear) add_filters_problem();
  if (!bounded_.empty() && kind == Class::Record) key_is_sound = check_bounds() && key_is_sound;
  if (is_marker || plan_->has_own_times()) check_order(is_marker);
  // Such a record is bad whatever the table holds, so its literals' problems are reported too.
  if (!problems_.empty()) key_is_sound = add_pending_problems() && key_is_sound;
  if (!key_is_sound) return Result::BadKey;

  encode(row);
  row.literals = literals_.view();
  has_literals_ |= !literals_.empty();
  if (!problems_.empty()) return Result::BadValue;
  for (const std::size_t column : rounded_columns_) ++rounded_[column];
  if (!is_marker || plan_->keeps_early_markers) presence_.add(values_);
  return Result::Good;
}

[[gnu::always_inline]] inline void RowBuilder::encode(Row& row) {
  if (assigns_keys_) {
    keys_.encode(values_, row);
  } else {
    row.cells = encode_cells(cells_, values_);
  }
}

/// A record that is passed over is not checked, so one whose group cannot be read is only skipped.
RowBuilder::Result RowBuilder::build_group(const Record& record, const FieldRoutes& fields, Row& row) {
  start_record(fields);
  convert_constants(record, fields);
  for (const auto& [field, column] : fields.routes) {
    if (column < plan_->group_size) convert(record.cells[field], column, fields);
  }
  if (asks_) return Result::Asks;
  const bool lacks_group = std::ranges::any_of(std::span(values_).first(plan_->group_size), &Value::is_absent);
  if (lacks_group || !problems_.empty() || !pending_.empty()) return Result::Skipped;
  std::ranges::fill(std::span(values_).subspan(plan_->group_size), Value::null());
  row.kind = RowKind::PassedOver;
  row.literals = {};
  encode(row);
  return Result::PassedOver;
}

/// Whether a marker has no values but its key, its version and those that make it a marker.
bool RowBuilder::is_bare(const Record& record, const FieldRoutes& fields) const {
  return std::ranges::all_of(fields.routes, [&](const FieldRoute& route) {
    const auto marks = [&](const CellTest& test) {
      return test.finds_markers && test.column.name == plan_->columns[route.column].name();
    };
    const Cell& cell = record.cells[route.field];
    return is_blank(cell) || marker_needs(cell, route.column) || std::ranges::any_of(plan_->tests, marks);
  });
}

[[gnu::always_inline]] inline void RowBuilder::start_record(const FieldRoutes& fields) {
  values_ = fields.is_json ? json_constants_ : constants_;
  pending_.clear();
  rounded_columns_.clear();
  literals_.clear();
  repeated_instant_.reset();
}

/// Returns whether the key's cells are sound.
[[gnu::always_inline]] inline bool RowBuilder::convert_all(const Record& record, const FieldRoutes& fields,
                                                           bool is_marker) {
  start_record(fields);
  bool key_is_sound = fields.constants.empty() || convert_constants(record, fields);
  for (const auto& [field, column] : fields.routes) {
    if (is_marker && !marker_needs(record.cells[field], column)) continue;
    if (convert(record.cells[field], column, fields)) continue;
    values_[column] = {};
    key_is_sound = key_is_sound && column >= plan_->key_size;
  }
  return key_is_sound;
}

// A marker that names another scope must not delete this scope's row of the same key.
bool RowBuilder::marker_needs(const Cell& cell, std::size_t column) const {
  return column < plan_->key_size || plan_->is_version_column(column) || is_own_time(column) ||
         (plan_->has_stated_scope(column) && !trim(cell.text).empty());
}

[[gnu::always_inline]] inline bool RowBuilder::convert(const Cell& cell, std::size_t column,
                                                       const FieldRoutes& fields) {
  if (cell.kind == Cell::Kind::Absent) return true;
  if (has_rules_[column] != 0 && is_unchanged(cell, column, fields)) {
    values_[column] = constants_[column];
    return true;
  }
  if (is_placeholder(cell) && doubts_placeholder_[column] != 0) [[unlikely]] {
    return refuse_placeholder(cell, column);
  }
  if (cell.kind != Cell::Kind::Bare) tells_null_from_empty_ |= cell.kind == Cell::Kind::Null || cell.text.empty();
  Converter& converter = converters_[column];
  const bool is_good = converter.convert(cell, values_[column]);
  asks_ |= converter.question().has_value();
  if (!is_good) return refuse_cell(cell, column, converter.problem(), converter.may_be_literal());
  if (converter.was_rounded()) rounded_columns_.push_back(column);
  if (converter.may_be_literal()) add_literal(cell, column);
  if (column < plan_->key_size && converter.repeated_instant()) repeated_instant_ = converter.repeated_instant();
  return has_rules_[column] == 0 || apply_column_rules(cell, column, fields);
}

// JSON's null is a value, whereas other formats have no other way to leave a cell blank.
bool RowBuilder::is_unchanged(const Cell& cell, std::size_t column, const FieldRoutes& fields) const {
  if (cell.kind == Cell::Kind::Null && fields.is_json) return false;
  const std::string_view text = cell.kind == Cell::Kind::Bare ? trim(cell.text) : cell.text;
  return std::ranges::count(plan_->columns[column].unchanged, is_placeholder(cell) ? kPlaceholder : text) > 0;
}

bool RowBuilder::refuse_placeholder(const Cell& cell, std::size_t column) {
  const std::string& name = plan_->columns[column].name();
  const Problem problem{.code = "unavailable-value"_code,
                        .message = in_quotes(cell.text) + " is what Debezium writes for a value that has not changed",
                        .hint = offer({"unchanged", std::string(kPlaceholder)}, "to keep the stored value, give {}"),
                        .column = name};
  return refuse_cell(cell, column, problem, true);
}

/// Returns whether the key is still sound.
bool RowBuilder::convert_constants(const Record& record, const FieldRoutes& fields) {
  bool key_is_sound = true;
  for (const ConstantCell& constant : fields.constants) {
    if (constant.own_field && record.cells[*constant.own_field].kind != Cell::Kind::Absent) continue;
    if (convert({constant.kind, constant.text}, constant.column, fields)) continue;
    values_[constant.column] = {};
    key_is_sound = key_is_sound && constant.column >= plan_->key_size;
  }
  return key_is_sound;
}

/// Returns whether the record goes on to the match, which accepts the cell if the stored row already holds its text.
bool RowBuilder::refuse_cell(const Cell& cell, std::size_t column, const Problem& problem, bool may_be_literal) {
  // The row goes on with the cell as text. That must not reach a server, in a look-up or a conversion, as another type.
  const ColumnType& type = plan_->columns[column].type();
  const bool may_hold_text =
      type.holds_any_text() || type.type == Type::Text || (column >= plan_->key_size && type.type != Type::Other);
  if (!keeps_literals_ || !may_be_literal || !may_hold_text || plan_->columns[column].confines() ||
      plan_->columns[column].id_source) {
    problems_.push_back(problem);
    return false;
  }
  Literal{column, cell.text, encode_problem(problem)}.append_to(literals_);
  pending_.emplace_back(column, problem);
  values_[column] = Value::text(cell.text);
  return true;
}

void RowBuilder::add_literal(const Cell& cell, std::size_t column) {
  if (keeps_literals_) {
    if (!plan_->columns[column].scoped && !plan_->columns[column].id_source)
      Literal{column, cell.text}.append_to(literals_);
  } else if (trim(cell.text) != cell.text && may_look_alike(plan_->columns[column].type())) {
    ++trimmed_;
  }
}

bool RowBuilder::apply_column_rules(const Cell& cell, std::size_t column, const FieldRoutes& fields) {
  if (plan_->is_mark_column(column)) return is_live(column);
  const PlanColumn& planned = plan_->columns[column];
  const bool is_text = cell.kind == Cell::Kind::Bare || (cell.kind == Cell::Kind::Quoted && values_[column].is_null());
  if (!planned.empty_means.empty() && (cell.kind == Cell::Kind::Null || (is_text && trim(cell.text).empty()))) {
    values_[column] = decode_cell(planned.empty_means);
    return true;
  }
  if (planned.type().is_json && fields.is_json && cell.kind == Cell::Kind::Quoted &&
      values_[column].kind != Value::Kind::Blob && !values_[column].is_null()) {
    read_json_string(cell.text, column);
  }
  if (column >= plan_->key_size && planned.column.is_id && values_[column].is_null()) {
    values_[column] = {};  // An empty id is left for the table to generate.
  }
  return !planned.scoped || is_in_scope(column);
}

// A JSON record's string may hold JSON text, as an export's does, or be the value itself.
void RowBuilder::read_json_string(std::string_view text, std::size_t column) {
  if (keeps_literals_) Literal{column, text}.append_to(literals_);
  if (is_json_text(text)) return;
  Bytes& quoted = json_strings_[column];
  quoted.clear();
  append_json_string(quoted, text);
  values_[column] = Value::text(quoted.view());
}

/// Returns whether the record is a new row that lacks its id. The table is then to fill its other empty cells too.
bool RowBuilder::leave_id_to_table() {
  const auto is_empty = [](const Value& value) { return !value.has_content() || value == Value::text(""); };
  const std::size_t id = plan_->generated_id.value().column;
  bool has_values = !problems_.empty();
  for (std::size_t i = 0; i < values_.size(); ++i) has_values |= !is_empty(values_[i]) && values_[i] != constants_[i];
  if (!is_empty(values_[id]) || !has_values) return false;
  // The id is the only part of a key that the table may choose.
  if (std::ranges::count_if(std::span(values_).first(plan_->key_size), is_empty) > 1) return false;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const bool has_default = plan_->columns[i].column.has_default || plan_->table.hides_defaults;
    if (values_[i].is_null() || (has_default && is_empty(values_[i]))) values_[i] = constants_[i];
  }
  return true;
}

/// The remedy for a record whose key lacks this `column`.
Hint RowBuilder::offer_base(std::size_t column) const {
  const bool could_have_base = !plan_->has_base && plan_->rules.inserts() && !plan_->rules.has_markers() &&
                               plan_->newer.empty() && !plan_->exact_values;
  if (!could_have_base || plan_->find_generated_id() != column) return {};
  return offer(any_value("base", "FILE"), "if someone has added this row to an export, give that export as {}");
}

[[gnu::always_inline]] inline bool RowBuilder::check_absent_key_fields() {
  const std::size_t problems_before = problems_.size();
  for (std::size_t i = 0; i < plan_->key_size; ++i) {
    if (!values_[i].is_absent()) continue;
    const Column& column = plan_->columns[i].column;
    values_[i] = Value::null();
    if (plan_->keyless && !column.has_default) continue;
    problems_.push_back(
        {.code = "missing-field"_code,
         .message = plan_->keyless ? "the record lacks this field, which could mean NULL or the column's default"
                                   : "the record lacks this field of the key",
         .hint = {offer({"absent", "null"}, "if the value is NULL, write the field as null, or give {}"),
                  offer_base(i)},
         .column = column.name});
  }
  return problems_.size() == problems_before;
}

// A record clears its row's mark, so one that carries a mark itself would bring a deleted row back.
bool RowBuilder::is_live(std::size_t column) {
  const Value given = std::exchange(values_[column], constants_[column]);
  if (!plan_->is_mark(comparer_, given)) return true;
  const std::string& name = plan_->columns[column].name();
  const Hint to_delete = offer({"delete-when", name + (constants_[column].is_null() ? "!=" : '=' + to_text(given))},
                               "give {} to delete such records' rows");
  problems_.push_back(
      {.code = "marked-as-deleted"_code,
       .message = in_quotes(to_text(given)) + " marks the record as deleted, but loading it would clear that mark",
       .hint = {plan_->has_base ? Hint() : to_delete, offer({"ignore", name}, "give {} to load them")},
       .column = name});
  return false;
}

bool RowBuilder::is_in_scope(std::size_t column) {
  if (values_[column] == constants_[column]) return true;
  const PlanColumn& planned = plan_->columns[column];
  const auto as_key = [&](const Value& value) { return key_part(comparer_, planned.column, value); };
  if (as_key(values_[column]) == as_key(constants_[column])) return true;
  const std::string shown = in_quotes(to_text(values_[column]));
  problems_.push_back({.code = "outside-scope"_code,
                       .message = plan_->has_stated_scope(column)
                                      ? fmt::format("{} is outside `scope` {}={}"_msg, shown, planned.name(),
                                                    to_text(constants_[column]))
                                      : shown + " closes this version, and `history` loads only current ones"_msg,
                       .column = planned.name()});
  return false;
}

bool RowBuilder::has_problem(std::size_t column) const {
  return std::ranges::count(problems_, plan_->columns[column].name(), &Problem::column) > 0;
}

// A marker with no version would count as older than its row, and the row would stay without a word.
void RowBuilder::check_order(bool is_marker) {
  const auto require = [&](std::size_t column, const Code& code, const char* message) {
    if (values_[column].has_content() || has_problem(column)) return;
    problems_.push_back({.code = code, .message = message, .column = plan_->columns[column].name()});
  };
  if (plan_->has_own_times())
    require(plan_->history->from, "no-time"_code, "the record has no time at which to take effect");
  if (!is_marker) return;
  for (const std::size_t column : plan_->newer)
    require(column, "no-version"_code, "the record deletes its row, but has no version");
}

/// Returns whether the key's cells are within their bounds.
bool RowBuilder::check_bounds() {
  bool key_is_sound = true;
  for (const std::size_t column : bounded_) {
    const PlanColumn& planned = plan_->columns[column];
    const Value& value = values_[column];
    if (has_problem(column) || (!value.is_absent() && bounds_.holds(planned.column, planned.bounds, value))) continue;
    const std::string scope = describe_bounds(planned.name(), planned.bounds);
    problems_.push_back({.code = "outside-scope"_code,
                         .message = value.is_absent()
                                        ? fmt::format("the record lacks this field of `scope` {}"_msg, scope)
                                        : fmt::format("{} is outside `scope` {}"_msg, in_quotes(to_text(value)), scope),
                         .hint = offer(any_value("where"), "to pass over such records, give the same conditions to {}"),
                         .column = planned.name()});
    key_is_sound = key_is_sound && column >= plan_->key_size;
  }
  return key_is_sound;
}

bool RowBuilder::check_key() {
  if (plan_->key_size == 0 || plan_->keyless) return true;
  const std::span key = std::span(values_).first(plan_->key_size);
  bool has_own_part = false;
  bool is_empty = true;
  for (std::size_t i = 0; i < key.size(); ++i) {
    const PlanColumn& column = plan_->columns[i];
    if (!column.constant.empty()) continue;
    has_own_part = true;
    is_empty = is_empty && (key[i].is_null() || (key[i] == Value::text("") && !plan_->exact_values));
    if (key[i].is_null() && column.column.is_id && key.size() > 1) {  // SQLite would generate a new id each run.
      problems_.push_back({.code = "empty-key"_code,
                           .message = "the key's id is empty",
                           .hint = offer_base(i),
                           .column = column.name()});
      return false;
    }
  }
  if (has_own_part && is_empty) {
    const Problem problem{.code = "empty-key"_code,
                          .message = "the record has no key: all its key cells are empty",
                          .hint = has_null_markers_
                                      ? offer(any_value("null", "COLUMN=TEXT"),
                                              "if a `null` text is also a real key, give {} for the other columns"_msg)
                                      : offer_base(0),
                          .column = key.size() == 1 ? plan_->columns.front().name() : ""};
    Literal{Literal::kWholeRecord, "", encode_problem(problem)}.append_to(literals_);
    pending_.emplace_back(Literal::kWholeRecord, problem);
  }
  return !repeated_instant_ || check_repeated_hour(key, *repeated_instant_);
}

bool RowBuilder::check_repeated_hour(std::span<const Value> key, std::int64_t instant) {
  const auto entry = keys_in_repeated_hours_.try_emplace(std::string(encode_cells(cells_, key)), instant).first;
  if (entry->second == instant) return true;
  problems_.push_back(
      {.code = "repeated-hour"_code,
       .message = fmt::format(
           "this time and an earlier record's are two instants, but a clock change in {} makes them one key",
           plan_->timezone),
       .hint = "keep such times in UTC, or in a column with a time zone"});
  return false;
}

}  // namespace upsert
