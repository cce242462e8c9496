#include "dialects/postgres/partitions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "dialects/common/sql.h"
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

// The newest partitions come first, as the likeliest to take a new row. A partition's own bounds would also name the
// columns that its ancestors are partitioned by, so the query gives nothing for one.
constexpr const char* kLeafBounds = R"(
  SELECT coalesce(string_agg(coalesce(pg_get_partition_constraintdef(oid), 'true'), ' OR ' ORDER BY oid DESC), 'false')
  FROM family JOIN pg_class USING (oid) WHERE relkind <> 'p'
  HAVING NOT (SELECT relispartition FROM pg_class WHERE oid = $1::regclass))";

constexpr const char* kCollation = R"(
  SELECT format(' COLLATE %s.%I', collnamespace::regnamespace, collname)
  FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation WHERE attrelid = $1::regclass AND attname = $2)";

class LeafBounds final : public PartitionTest {
 public:
  LeafBounds(Connection& connection, const ScanSpec& spec, std::uint64_t batch_rows, std::vector<std::size_t> columns,
             std::string condition)
      : connection_(&connection),
        spec_(&spec),
        batch_rows_(batch_rows),
        columns_(std::move(columns)),
        condition_(std::move(condition)) {}

  std::span<const std::size_t> columns() const override { return columns_; }

  void test(RowStream& rows, const std::function<void(bool)>& take) override {
    std::vector<std::string> typings;
    for (const std::size_t i : columns_) {
      const Column& column = spec_->columns[i];
      const Result collation = connection_->query(kCollation, {spec_->table.id, column.name});
      typings.push_back(fmt::format("::{}{} AS {}", column.declared, collation.rows() > 0 ? collation.text(0, 0) : "",
                                    quote_name(column.name)));
    }
    const auto statement = [&](const BatchSql& batch) {
      const auto value = [&](std::size_t i) { return batch.values[i] + typings[i]; };
      return fmt::format("SELECT CASE WHEN {} THEN 1 END FROM (SELECT {} FROM {} OFFSET 0) t", condition_,
                         join_pieces(columns_.size(), ", ", value), batch.source);
    };
    run_in_batches(*connection_, *spec_, {.written = columns_}, batch_rows_, rows, statement,
                   [&](const Result& verdicts) {
                     for (int i = 0; i < verdicts.rows(); ++i) take(verdicts.field(i, 0).has_value());
                   });
  }

 private:
  Connection* connection_;
  const ScanSpec* spec_;
  std::uint64_t batch_rows_;
  std::vector<std::size_t> columns_;
  std::string condition_;
};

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

std::unique_ptr<PartitionTest> make_partition_test(Connection& connection, const ScanSpec& spec,
                                                   std::uint64_t batch_rows) {
  const Table& table = spec.table;
  // A table that stands alone is addressed by ctid alone. A rule may send a row elsewhere.
  if (table.address.size() == 1 || (table.traits & kNeedsInsertStatements) != 0) return nullptr;
  const Result deciding = connection.query(std::string(kWithFamily) + kDecidingColumns, {table.id});
  std::vector<std::size_t> columns;
  for (int i = 0; i < deciding.rows(); ++i) {
    const std::optional<std::size_t> column = spec.find_column(deciding.text(i, 0));
    if (!column) return nullptr;
    columns.push_back(*column);
  }
  if (columns.empty()) return nullptr;
  std::ranges::sort(columns);
  const Result bounds = connection.query(std::string(kWithFamily) + kLeafBounds, {table.id});
  if (bounds.rows() == 0) return nullptr;
  return std::make_unique<LeafBounds>(connection, spec, batch_rows, std::move(columns), bounds.text(0, 0));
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
