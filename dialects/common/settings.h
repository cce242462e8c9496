// The plain data that steers a connection, for those who ask a worker to hold one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace upsert {

enum class Intent : std::uint8_t {
  Read,
  Rehearse,  ///< Write, then roll back.
  Commit,
};

struct ConnectionSettings {
  std::string url;  ///< It may hold a password: show `describe_database(url).name` instead.
  Intent intent = Intent::Commit;
  bool create = false;       ///< A missing database file is made, and stays only if a commit fills it.
  double wait_seconds = 60;  ///< For all locks together, and for the server to answer the call.
  std::uint64_t batch_rows = 10'000;
  std::uint64_t cache_bytes = 64U << 20U;  ///< What an embedded database may hold while it writes.
};

enum class Lock : std::uint8_t {
  None,          ///< At most against what would make the table look empty, such as TRUNCATE.
  AgainstLoads,  ///< The application may go on writing. A clash with it is a RetryableError.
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

/// Which of a column's stored values a sample is to hold. None is NULL.
enum class SampleKind : std::uint8_t {
  Some,      ///< A hundred or two, old and new ones if the database can tell.
  Blob,      ///< One that is a blob, if there is any.
  NotADate,  ///< One that does not have the shape of `2006-01-05`, if there is any.
  Greatest,
  Default,  ///< Not a stored value, but the column's default, if that is a constant.
};

enum class RetryPolicy : std::uint8_t { LockOutWriters, CheckConstraintsAtOnce, ReorderLoads };

enum class CommitOutcome : std::uint8_t { Committed, RolledBack, Unknown };

/// What tells a database from others, however it was reached.
struct DatabaseIdentity {
  std::string place;  ///< A file's real path, or a cluster's number. Empty if this role may not know it.
  std::string name;   ///< The file's or the database's own.
};

struct DatabaseInfo {
  std::string name;           ///< Safe to show.
  std::string path;           ///< Of a database that is a file.
  std::string own_name;       ///< As in a DatabaseIdentity. Empty if the URL leaves it to the environment.
  bool many_writers = false;  ///< Several connections can write at once.
};

}  // namespace upsert
