// Reading and writing one table's rows in SQLite.
#pragma once

#include "dialects/common/dialect.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

/// `connection` and `plan` must outlive the result.
std::unique_ptr<TableReader> make_reader(Connection& connection, const Plan& plan);

/// `connection` and `plan` must outlive the result.
std::unique_ptr<TableWriter> make_writer(Connection& connection, const Plan& plan, Presences presence,
                                         std::uint64_t batch_rows);

}  // namespace upsert::sqlite
