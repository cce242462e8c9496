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
         format('new row for relation "%s" violates check constraint "%s"', relname, conname), attname, conname, NULL
  FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid CROSS JOIN generate_subscripts(conkey, 1) part
  LEFT JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[part] AND attnum > 0 AND attgenerated = ''
    AND attcollation IN (0, (SELECT oid FROM pg_collation WHERE collprovider = 'd'))
  WHERE conrelid = $1::regclass AND contype = 'c' AND to_jsonb(k)->>'conenforced' IS DISTINCT FROM 'false'
  ORDER BY conname COLLATE "C", part)";

// These two have the form of the last, and also name the stored column that each column must equal. Only for the
// built-in types is `=` sure to be the constraint's own comparison.
constexpr const char* kUniqueIndexes = R"(
  SELECT part = 0, format('SELECT FROM %s %s s WHERE true', CASE WHEN relkind = 'i' THEN 'ONLY' END, indrelid::regclass),
         format('duplicate key value violates unique constraint "%s"', relname), attname, relname, attname
  FROM pg_index JOIN pg_class c ON c.oid = indexrelid CROSS JOIN generate_series(0, indnkeyatts - 1) part
  LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[part] AND attgenerated = ''
    AND indcollation[part] = attcollation AND attcollation IN (0, (SELECT oid FROM pg_collation WHERE collprovider = 'd'))
    AND (SELECT opcdefault FROM pg_opclass WHERE oid = indclass[part])
    AND (SELECT typnamespace FROM pg_type WHERE oid = atttypid) = 'pg_catalog'::regnamespace
  WHERE indrelid = $1::regclass AND indisunique AND indisvalid AND indpred IS NULL
    AND has_table_privilege(indrelid, 'SELECT')
  ORDER BY indexrelid, part)";

constexpr const char* kParentKeys = R"(
  SELECT part = 1, format('SELECT FROM %s %s s WHERE true', CASE WHEN p.relkind = 'r' THEN 'ONLY' END, confrelid::regclass),
         format('foreign key constraint "%s": table "%s" has no such row', conname, p.relname), a.attname, conname, r.attname
  FROM pg_constraint k JOIN pg_class p ON p.oid = confrelid CROSS JOIN generate_subscripts(conkey, 1) part
  JOIN pg_attribute r ON r.attrelid = confrelid AND r.attnum = confkey[part]
  LEFT JOIN pg_attribute a ON a.attrelid = conrelid AND a.attnum = conkey[part] AND a.attgenerated = ''
    AND (a.atttypid = r.atttypid OR ARRAY[a.atttypid, r.atttypid] <@ '{int2, int4, int8}'::regtype[]::oid[])
    AND (SELECT typnamespace FROM pg_type WHERE oid = a.atttypid) = 'pg_catalog'::regnamespace
  WHERE conrelid = $1::regclass AND contype = 'f' AND confrelid <> conrelid AND convalidated AND conparentid = 0
    AND has_table_privilege(confrelid, 'SELECT') AND has_schema_privilege(p.relnamespace, 'USAGE')
    AND NOT row_security_active(confrelid)
  ORDER BY k.oid, part)";

constexpr const char* kConstrainedColumns = R"(
  SELECT attname FROM pg_attribute
  WHERE attrelid = $1::regclass AND NOT attisdropped AND (
    EXISTS (SELECT FROM pg_constraint
            WHERE conname = $2 AND (conrelid = attrelid AND attnum = ANY (conkey) OR contypid = atttypid))
    OR EXISTS (SELECT FROM pg_index JOIN pg_class c ON c.oid = indexrelid
               WHERE relname = $2 AND indrelid = attrelid AND indisunique AND indexprs IS NULL
                 AND attnum = ANY ((indkey::int2[])[:indnkeyatts - 1])))
  ORDER BY attnum)";

constexpr const char* kIndexAbove = R"(
  SELECT above.relname FROM pg_class own, pg_partition_ancestors(own.oid) JOIN pg_index ON indexrelid = relid
  JOIN pg_class above ON above.oid = relid
  WHERE own.relname = $2 AND own.relkind = 'i' AND indrelid = $1::regclass)";

constexpr std::size_t kNoColumn = SIZE_MAX;

}  // namespace

std::vector<std::string> columns_of_constraint(Connection& connection, const Table& table, const std::string& name) {
  const Result found = connection.query(kConstrainedColumns, {table.id, name});
  std::vector<std::string> columns;
  columns.reserve(static_cast<std::size_t>(found.rows()));
  for (int i = 0; i < found.rows(); ++i) columns.push_back(found.text(i, 0));
  return columns;
}

std::string own_name_of_constraint(Connection& connection, const Table& table, const std::string& name) {
  if (table.address.size() < 2) return name;
  const Result found = connection.query(kIndexAbove, {table.id, name});
  return found.rows() == 0 ? name : found.text(0, 0);
}

ForeseeableConstraints::ForeseeableConstraints(Connection& connection, const WriteSpec& spec)
    : connection_(&connection),
      spec_(&spec.rows),
      can_compare_keys_(
          spec.key != KeyKind::WholeRow &&
          std::ranges::all_of(std::span(spec.rows.columns).first(spec.rows.key_size), [](const Column& key) {
            return key.equality == Equality::Exact && key.type.type != Type::Other;
          })) {
  // A trigger may mend a row before it is checked, and an inheritance child has constraints of its own.
  if (!spec_->table.plain || spec_->table.hides_columns) return;
  // This is the order in which the server checks them.
  read(kChecks, Refusal::Cause::Value);
  read(kUniqueIndexes, Refusal::Cause::Uniqueness);
  read(kParentKeys, Refusal::Cause::Reference);
  std::erase_if(checks_, [](const Check& check) { return std::ranges::count(check.columns, kNoColumn) > 0; });
}

void ForeseeableConstraints::read(const char* query, Refusal::Cause cause) {
  const Result found = connection_->query(query, {spec_->table.id});
  for (int i = 0; i < found.rows(); ++i) {
    if (found.boolean(i, 0)) checks_.push_back({cause, found.text(i, 1), found.text(i, 2), found.text(i, 4)});
    checks_.back().columns.push_back(spec_->find_column(found.text(i, 3)).value_or(kNoColumn));
    if (!found.field(i, 5)) continue;
    checks_.back().sql += fmt::format(" AND s.{} = t.{}", quote_name(found.text(i, 5)), quote_name(found.text(i, 3)));
  }
}

// OFFSET keeps the planner from trading the index for a hash of the whole table in every batch.
std::string ForeseeableConstraints::breach_of(const Check& check, bool are_updates) const {
  if (check.cause == Refusal::Cause::Value) return fmt::format("({}) IS FALSE", check.sql);
  if (check.cause == Refusal::Cause::Reference) {
    return fmt::format("num_nulls({}) = 0 AND NOT EXISTS ({} OFFSET 0)", name_list(*spec_, check.columns), check.sql);
  }
  if (!are_updates) return fmt::format("EXISTS ({} OFFSET 0)", check.sql);
  if (!can_compare_keys_) return "false";
  // A row that the batch updates may give its value up in time.
  return fmt::format("EXISTS ({0} AND ({1}) NOT IN (SELECT {1} FROM \"upsert batch\") OFFSET 0)", check.sql,
                     name_list(*spec_, key_columns(*spec_)));
}

void ForeseeableConstraints::evaluate(std::span<const Row> rows, const std::set<std::string>& names,
                                      const std::function<void(std::size_t, const Refusal&)>& refuse) const {
  const bool are_updates = rows.front().kind != RowKind::Insert;
  std::string verdicts_sql;
  std::set<std::size_t> needed;
  for (std::size_t i = 0; i < checks_.size(); ++i) {
    if (!names.contains(checks_[i].name)) continue;
    verdicts_sql += fmt::format(" WHEN {} THEN {}", breach_of(checks_[i], are_updates), i);
    needed.insert(checks_[i].columns.begin(), checks_[i].columns.end());
  }
  if (needed.empty()) return;
  for (std::size_t i = 0; are_updates && can_compare_keys_ && i < spec_->key_size; ++i) needed.insert(i);
  const std::vector<std::size_t> columns(needed.begin(), needed.end());
  const auto statement = [&](const BatchSql& batch) {
    const auto value = [&](std::size_t i) {
      const Column& column = spec_->columns[columns[i]];
      return fmt::format("{}::{} AS {}", batch.values[i], column.declared, quote_name(column.name));
    };
    return fmt::format(R"(WITH "upsert batch" AS (SELECT {} FROM {}) SELECT CASE{} END FROM "upsert batch" t)",
                       join_pieces(columns.size(), ", ", value), batch.source, verdicts_sql);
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
      refuse(next, Refusal(check.cause, check.message, {}, check.name));
    }
  };
  SpanStream stream(rows);
  run_in_batches(*connection_, *spec_, BatchLayout{.written = columns, .is_one_batch = true}, rows.size(), stream,
                 statement, take);
}

}  // namespace upsert::postgres
