#pragma once

#include "dialects/dialect.h"
#include "dialects/postgres/connection.h"

namespace upsert::postgres {

/// `connection` and `plan` must outlive the result.
std::unique_ptr<TableReader> make_reader(Connection& connection, const Plan& plan, std::uint64_t batch_rows);

}  // namespace upsert::postgres
