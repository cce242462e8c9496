// Plain data about connections and transactions, shared by the dialects and by code that sends requests to workers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace upsert {

enum class Intent : std::uint8_t {
  Read,
  DryRun,  ///< Write, then roll back.
  Commit,
};

struct ConnectionSettings {
  std::string url;  ///< It may hold a password: show `describe_database(url).name` instead.
  Intent intent = Intent::Commit;
  bool create = false;       ///< Create a missing database file. The file is kept only if a commit fills it.
  double wait_seconds = 60;  ///< Limits the total wait for locks, and also the wait to connect.
  std::uint64_t batch_rows = 10'000;
  std::uint64_t cache_bytes = 64U << 20U;  ///< The size of SQLite's page cache during writes.
};

enum class Lock : std::uint8_t {
  None,          ///< At most blocks statements that would make the table look empty, such as TRUNCATE.
  AgainstLoads,  ///< Blocks other loads but not the application. A write conflict is a RetryableError.
  AgainstWriters,
};

struct TableLock {
  std::string table_id;
  Lock lock = Lock::None;
};

struct TransactionSettings {
  std::vector<TableLock> locks;      ///< A dialect may lock more than this.
  bool constraints_at_once = false;  ///< Deferred constraints are checked by each `attempt`.
};

/// Which of a column's stored values a sample holds. NULLs are never sampled.
enum class SampleKind : std::uint8_t {
  Some,      ///< Up to 200 values, from both old and new rows if the database can tell them apart.
  Blob,      ///< One that is a blob, if there is any.
  NotADate,  ///< One that does not have the shape of `2006-01-05`, if there is any.
  Greatest,
  Default,  ///< Not a stored value, but the column's default, if that is a constant.
  Drawn,    ///< Nor are these: `kDrawnDefaults` values of the column's default, which must have no side effect.
};
inline constexpr int kDrawnDefaults = 1000;

/// What the next try must do differently after a RetryableError.
enum class RetryPolicy : std::uint8_t { LockOutWriters, CheckConstraintsAtOnce, PlanAnew };

enum class CommitOutcome : std::uint8_t { Committed, RolledBack, Unknown };

/// Identifies a database, whichever URL was used to reach it.
struct DatabaseIdentity {
  std::string place;  ///< A file's real path, or a cluster's system identifier. Empty if this role may not read it.
  std::string name;   ///< The file's name, or the database's name on its server.
  /// Tells a running server from its replicas and copies, which share its `place`. It changes with each restart.
  std::string server;

  /// Whether both were taken from one running database.
  bool is_same_as(const DatabaseIdentity& other) const {
    return name == other.name && server == other.server &&
           (place == other.place || place.empty() || other.place.empty());
  }
};

/// A table that holds rows of its own: not a view, a partition, or one that belongs to the database itself.
struct ListedTable {
  std::string id;      ///< As in a Table. `Catalog::describe` takes it for this very table.
  std::string schema;  ///< Empty unless the database `has_schemas`.
  std::string name;    ///< Without the schema.
  bool is_in_default_schema = true;
};

struct DatabaseInfo {
  std::string dialect;        ///< The name of the kind of database, as messages show it.
  std::string name;           ///< Safe to show: it has no password.
  std::string path;           ///< Empty unless the database is a file.
  std::string own_name;       ///< As in a DatabaseIdentity. Empty if the URL leaves it to the environment.
  bool many_writers = false;  ///< Several connections can write at once.
  bool has_schemas = false;
};

}  // namespace upsert
