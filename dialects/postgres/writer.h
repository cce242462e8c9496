#pragma once

#include "dialects/dialect.h"
#include "dialects/postgres/connection.h"
#include "dialects/postgres/sequences.h"

namespace upsert::postgres {

/// `connection`, `sequences` and `plan` must outlive the result.
std::unique_ptr<TableWriter> make_writer(Connection& connection, Sequences& sequences, const Plan& plan,
                                         std::uint64_t batch_rows);

}  // namespace upsert::postgres
