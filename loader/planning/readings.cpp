#include "loader/planning/readings.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/problem.h"
#include "core/base/text.h"

namespace upsert {
namespace {

bool has_shape_of_date(const Value& value) {
  const auto fits = [](char c, char pattern) { return pattern == '-' ? c == '-' : is_digit(c); };
  return value.kind == Value::Kind::Text && std::ranges::equal(value.bytes, std::string_view("0000-00-00"), fits);
}

bool may_hold_uuids(const Column& column) {
  return !column.type.stores.uuids && (column.declared.ends_with("(32)") || column.declared.ends_with("(36)"));
}

bool has_own_spelling(const Column& column) {
  const ColumnType& type = column.type;
  if (type.type == Type::Text) return may_hold_uuids(column);
  if (type.type == Type::Boolean) return !type.stores.booleans;
  if (type.type == Type::Uuid) return !type.stores.uuids;
  return type.spells_times() && (type.holds_dates() || type.type == Type::TimeOfDay);
}

void follow_sample(ColumnType& type, std::span<const Value> stored) {
  if (type.type == Type::Date) type.time_form.date_alone = true;
  if (stored.empty()) return;
  if (type.type == Type::Boolean) {
    type.boolean_form = BooleanForm::of(stored);
  } else if (type.type != Type::Uuid && type.type != Type::Text) {
    type.time_form.follow_stored(stored);
  } else if (const std::optional<UuidForm> form = UuidForm::of(stored); form && !type.stores.uuids) {
    type.uuid_form = form;
  }
}

/// A library such as Prisma stores all its times as counts since 1970, so a column that has no values yet will too.
void follow_sibling_counts(PlanningContext& context, const Table& table, Column& empty) {
  if (empty.type.stores.times || empty.type.type != Type::Timestamp) return;
  ScanSpec siblings{.table = table};
  for (const Column& column : table.columns) {
    if (column.declared == empty.declared && column.name != empty.name) siblings.columns.push_back(column);
  }
  if (siblings.columns.empty()) return;
  std::optional<TimeForm> shared;
  for (std::string& cells : context.sample({siblings})) {
    if (cells.empty()) continue;
    TimeForm form;
    form.follow_stored(ColumnSample(std::move(cells)).values());
    if (!form.counts_from_1970() || (shared && shared->count != form.count)) return;
    form.holds_utc_days = false;
    shared = form;
  }
  if (shared) empty.type.time_form = *shared;
}

}  // namespace

void read_as(Column& column, Type type) {
  ColumnType& own = column.type;
  const auto is_time = [](Type each) { return each == Type::Timestamp || each == Type::Instant; };
  if (own.type == type || (is_time(own.type) && is_time(type))) return;
  if (own.type == Type::Text) {
    own = {.type = type, .as_text = true};
  } else if (own.stores.any_kind) {
    const bool turns_text_into_numbers = own.type != Type::Blob && (own.type != Type::Untyped || own.prefers_numbers);
    own = type == Type::Text && turns_text_into_numbers
              ? ColumnType{.type = Type::Untyped, .stores = own.stores, .prefers_numbers = true}
              : ColumnType{.type = type, .stores = own.stores};
  } else {
    throw setup_error("unfit-column"_code,
                      fmt::format("`type`: column {} is {}, and only a text column can be read as another type"_msg,
                                  in_quotes(column.name), column.declared));
  }
}

std::vector<Value> ColumnSample::values() const {
  std::vector<Value> values;
  decode_cells(cells_, values);
  return values;
}

std::vector<ColumnSample> follow_stored_spellings(PlanningContext& context, Table& table,
                                                  std::span<const std::size_t> columns,
                                                  std::span<const std::size_t> key) {
  ScanSpec sampled{.table = table};
  std::vector<std::size_t> places;
  for (const std::size_t place : columns) {
    const Column& column = table.columns[place];
    if (!has_own_spelling(column) && (column.type.type != Type::Text || std::ranges::count(key, place) == 0)) continue;
    sampled.columns.push_back(column);
    places.push_back(place);
  }
  std::vector<ColumnSample> samples(table.columns.size());
  if (places.empty()) return samples;
  for (std::size_t i = 0; std::string & cells : context.sample({sampled})) {
    const std::size_t place = places[i++];
    samples[place] = ColumnSample(std::move(cells));
    follow_sample(table.columns[place].type, samples[place].values());
  }
  for (const std::size_t place : places) {
    if (samples[place].empty()) follow_sibling_counts(context, table, table.columns[place]);
  }
  return samples;
}

void suspect_dates(Column& column, const ColumnSample& sample) {
  column.type.may_hold_dates =
      column.type.type == Type::Text && !sample.empty() && std::ranges::all_of(sample.values(), has_shape_of_date);
}

bool can_look_up(const Column& column, const ColumnSample& sample) {
  const ColumnType& type = column.type;
  if (type.type == Type::Untyped) return type.prefers_numbers;
  if (type.as_text) return false;
  if (type.stores.times || !type.holds_dates()) return true;
  return std::ranges::all_of(sample.values(), [&](const Value& value) {
    return value.kind != Value::Kind::Text || type.time_form.is_own_spelling(value.bytes);
  });
}

ColumnOracle search_columns(PlanningContext& context, const Table& table) {
  return [&context, table](const Column& column, ColumnQuestion question) {
    const auto holds = [&](SampleKind kind) {
      return !context.sample({{.table = table, .columns = {column}}, kind}).front().empty();
    };
    if (question == ColumnQuestion::HoldsLocalSpellings) {
      const ColumnSample sample(context.sample({{.table = table, .columns = {column}}}).front());
      return std::ranges::any_of(sample.values(), [](const Value& value) {
        return value.kind == Value::Kind::Text && value.bytes.find_first_of(",/") != std::string_view::npos &&
               std::ranges::any_of(value.bytes, is_digit);
      });
    }
    if (question == ColumnQuestion::HoldsOnlyDates) return !holds(SampleKind::NotADate);
    // In an empty column, text such as `\x00ff` most likely comes from an export of blobs.
    const bool may_be_anything = column.type.type == Type::Untyped || column.type.type == Type::Uuid;
    return holds(SampleKind::Blob) || (may_be_anything && !holds(SampleKind::Some));
  };
}

}  // namespace upsert
