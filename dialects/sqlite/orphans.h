// Whether a transaction leaves rows without their parents.
//
// SQLite only keeps a count, up for each orphan that is made and down for each that is mended, so an orphan from before
// the transaction can cancel a new one. Wherever that count outlasts a row, temporary triggers therefore note the
// references that are left dangling, and those are looked at again. The work grows with the writes, not the tables.
#pragma once

#include <map>
#include <string>

#include "core/values/table.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

/// Serves one transaction.
class OrphanWatch {
 public:
  explicit OrphanWatch(Connection& connection) : connection_(&connection) {}

  /// Call it before writing to `table`. If that refers to itself, a child may from now on come in an earlier statement
  /// than its parent.
  void watch(const Table& table);
  /// Call it after rolling back to a savepoint, which ends the watches that began since.
  void forget_undone();

  /// Orphans from before the transaction do not count.
  bool finds_new_orphans();

 private:
  struct Suspects {
    bool all_writes = false;  ///< Otherwise only updates of the child are watched.
    Statement find_orphan;
    Statement forget;
  };

  Connection* connection_;
  bool defers_all_ = false;
  std::map<std::string, Suspects> suspects_;  ///< By the name of their temporary table: one for each foreign key.
};

}  // namespace upsert::sqlite
