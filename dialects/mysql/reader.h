// Reading a table, or the user's own query.
#pragma once

#include <memory>

#include "dialects/common/readable_database.h"
#include "dialects/mysql/connection.h"

namespace upsert::mysql {

/// As ReadableDatabase::scan.
void scan_table(Connection& connection, const ScanSpec& spec, const RowVisitor& visit);

/// As ReadableDatabase::look_up.
void look_up_keys(Connection& connection, const ScanSpec& spec, RowStream& keys, const RowVisitor& visit);

/// As ReadableDatabase::open_query.
std::unique_ptr<QueryResult> open_user_query(Connection& connection, const UserStatement& statement);

}  // namespace upsert::mysql
