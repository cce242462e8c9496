#include "dialects/postgres/table_sizes.h"

#include <fmt/format.h>

#include <algorithm>

#include "dialects/postgres/catalog.h"

namespace upsert::postgres {
namespace {

constexpr std::uint64_t kMostCounted = 50'001;

// Statistics may be stale or missing, so the estimate uses the size on disk, and statistics only for rows per page.
constexpr const char* kSizes = R"(
  SELECT oid, (pages * CASE WHEN relpages > 0 AND reltuples > 0 THEN reltuples / relpages ELSE 50 END)::bigint AS estimate,
         bytes, pages
  FROM family JOIN pg_class USING (oid), pg_relation_size(oid) bytes,
       LATERAL (SELECT bytes / current_setting('block_size')::int) one(pages) WHERE relkind <> 'p')";

}  // namespace

// Dead rows inflate the estimate, so some live rows are counted too.
bool TableSizes::has_more_rows_than(const Table& table, std::uint64_t rows) {
  if (measure(table, rows).size.rows <= rows) return false;
  if (!known_.at(table.id).live_rows) known_.erase(table.id);
  return measure(table, rows).live_rows > std::min(rows, kMostCounted - 1);
}

const TableSizes::Known& TableSizes::measure(const Table& table, std::uint64_t rows) {
  if (const auto found = known_.find(table.id); found != known_.end()) return found->second;
  // Planning the search for partitions takes longer than reading a small table.
  const std::string_view family =
      table.address.size() == 1 ? "WITH family(oid) AS (SELECT $1::regclass::oid) " : kWithFamily;
  const Result found =
      connection_->query(fmt::format("{}SELECT *, CASE WHEN sum(estimate) OVER () > {} THEN (SELECT count(*) FROM "
                                     "(SELECT FROM {} LIMIT {}) live) END FROM ({}) sizes",
                                     family, rows, table.id, kMostCounted, kSizes),
                         {table.id});
  Known& known = known_[table.id];
  for (int i = 0; i < found.rows(); ++i) {
    const auto number = [&](int column) { return static_cast<std::uint64_t>(found.integer(i, column)); };
    known.size.rows += number(1);
    known.size.bytes += number(2);
    known.size.pages.emplace(static_cast<std::uint32_t>(number(0)), found.integer(i, 3));
    if (found.field(i, 4)) known.live_rows = number(4);
  }
  return known;
}

}  // namespace upsert::postgres
