#include "dialects/postgres/partitions.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "dialects/postgres/catalog.h"

namespace upsert::postgres {
namespace {

// A write through the parent needs no rights on the partitions, and ignores their row security.
constexpr const char* kPartitions = R"(
  SELECT oid, format('ONLY %s', oid::regclass), is_open AND has_table_privilege(oid, 'UPDATE'),
         is_open AND has_table_privilege(oid, 'DELETE'), is_open
  FROM family JOIN pg_class USING (oid),
       LATERAL (SELECT NOT relrowsecurity AND has_schema_privilege(relnamespace, 'USAGE')
                       AND has_table_privilege(oid, 'SELECT')) rights(is_open))";

// The search of the expressions errs towards finding a column. Number 0 stands for the whole row.
constexpr const char* kDecidingColumns = R"(
  SELECT attname, bool_or(attnum = ANY (partattrs))
  FROM family JOIN pg_partitioned_table ON partrelid = family.oid JOIN pg_attribute ON attrelid = partrelid
  WHERE attnum = ANY (partattrs) OR strpos(pg_get_expr(partexprs, partrelid), quote_ident(attname)) > 0
     OR strpos(partexprs::text, ':varattno 0 ') > 0
  GROUP BY attname)";

}  // namespace

std::optional<TablesByOid> readable_partitions(Connection& connection, const Table& table) {
  const Result tables = connection.query(std::string(kWithFamily) + kPartitions, {table.id});
  TablesByOid partitions;
  for (int i = 0; i < tables.rows(); ++i) {
    if (!tables.boolean(i, 4)) return std::nullopt;
    partitions.emplace(static_cast<std::uint32_t>(tables.integer(i, 0)), tables.text(i, 1));
  }
  return partitions;
}

PartitionGuide::PartitionGuide(Connection& connection, const ScanSpec& spec) : spec_(&spec) {
  const Result tables = connection.query(std::string(kWithFamily) + kPartitions, {spec.table.id});
  for (int i = 0; i < tables.rows(); ++i) {
    partitions_.emplace(static_cast<std::uint32_t>(tables.integer(i, 0)), tables.text(i, 1));
    may_update_ &= tables.boolean(i, 2);
    may_delete_ &= tables.boolean(i, 3);
  }
  const Result columns = connection.query(std::string(kWithFamily) + kDecidingColumns, {spec.table.id});
  for (int i = 0; i < columns.rows(); ++i) {
    const std::optional<std::size_t> column = spec.find_column(columns.text(i, 0));
    if (column) deciding_.push_back(*column);
    if (column && columns.boolean(i, 1)) in_keys_.push_back(*column);
  }
}

// Only the parent fires its statement triggers, moves a row to another partition, and can take rows that refer to each
// other in one statement.
bool PartitionGuide::may_write_directly(const BatchLayout& layout) const {
  return spec_->table.plain && !spec_->table.refers_to_itself() && !layout.is_one_batch &&
         (layout.written.empty() ? may_delete_ : may_update_) &&
         std::ranges::find_first_of(layout.written, deciding_) == layout.written.end();
}

void PartitionGuide::steer(BatchLayout& layout) const {
  if (may_write_directly(layout)) {
    layout.partitions = &partitions_;
    layout.compared.clear();
    return;
  }
  for (const std::size_t column : in_keys_) {
    if (std::ranges::count(layout.compared, column) == 0) layout.compared.push_back(column);
  }
}

}  // namespace upsert::postgres
