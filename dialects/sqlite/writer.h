#pragma once

#include "dialects/dialect.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

/// `connection` and `plan` must outlive the result.
std::unique_ptr<TableWriter> make_writer(Connection& connection, const Plan& plan, std::uint64_t batch_rows);

}  // namespace upsert::sqlite
