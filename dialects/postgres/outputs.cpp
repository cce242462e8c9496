#include "dialects/postgres/outputs.h"

#include <fmt/format.h>

#include "dialects/common/sql.h"
#include "dialects/postgres/catalog.h"
#include "dialects/postgres/table_access.h"
#include "dialects/postgres/types.h"

namespace upsert::postgres {
namespace {

/// The signature, the flags, and the length of a header extension that is always empty.
constexpr std::size_t kCopyHeaderSize = 19;

/// The server orders text by a collation, and does not know the meaning of text that is read as another type.
std::string comparison(const Connection& connection, const Column& column, const Bound& bound) {
  if (column.type.as_text || (column.type.type == Type::Text && orders(bound.comparison))) return {};
  const std::string value = connection.quote_literal(to_text(decode_cell(bound.cell)));
  if (orders(bound.comparison)) {
    return fmt::format("{} {} {}::{}", stored_value(column), sign_of(bound.comparison), value, column.base_type);
  }
  return (bound.comparison == Comparison::Equal ? "" : "NOT ") + column_equals(column, value);
}

}  // namespace

std::string wired_value(const Column& column, std::string_view qualifier) {
  return fmt::format("{}::{}", stored_value(column, qualifier), wire_for(column.type).name);
}

std::string scope_condition(const Connection& connection, const ScanSpec& spec) {
  std::string condition = "true";
  if (spec.table.excludes_heirs && (spec.table.traits & kHasHeirs) != 0)
    condition = fmt::format("t.tableoid = {}::regclass", connection.quote_literal(spec.table.id));
  for (const Predicate& predicate : spec.predicates) {
    const Column& column = spec.columns[predicate.column];
    condition += bounds_sql(stored_value(column), predicate.bounds,
                            [&](const Bound& bound) { return comparison(connection, column, bound); });
    if (predicate.equals.empty() || column.type.as_text) continue;
    const Value value = decode_cell(predicate.equals);
    condition += " AND ";
    condition += value.is_null() ? stored_value(column) + " IS NULL"
                                 : column_equals(column, connection.quote_literal(to_text(value)));
  }
  return condition;
}

std::vector<Predicate> predicates_by_meaning(const ScanSpec& spec) {
  std::vector<Predicate> found = spec.predicates;
  std::erase_if(found,
                [&](const Predicate& each) { return each.equals.empty() || !spec.columns[each.column].type.as_text; });
  return found;
}

void copy_rows_out(Connection& connection, const std::string& query, const std::function<void(const char*)>& take) {
  std::size_t header = kCopyHeaderSize;
  connection.copy_out(fmt::format("COPY ({}) TO STDOUT (FORMAT binary)", query), [&](std::string_view message) {
    const char* start = message.data() + std::exchange(header, 0);
    const bool is_trailer = load_big_endian<std::int16_t>(start) < 0;
    if (!is_trailer) take(start + sizeof(std::int16_t));
  });
}

void scan_by_pages(Connection& connection, const std::function<void()>& work) {
  const auto set_others = [&](std::string_view value) {
    for (const char* way : {"seqscan", "indexscan", "bitmapscan"})
      connection.defer({fmt::format("SET LOCAL enable_{} = {}", way, value)});
  };
  connection.defer({"SET LOCAL enable_tidscan = on"});
  set_others("off");
  work();
  set_others("DEFAULT");
}

Outputs::Outputs(const ScanSpec& spec, std::string_view qualifier)
    : spec_(&spec), comparer_(spec.timezone), tested_here_(predicates_by_meaning(spec)) {
  std::vector<std::string> outputs = spec.table.address;
  for (std::string& part : outputs) part.insert(0, qualifier);
  for (const Column& column : spec.columns) {
    wires_.push_back(&wire_for(column.type));
    outputs.push_back(wired_value(column, qualifier));
  }
  for (const std::size_t column : spec.folded_columns()) {
    wires_.push_back(wires_[column]);
    outputs.push_back(folded(stored_value(spec.columns[column], qualifier)));
  }
  sql_ = join_pieces(outputs.size(), ", ", [&](std::size_t i) { return outputs[i]; });
  values_.resize(wires_.size());
  scratch_.resize(wires_.size());
}

}  // namespace upsert::postgres
