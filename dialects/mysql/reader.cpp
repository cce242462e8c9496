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

/// Empty unless the server compares `value` with the column just as we do.
std::string ordered_literal(const Column& column, const Value& value) {
  using enum Value::Kind;
  constexpr std::size_t kLongestDecimal = 30;
  constexpr std::int64_t kFirstDay = -10'956;  // The days that even a `timestamp` holds.
  constexpr std::int64_t kLastDay = 13'896;
  if (column.base_type == "year" || column.base_type == "bit") return {};  // To a `year`, 26 is 2026.
  if (value.kind == Integer) return to_text(value);
  if (value.kind == Decimal && value.bytes.size() <= kLongestDecimal && is_digit(value.bytes.back()))
    return to_text(value);
  if (value.kind != Date && value.kind != Timestamp && value.kind != Instant) return {};
  const std::int64_t day = value.kind == Date ? value.number : day_of(value.number);
  if (day < kFirstDay || day > kLastDay) return {};
  return fmt::format("'{}'", to_text({value.kind == Date ? Date : Timestamp, value.number}));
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

class PreparedResult final : public QueryResult {
 public:
  PreparedResult(Connection& connection, const UserStatement& statement) : parameters_(statement.values) {
    std::string sql = fmt::to_string(fmt::join(statement.pieces, "?"));
    sql.erase(sql.find_last_not_of("; \t\r\n") + 1);
    describe(connection, sql);
    const auto is_plain = [](const Column& column) { return exact_value(column) == backquoted(column.name); };
    if (std::ranges::all_of(columns_, is_plain)) {
      query_.emplace(connection, sql, Author::User);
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
    const Query shape(connection, sql, Author::User);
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
      query_.emplace(connection, fmt::format("{}LIMIT {}) q", start, UINT64_MAX), Author::User);
    } catch (const Failure& failure) {
      if (failure.kind() != ErrorKind::Setup) throw;
      query_.emplace(connection, start + ") q", Author::User);
    }
  }

  std::vector<std::string> parameters_;
  std::vector<Column> columns_;
  std::optional<Query> query_;
};

}  // namespace

void scan_table(Connection& connection, const ScanSpec& spec, const RowVisitor& visit) {
  const std::string sql =
      fmt::format("SELECT {} FROM {} WHERE {}", select_list(spec.columns), spec.table.id, conditions_of(spec));
  Query(connection, sql, Author::Dialect).read({}, spec.columns, visit);
}

std::unique_ptr<QueryResult> open_user_query(Connection& connection, const UserStatement& statement) {
  return std::make_unique<PreparedResult>(connection, statement);
}

}  // namespace upsert::mysql
