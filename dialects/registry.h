// Choosing the dialect that a URL names.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "dialects/common/dialect.h"

namespace upsert {

/// Throws a Failure if the database cannot be reached.
std::unique_ptr<ReadableDatabase> connect(const ConnectionSettings& settings);

/// Throws a Failure, with the reason, if `url` names a kind of database that can only be read. It does not connect.
void require_target(const std::string& url);

/// The database must be one that `require_target` accepts.
Database& as_target(ReadableDatabase& database);

/// Opens another connection, whose read-only transaction sees `snapshot`. Returns null if none is to be had at once.
std::unique_ptr<Database> join_snapshot(ConnectionSettings settings, const Snapshot& snapshot);

/// The database at `url` must have given a DigestReader for these arguments.
std::unique_ptr<RowDigester> make_digester(const std::string& url, const ScanSpec& spec,
                                           std::span<const std::size_t> digested);

/// Tells what `url` names, without connecting. Throws a Failure if no dialect can read it.
DatabaseInfo describe_database(const std::string& url);

/// The database libraries in use, each with its version.
std::vector<std::string> database_libraries();

}  // namespace upsert
