// Reading and writing one table's rows in SQLite.
#pragma once

#include "dialects/common/dialect.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

/// `connection` must outlive the result.
std::unique_ptr<TableReader> make_reader(Connection& connection, const ScanSpec& spec);

/// `connection` must outlive the result.
std::unique_ptr<TableWriter> make_writer(Connection& connection, const WriteSpec& spec, std::uint64_t batch_rows);

/// As Database::visit_referring_rows.
void read_referring_rows(Connection& connection, const WriteSpec& changed, RowStream& changes,
                         const Reference* reference, const ScanSpec& found, const RowVisitor& visit);

}  // namespace upsert::sqlite
