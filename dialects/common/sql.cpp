#include "dialects/common/sql.h"

#include <fmt/format.h>

#include <numeric>

namespace upsert {
namespace {

std::string column_definition(const Column& column) {
  return fmt::format("{} {}", quote_name(column.name), column.declared);
}

}  // namespace

std::string quote_name(std::string_view name, char quote) {
  std::string quoted(1, quote);
  for (const char c : name) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

std::string stored_value(const Column& column, std::string_view qualifier) {
  return column.exists ? std::string(qualifier) + quote_name(column.name) : "NULL";
}

std::vector<std::size_t> key_columns(const ScanSpec& spec) {
  std::vector<std::size_t> columns(spec.key_size);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

std::vector<std::size_t> given_columns(const Presences& presence) {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < presence.size(); ++i) {
    if (presence[i] != Presence::Never) columns.push_back(i);
  }
  return columns;
}

std::vector<std::size_t> identifying_columns(const WriteSpec& spec) {
  std::vector<std::size_t> columns = key_columns(spec.rows);
  for (std::size_t i = spec.rows.key_size; i < spec.rows.columns.size(); ++i) {
    if (spec.rows.predicate_on(i) != nullptr || spec.key != KeyKind::OneRow) columns.push_back(i);
  }
  return columns;
}

std::string bounds_sql(const std::string& column, const Bounds& bounds,
                       const std::function<std::string(const Bound&)>& comparison) {
  std::string all;
  std::string any;
  bool can_list = true;
  for (const Bound& bound : bounds) {
    const bool is_equal = bound.comparison == Comparison::Equal;
    std::string sql = decode_cell(bound.cell).is_null() ? fmt::format("{} IS {}NULL", column, is_equal ? "" : "NOT ")
                                                        : comparison(bound);
    if (is_equal) {
      can_list = can_list && !sql.empty();
      any += (any.empty() ? "" : " OR ") + sql;
    } else if (!sql.empty()) {
      const bool admits_null = bound.comparison == Comparison::NotEqual && !decode_cell(bound.cell).is_null();
      all += admits_null ? fmt::format(" AND ({} OR {} IS NULL)", sql, column) : " AND " + sql;
    }
  }
  return can_list && !any.empty() ? fmt::format("{} AND ({})", all, any) : all;
}

std::string name_list(const ScanSpec& spec, std::span<const std::size_t> columns) {
  return join_pieces(columns.size(), ", ", [&](std::size_t i) { return quote_name(spec.columns[columns[i]].name); });
}

std::string create_table_sql(std::string_view table_id, std::span<const Column> columns,
                             std::span<const std::string> key) {
  std::string body = join_pieces(columns.size(), ", ", [&](std::size_t i) { return column_definition(columns[i]); });
  if (!key.empty()) {  // Not a primary key, because part of a key may be NULL.
    body +=
        fmt::format(", UNIQUE ({})", join_pieces(key.size(), ", ", [&](std::size_t i) { return quote_name(key[i]); }));
  }
  return fmt::format("CREATE TABLE {} ({})", table_id, body);
}

std::string change_type_sql(const Table& table, const Column& column) {
  return fmt::format("ALTER TABLE {} ALTER COLUMN {} TYPE", table.id, quote_name(column.name));
}

std::string add_column_sql(const Table& table, const Column& column) {
  return fmt::format("ALTER TABLE {} ADD COLUMN {}", table.id, column_definition(column));
}

std::string join_children(const Reference* reference, std::string_view join) {
  if (reference == nullptr) return {};
  const auto equals = [&](std::size_t i) {
    return fmt::format("t.{} = child.{}", quote_name(reference->referenced_columns[i]),
                       quote_name(reference->columns[i]));
  };
  return fmt::format("{} {} child ON {}", join, reference->table_id,
                     join_pieces(reference->columns.size(), " AND ", equals));
}

}  // namespace upsert
