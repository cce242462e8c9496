#include "loader/planning/readings.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/meaning.h"
#include "core/problem.h"
#include "core/text.h"

namespace upsert {
namespace {

bool is_emulated_time(const ColumnType& type) {
  return type.emulated && (type.type == Type::Date || type.type == Type::Timestamp);
}

}  // namespace

void read_as(Column& column, Type type) {
  ColumnType& own = column.type;
  const auto is_time = [](Type each) { return each == Type::Timestamp || each == Type::Instant; };
  if (own.type == type || (is_time(own.type) && is_time(type))) return;
  if (own.type == Type::Text) {
    own = {.type = type, .as_text = true};
  } else if (own.emulated) {
    const bool turns_text_into_numbers = own.type != Type::Blob && (own.type != Type::Untyped || own.prefers_numbers);
    own = type == Type::Text && turns_text_into_numbers
              ? ColumnType{.type = Type::Untyped, .emulated = true, .prefers_numbers = true}
              : ColumnType{.type = type, .emulated = true};
  } else {
    throw Failure(Exit::Setup,
                  fmt::format("--type: column {} is {}, and only a text column can be read as another type",
                              in_quotes(column.name), column.declared));
  }
}

bool needs_sample(const Column& column) { return column.type.type == Type::Text || is_emulated_time(column.type); }

void settle_by_sample(Column& column, std::span<const Value> sample) {
  const auto is_date = [](const Value& value) { return value.kind == Value::Kind::Text && is_iso_date(value.bytes); };
  const auto is_other = [&](const Value& value) { return value.has_content() && !is_date(value); };
  if (column.type.type == Type::Text && std::ranges::any_of(sample, is_date) &&
      std::ranges::none_of(sample, is_other)) {
    read_as(column, Type::Date);
  }
}

bool is_spelt_as_written(const Column& column, std::span<const Value> sample) {
  if (column.type.type == Type::Untyped) return column.type.prefers_numbers;
  if (!is_emulated_time(column.type)) return true;
  Meaning meaning("UTC");
  bool as_written = true;
  for (const Value& value : sample) {
    if (value.kind == Value::Kind::Integer || value.kind == Value::Kind::Real) {
      throw Failure(Exit::Setup,
                    fmt::format("key column {} is declared {} but holds numbers such as {}", in_quotes(column.name),
                                column.declared, to_text(value)),
                    fmt::format("if the file holds such numbers too, give --type '{}={}'", column.name,
                                value.kind == Value::Kind::Real ? "real" : "integer"));
    }
    as_written = as_written && meaning.canonical(column.type, value) == value;
  }
  return as_written;
}

}  // namespace upsert
