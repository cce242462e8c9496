#include "dialects/postgres/defaults.h"

#include <fmt/core.h>

#include "dialects/postgres/wire.h"

namespace upsert::postgres {
namespace {

// A default's tree names each function that it calls. Most that are merely stable may fail, as current_setting does,
// and that must not befall a load in which no insert takes the default.
constexpr const char* kSteadyDefault = R"(
  SELECT pg_get_expr(adbin, adrelid) FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = $1::regclass AND attname = $2 AND NOT EXISTS (
    SELECT FROM regexp_matches(adbin::text, 'funcid ([0-9]+)', 'g') called JOIN pg_proc p ON p.oid = called[1]::oid
    WHERE pronamespace <> 'pg_catalog'::regnamespace
       OR provolatile <> 'i' AND proname NOT IN ('now', 'date', 'timestamp', 'timestamptz')))";

/// One encoded cell, or nothing if the default must be left to the server.
std::optional<std::string> steady_default(Connection& connection, const Table& table, const Column& column) {
  if (table.address.empty() || column.is_id) return std::nullopt;  // Behind a view, other defaults may apply.
  if (!column.has_default) return encode_cell(Value::null());
  const Result expression = connection.query(kSteadyDefault, {table.id, column.name});
  if (expression.rows() == 0) return std::nullopt;
  const Wire& wire = wire_for(column.type);
  const Result result = connection.query_binary(
      fmt::format("SELECT ({})::{}::{}", expression.text(0, 0), column.base_type, wire.name), {});
  const std::optional<std::string_view> field = result.field(0, 0);
  Bytes scratch;
  return encode_cell(field ? wire.decode(*field, scratch) : Value::null());
}

}  // namespace

SteadyDefaults::SteadyDefaults(Connection& connection, const Plan& plan) : plan_(plan) {
  for (const std::size_t column : plan.sometimes_defaulted_columns()) {
    if (std::optional<std::string> cell = steady_default(connection, plan.table, plan.columns[column].column)) {
      cells_.emplace_back(column, *std::move(cell));
      plan_.columns[column].presence = Presence::Always;
    }
  }
}

const Row* SteadyDefaults::Filled::next() {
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
