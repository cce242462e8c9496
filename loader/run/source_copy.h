// One table or query of a source database, copied into a temporary file before the target is locked. From then on it
// is a part like any other, so retries, rejects and --create work as for a file.
#pragma once

#include <string>

#include "loader/planning/schema_changes.h"
#include "loader/run/source_database.h"
#include "sources/stash.h"

namespace upsert {

/// Where the rows were read.
struct SourceOrigin {
  DatabaseIdentity database;
  std::string table_id;                ///< Empty for a query.
  bool may_read_other_tables = false;  ///< As a query or a view does.
};

struct SourceCopy {
  Part part;
  SourceSchema schema;
  SourceOrigin origin;
};

/// The primary key, or else the only unique index of NOT NULL columns.
std::vector<std::size_t> declared_key(const Table& table);

/// Copies tables and queries, with few descriptors however many they are.
class SourceCopier {
 public:
  /// The arguments must outlive the copier.
  SourceCopier(const RunOptions& run, Notices& notices) : run_(&run), notices_(&notices) {}

  /// Copies the rows of `spec` for `load`. If the load has a query, that must just have been opened, and `spec` must
  /// have all its columns.
  SourceCopy copy(SourceDatabase& source, const LoadOptions& load, const ScanSpec& spec);

 private:
  const RunOptions* run_;
  Notices* notices_;
  Stash stash_;
  std::size_t copies_ = 0;
};

}  // namespace upsert
