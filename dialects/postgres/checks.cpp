#include "dialects/postgres/checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "dialects/common/sql.h"
#include "dialects/postgres/batches.h"

namespace upsert::postgres {
namespace {

// One row for each column of each constraint, in the order in which the server checks them. The name is NULL for what a
// cell cannot stand in for: a system column, the whole row, a generated column, or one with a collation of its own.
constexpr const char* kChecks = R"(
  SELECT part = 1, pg_get_expr(conbin, conrelid),
         format('new row for relation "%s" violates check constraint "%s"', relname, conname), attname, conname
  FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid CROSS JOIN generate_subscripts(conkey, 1) part
  LEFT JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[part] AND attnum > 0 AND attgenerated = ''
    AND attcollation IN (0, (SELECT oid FROM pg_collation WHERE collprovider = 'd'))
  WHERE conrelid = $1::regclass AND contype = 'c' AND to_jsonb(k)->>'conenforced' IS DISTINCT FROM 'false'
  ORDER BY conname COLLATE "C", part)";

constexpr const char* kConstrainedColumns = R"(
  SELECT attname FROM pg_attribute JOIN pg_constraint
    ON conrelid = attrelid AND attnum = ANY (conkey) OR contypid = atttypid
  WHERE attrelid = $1::regclass AND conname = $2 AND NOT attisdropped)";

constexpr std::size_t kNoColumn = SIZE_MAX;

}  // namespace

std::vector<std::string> columns_of_constraint(Connection& connection, const Table& table, const std::string& name) {
  const Result found = connection.query(kConstrainedColumns, {table.id, name});
  std::vector<std::string> columns;
  columns.reserve(static_cast<std::size_t>(found.rows()));
  for (int i = 0; i < found.rows(); ++i) columns.push_back(found.text(i, 0));
  return columns;
}

CheckConstraints::CheckConstraints(Connection& connection, const ScanSpec& spec)
    : connection_(&connection), spec_(&spec) {
  // A trigger may mend a row before it is checked.
  if (!spec.table.plain || spec.table.address.size() != 1) return;
  const Result found = connection.query(kChecks, {spec.table.id});
  for (int i = 0; i < found.rows(); ++i) {
    if (found.boolean(i, 0)) checks_.push_back({found.text(i, 1), found.text(i, 2), found.text(i, 4)});
    checks_.back().columns.push_back(spec.find_column(found.text(i, 3)).value_or(kNoColumn));
  }
  std::erase_if(checks_, [](const Check& check) { return std::ranges::count(check.columns, kNoColumn) > 0; });
  std::set<std::size_t> columns;
  for (const Check& check : checks_) columns.insert(check.columns.begin(), check.columns.end());
  columns_.assign(columns.begin(), columns.end());
}

void CheckConstraints::evaluate(std::span<const Row> rows,
                                const std::function<void(std::size_t, const Refusal&)>& refuse) const {
  if (checks_.empty()) return;
  const auto statement = [&](const BatchSql& batch) {
    const auto verdict = [&](std::size_t i) {
      return fmt::format("WHEN ({}) IS FALSE THEN {}", checks_[i].condition, i);
    };
    const auto value = [&](std::size_t i) {
      const Column& column = spec_->columns[columns_[i]];
      return fmt::format("{}::{} AS {}", batch.values[i], column.declared, quote_name(column.name));
    };
    return fmt::format("SELECT CASE {} END FROM (SELECT {} FROM {}) t", join_pieces(checks_.size(), " ", verdict),
                       join_pieces(columns_.size(), ", ", value), batch.source);
  };
  std::size_t next = 0;
  std::vector<Value> values;
  const auto take = [&](const Result& verdicts) {
    for (int i = 0; i < verdicts.rows(); ++i, ++next) {
      const std::optional<std::string_view> failed = verdicts.field(i, 0);
      if (!failed) continue;
      const Check& check = checks_.at(load_big_endian<std::uint32_t>(failed->data()));
      decode_cells(rows[next].cells, values);
      // An absent cell was tried as NULL, but takes its column's default.
      if (std::ranges::any_of(check.columns, [&](std::size_t column) { return values[column].is_absent(); })) continue;
      refuse(next, Refusal(Refusal::Cause::Value, check.message, {}, check.name));
    }
  };
  SpanStream stream(rows);
  run_in_batches(*connection_, *spec_, BatchLayout{columns_}, rows.size(), stream, statement, take);
}

}  // namespace upsert::postgres
