#include "dialects/postgres/defaults.h"

#include <fmt/format.h>

#include "dialects/common/dialect.h"
#include "dialects/postgres/wire.h"

namespace upsert::postgres {
namespace {

// A default's parse tree names each function that it calls. A function that is only STABLE may depend on the session.
constexpr const char* kSteadyDefault = R"(
  SELECT pg_get_expr(adbin, adrelid) FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = $1::regclass AND attname = $2 AND has_column_privilege(attrelid, attnum, 'INSERT') AND NOT EXISTS (
    SELECT FROM regexp_matches(adbin::text, 'funcid ([0-9]+)', 'g') called JOIN pg_proc p ON p.oid = called[1]::oid
    WHERE pronamespace <> 'pg_catalog'::regnamespace
       OR provolatile <> 'i' AND proname NOT IN ('now', 'date', 'timestamp', 'timestamptz')))";

constexpr const char* kConstantDefault = R"(
  SELECT pg_get_expr(adbin, adrelid) FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = $1::regclass AND attname = $2 AND adbin::text !~ '[{](SQLVALUEFUNCTION|NEXTVALUEEXPR|COERCEVIAIO)'
    AND NOT EXISTS (SELECT FROM regexp_matches(adbin::text, 'funcid ([0-9]+)', 'g') called
                    JOIN pg_proc p ON p.oid = called[1]::oid WHERE provolatile <> 'i'))";

constexpr const char* kOwnDefault = R"(
  SELECT pg_get_expr(adbin, adrelid) FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = $1::regclass AND attname = $2)";

/// The value of `expression` as one encoded cell of `column`.
std::string evaluate(Connection& connection, const Column& column, const std::string& expression) {
  const Wire& wire = wire_for(column.type);
  const std::string sql = fmt::format("SELECT ({})::{}", expression, column.base_type);
  // A cast to text is not always the type's own text form.
  const Result result = wire.name == "text" ? connection.query(sql, {})
                                            : connection.query_binary(fmt::format("{}::{}", sql, wire.name), {});
  const std::optional<std::string_view> field = result.field(0, 0);
  Bytes scratch;
  return encode_cell(field ? wire.decode(*field, scratch) : Value::null());
}

/// Nothing if the default must be left to the server.
std::optional<std::string> steady_default(Connection& connection, const Table& table, const Column& column) {
  if (table.address.empty()) return std::nullopt;  // Behind a view, other defaults may apply.
  const Result expression = connection.query(kSteadyDefault, {table.id, column.name});
  if (expression.rows() == 0) return std::nullopt;
  std::optional<std::string> cell;
  connection.defer({"SAVEPOINT steady"});
  try {
    cell = evaluate(connection, column, expression.text(0, 0));
  } catch (const Refusal&) {  // A default that fails should reject only the rows that use it.
    connection.defer({"ROLLBACK TO steady"});
  }
  connection.defer({"RELEASE steady"});
  return cell;
}

/// `count` encoded cells of the default that `query` finds, or none if it finds none.
std::string values_of_default(Connection& connection, const Table& table, const Column& column, const char* query,
                              int count) {
  const Result expression = connection.query(query, {table.id, column.name});
  if (expression.rows() == 0) return {};
  const Wire& wire = wire_for(column.type);
  const Result result =
      connection.query_binary(fmt::format("SELECT ({})::{}::{} FROM pg_catalog.generate_series(1, {})",
                                          expression.text(0, 0), column.declared, wire.name, count),
                              {});
  std::string cells;
  Bytes scratch;
  for (int row = 0; row < result.rows(); ++row) {
    cells += encode_cell(result.field(row, 0) ? wire.decode(*result.field(row, 0), scratch) : Value::null());
  }
  return cells;
}

}  // namespace

std::string constant_default(Connection& connection, const Table& table, const Column& column) {
  return values_of_default(connection, table, column, kConstantDefault, 1);
}

std::string draw_defaults(Connection& connection, const Table& table, const Column& column) {
  return values_of_default(connection, table, column, kOwnDefault, kDrawnDefaults);
}

PrecomputedDefaults::PrecomputedDefaults(Connection& connection, const ScanSpec& spec, Presences presence)
    : presence_(std::move(presence)) {
  for (const std::size_t column : sometimes_defaulted_columns(spec, presence_)) {
    if (std::optional<std::string> cell = steady_default(connection, spec.table, spec.columns[column])) {
      cells_.emplace_back(column, *std::move(cell));
      presence_[column] = Presence::Always;
    }
  }
}

const Row* PrecomputedDefaults::Filled::next() {
  const Row* row = rows_->next();
  if (row == nullptr || defaults_->cells_.empty()) return row;
  decode_cells(row->cells, values_);
  for (const auto& [column, cell] : defaults_->cells_) {
    if (values_[column].is_absent()) values_[column] = decode_cell(cell);
  }
  row_ = *row;
  row_.cells = encode_cells(cells_, values_);
  return &row_;
}

}  // namespace upsert::postgres
