// --from-db: one snapshot of a table or a query, copied into a temporary file before any lock is taken. From then on it
// is a part like any other, so retries, rejects and --create work as for a file.
#pragma once

#include <string>
#include <vector>

#include "core/values/table.h"
#include "loader/options/context.h"
#include "loader/options/options.h"
#include "sources/part.h"

namespace upsert {

/// Where the rows were read.
struct SourceOrigin {
  DatabaseIdentity database;
  std::string table_id;                ///< Empty for a query.
  bool may_read_other_tables = false;  ///< As a query or a view does.
};

struct SourceCopy {
  Part part;
  /// For a load that may make columns: how the source declares its own, under the names that the load gives them.
  /// Empty unless the target is of the same dialect.
  std::vector<Column> models;
  SourceOrigin origin;
};

/// Throws a Failure that names the option at fault.
SourceCopy copy_source_database(const LoadOptions& load, const RunOptions& run, const Context& context,
                                Notices& notices);

}  // namespace upsert
