// --log-table: a row for each load, written in the load's own transaction. docs/nightly.md defines its columns: users
// keep this table, so whatever has been released must go on working.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/plan/plan.h"
#include "core/rows/counts.h"
#include "loader/merge/delivery.h"
#include "loader/merge/transaction.h"
#include "loader/records/logged_file.h"

namespace upsert {

/// What tells one load from another in the log.
struct LoadIdentity {
  ScanSpec scope;  ///< Only the predicates that fix a column count.
  std::vector<std::string> conditions;
  bool is_sync = false;
};

LoadIdentity identity_of(const Plan& plan);

class LogTable {
 public:
  /// The table may be missing. `transaction` must have begun, and must outlive this object.
  LogTable(Transaction& transaction, std::string name);

  /// Clears `is_loaded` for each file whose bytes the log holds for this table, scope and mode, or that repeats an
  /// earlier file of the delivery. For a sync, it clears all if they are exactly the files of the latest such row, and
  /// otherwise none. Without `counts`, every folder counts. Throws a Failure if a version 1 row leaves the matter
  /// unclear.
  void pass_over_logged(const LoadIdentity& identity, Delivery& delivery, const FolderTest& counts = nullptr) const;

  /// The remote files that the log holds for this table, scope and mode, each by its latest version. For a sync, all
  /// the files of the latest such row.
  std::multimap<std::string, DeliveredFile> files_by_version(const LoadIdentity& identity,
                                                             const std::string& mode) const;

  /// Shows `visit` each file that the log holds for this table, scope and mode, or may hold for them in version 1.
  /// Returns when the latest other load that could have changed the same rows ended, as a LoggedFile counts time.
  std::int64_t read_files(const LoadIdentity& identity, const std::string& mode,
                          const std::function<void(const LoggedFile&)>& visit) const;

  /// Whether a row that is added can say which file has which name.
  bool can_learn() const { return !table_ || has_version_2_columns(); }

  /// Adds the row of a load, and makes the table if it is missing.
  void add(const LoadIdentity& identity, const Delivery& delivery, const Counts& counts);

 private:
  struct LoggedLoad;

  /// Whether the table has the columns that version 2 adds to tell files apart.
  bool has_version_2_columns() const;
  void read_loads(const LoadIdentity& identity, const std::function<void(const LoggedLoad&)>& visit) const;
  std::vector<LoggedFile> read_latest(const LoadIdentity& identity) const;
  void pass_over_repeated_sync(const LoadIdentity& identity, Delivery& delivery, const FolderTest& counts) const;
  bool holds(const LoggedFile& entry, const LoadIdentity& identity, const Delivery& delivery, const DeliveredFile& file,
             const FolderTest& counts) const;
  bool scope_has_rows(const LoadIdentity& identity) const;

  Transaction* transaction_;
  std::string name_;
  std::optional<Table> table_;
};

}  // namespace upsert
