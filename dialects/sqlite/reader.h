#pragma once

#include "dialects/dialect.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

/// `connection` and `plan` must outlive the result.
std::unique_ptr<TableReader> make_reader(Connection& connection, const Plan& plan);

}  // namespace upsert::sqlite
