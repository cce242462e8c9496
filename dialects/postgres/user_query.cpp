#include "dialects/postgres/user_query.h"

#include <fmt/format.h>

#include <regex>

#include "dialects/common/sql.h"
#include "dialects/postgres/types.h"
#include "dialects/postgres/wire.h"

namespace upsert::postgres {
namespace {

constexpr const char* kDescribeType = R"(
  SELECT format_type(t.oid, $2::int), format_type(t.oid, -1), t.typname,
         (SELECT typname FROM pg_type WHERE oid = t.typelem AND t.typcategory = 'A'), t.typtype = 'e'
  FROM pg_type t WHERE t.oid = $1::oid)";

/// A cursor takes only a query, and can describe it without running it.
class CursorResult final : public QueryResult {
 public:
  CursorResult(Connection& connection, const UserStatement& statement) : connection_(&connection) {
    std::string sql = statement.with_placeholders('$');
    sql.erase(sql.find_last_not_of("; \t\r\n") + 1);
    connection.execute(fmt::format("SET LOCAL cursor_tuple_fraction = 1; SET LOCAL lock_timeout = {}",
                                   connection.milliseconds_left()));
    declare("shape", sql, statement);
    describe(connection.execute("FETCH 0 FROM shape"));
    const auto output = [&](std::size_t i) { return fmt::format("c{}::{}", i, wire_for(columns_[i].type).name); };
    const auto alias = [](std::size_t i) { return fmt::format("c{}", i); };
    declare("result",
            fmt::format("SELECT {} FROM ({}\n) q({})", join_pieces(columns_.size(), ", ", output), sql,
                        join_pieces(columns_.size(), ", ", alias)),
            statement);
  }

  const std::vector<Column>& columns() const override { return columns_; }

  // Declaring the cursor has locked every table that it reads, also through a view.
  bool may_hide_rows() override {
    return connection_
        ->execute("SELECT EXISTS (SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND row_security_active(relation))")
        .boolean(0, 0);
  }

  void scan(const RowVisitor& visit) override {
    std::vector<Value> values(columns_.size());
    std::vector<Bytes> scratch(columns_.size());
    std::vector<const Wire*> wires;
    wires.reserve(columns_.size());
    for (const Column& column : columns_) wires.push_back(&wire_for(column.type));
    // The server keeps the rows of one FETCH until it has them all.
    for (bool has_rows = true; std::exchange(has_rows, false);) {
      connection_->stream_binary("FETCH 10000 FROM result", {}, [&](const Result& row) {
        for (std::size_t i = 0; i < values.size(); ++i) {
          const std::optional<std::string_view> field = row.field(0, static_cast<int>(i));
          values[i] = field ? wires[i]->decode(*field, scratch[i]) : Value::null();
        }
        visit(values, {});
        has_rows = true;
      });
    }
    connection_->defer({"CLOSE shape", "CLOSE result"});
  }

 private:
  void declare(std::string_view cursor, const std::string& sql, const UserStatement& statement) {
    connection_->run_users_statement(fmt::format("DECLARE {} NO SCROLL CURSOR FOR {}", cursor, sql), statement.values,
                                     [](const Result&) {});
  }

  void describe(const Result& shape) {
    for (int i = 0; i < PQnfields(shape.handle()); ++i) {
      const int modifier = PQfmod(shape.handle(), i);
      const Result type =
          connection_->query(kDescribeType, {std::to_string(PQftype(shape.handle(), i)), std::to_string(modifier)});
      const BaseType base{type.text(0, 2), type.text(0, 3), type.boolean(0, 4), modifier};
      columns_.push_back({.name = PQfname(shape.handle(), i),
                          .type = column_type_of(base),
                          .equality = equality_of(base),
                          .declared = type.text(0, 0),
                          .base_type = type.text(0, 1)});
    }
    if (columns_.empty()) throw setup_error("bad-sql"_code, "it gives no columns");
  }

  Connection* connection_;
  std::vector<Column> columns_;
};

}  // namespace

std::unique_ptr<QueryResult> open_user_query(Connection& connection, const UserStatement& statement) {
  return std::make_unique<CursorResult>(connection, statement);
}

std::optional<Column> column_declared_like(Connection& connection, Column column) {
  // The name comes from another server and goes into SQL, so it must be plainly a type's name and nothing more.
  static const std::regex plain(R"re(([\w .]|"[\w ]+"|\([\w,]+\)|\[\]){1,200})re");
  const auto exists = [&](const std::string& type) {
    return std::regex_match(type, plain) && connection.query("SELECT to_regtype($1) IS NOT NULL", {type}).boolean(0, 0);
  };
  if (!exists(column.base_type)) return std::nullopt;
  if (!exists(column.declared)) column.declared = column.base_type;  // A domain that this database lacks.
  return column;
}

}  // namespace upsert::postgres
