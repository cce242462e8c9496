#include "dialects/mysql/reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "core/base/text.h"
#include "core/rows/cells.h"
#include "core/values/calendar.h"
#include "dialects/common/sql.h"
#include "dialects/mysql/query.h"
#include "dialects/mysql/types.h"

namespace upsert::mysql {
namespace {

std::string select_list(std::span<const Column> columns) {
  return join_pieces(columns.size(), ", ", [&](std::size_t i) { return exact_value(columns[i]); });
}

/// The SQL for a value that the server has given.
std::string literal_of(const Value& value) {
  using enum Value::Kind;
  switch (value.kind) {
    case Integer:
    case Decimal: return to_text(value);
    case Real: return fmt::format("{:.17e}", value.as_real());
    case Date: return fmt::format("'{}'", to_text(value));
    case Timestamp:
    case Instant: return fmt::format("'{}'", to_text({Timestamp, value.number}));
    case Text: return is_utf8(value.bytes) ? text_literal(value.bytes) : "NULL";
    case Blob: return bytes_literal(value.bytes);
    default: return "NULL";
  }
}

/// Empty unless the server compares `value` with the column just as we do.
std::string ordered_literal(const Column& column, const Value& value) {
  using enum Value::Kind;
  constexpr std::size_t kLongestDecimal = 30;
  constexpr std::int64_t kFirstDay = -10'956;  // The days that even a `timestamp` holds.
  constexpr std::int64_t kLastDay = 13'896;
  if (column.base_type == "year" || column.base_type == "bit") return {};  // To a `year`, 26 is 2026.
  if (value.kind == Integer) return literal_of(value);
  if (value.kind == Decimal && value.bytes.size() <= kLongestDecimal && is_digit(value.bytes.back()))
    return literal_of(value);
  if (value.kind != Date && value.kind != Timestamp && value.kind != Instant) return {};
  const std::int64_t day = value.kind == Date ? value.number : day_of(value.number);
  return day < kFirstDay || day > kLastDay ? "" : literal_of(value);
}

std::string comparison_sql(const Column& column, const Bound& bound) {
  const Value value = decode_cell(bound.cell);
  const std::string name = backquoted(column.name);
  // A collation may take more texts for equal than we do, but never fewer.
  if (column.type.type == Type::Text && value.kind == Value::Kind::Text && bound.comparison == Comparison::Equal)
    return fmt::format("CONVERT({} USING utf8mb4) = {}", name, text_literal(value.bytes));
  const std::string literal = ordered_literal(column, value);
  return literal.empty() ? "" : fmt::format("{} {} {}", name, sign_of(bound.comparison), literal);
}

std::string conditions_of(const ScanSpec& spec) {
  std::string sql = "TRUE";
  for (const Predicate& predicate : spec.predicates) {
    const Column& column = spec.columns[predicate.column];
    const auto comparison = [&](const Bound& bound) { return comparison_sql(column, bound); };
    sql += bounds_sql(backquoted(column.name), predicate.bounds, comparison);
  }
  return sql;
}

void read_where(Connection& connection, const ScanSpec& spec, const std::string& condition, const RowVisitor& visit) {
  const std::string sql =
      fmt::format("SELECT {} FROM {} WHERE {}", select_list(spec.columns), spec.table.id, condition);
  Query::read_at_once(connection, sql, spec.columns, visit);
}

class PreparedResult final : public QueryResult {
 public:
  PreparedResult(Connection& connection, const UserStatement& statement) : parameters_(statement.values) {
    std::string sql = fmt::to_string(fmt::join(statement.pieces, "?"));
    sql.erase(sql.find_last_not_of("; \t\r\n") + 1);
    describe(connection, sql);
    const auto is_plain = [](const Column& column) { return exact_value(column) == backquoted(column.name); };
    if (std::ranges::all_of(columns_, is_plain)) {
      query_.emplace(connection, sql);
    } else {
      prepare_wrapped(connection, sql);
    }
  }

  const std::vector<Column>& columns() const override { return columns_; }
  void scan(const RowVisitor& visit) override { query_->read(parameters_, columns_, visit); }

 private:
  /// A field tells its own collation only while results are not converted.
  void describe(Connection& connection, const std::string& sql) {
    const TextRows legacy_collations =
        connection
            .execute({fmt::format("SELECT ID FROM information_schema.COLLATIONS WHERE CHARACTER_SET_NAME NOT IN {}",
                                  kWholeCharsets),
                      "SET character_set_results = NULL"})
            .front();
    const Query shape(connection, sql);
    connection.execute({"SET character_set_results = utf8mb4"});
    for (const MYSQL_FIELD& field : shape.fields()) {
      Declaration declaration = declaration_of(field);
      declaration.has_legacy_charset =
          std::ranges::count(legacy_collations, std::vector{std::to_string(field.charsetnr)}) > 0;
      columns_.push_back(column_of(declaration));
    }
    if (columns_.empty()) throw setup_error("bad-sql"_code, "it is not a query");
  }

  /// MariaDB drops the order of an inner query that has no LIMIT. One that refuses a LIMIT has its own.
  void prepare_wrapped(Connection& connection, const std::string& sql) {
    const std::string start = fmt::format("SELECT {} FROM ({}\n", select_list(columns_), sql);
    try {
      query_.emplace(connection, fmt::format("{}LIMIT {}) q", start, UINT64_MAX));
    } catch (const Failure& failure) {
      if (failure.kind() != ErrorKind::Setup) throw;
      query_.emplace(connection, start + ") q");
    }
  }

  std::vector<std::string> parameters_;
  std::vector<Column> columns_;
  std::optional<Query> query_;
};

}  // namespace

void scan_table(Connection& connection, const ScanSpec& spec, const RowVisitor& visit) {
  read_where(connection, spec, conditions_of(spec), visit);
}

void look_up_keys(Connection& connection, const ScanSpec& spec, RowStream& keys, const RowVisitor& visit) {
  // A statement must fit the least `max_allowed_packet` that servers come with, and the optimiser's memory for ranges.
  constexpr std::size_t kLongestList = 128 * 1024;
  const auto tuple = [&](const auto& part) {
    const std::string parts = join_pieces(spec.key_size, ",", part);
    return spec.key_size == 1 ? parts : '(' + parts + ')';
  };
  const std::string key = tuple([&](std::size_t i) { return backquoted(spec.columns[i].name); });
  for (const Row* row = keys.next(); row != nullptr;) {
    std::string list;
    for (; row != nullptr && list.size() < kLongestList; row = keys.next()) {
      const char* cells = row->cells.data();
      if (!list.empty()) list += ',';
      list += tuple([&](std::size_t /*i*/) { return literal_of(take_cell(cells)); });
    }
    read_where(connection, spec, fmt::format("{} IN ({})", key, list), visit);
  }
}

std::unique_ptr<QueryResult> open_user_query(Connection& connection, const UserStatement& statement) {
  return std::make_unique<PreparedResult>(connection, statement);
}

}  // namespace upsert::mysql
