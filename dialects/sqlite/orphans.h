// Detecting whether a transaction leaves orphans: rows whose foreign key has no parent row.
//
// SQLite only keeps a count of violations, which rises for each orphan made and falls for each one fixed. Fixing an
// orphan from before the transaction can therefore hide a new one. Wherever the count spans several changes, temporary
// triggers record the references left dangling (the suspects), and those are checked again. The work grows with the
// number of writes, not with the size of the tables.
#pragma once

#include <map>
#include <string>

#include "core/values/table.h"
#include "dialects/sqlite/connection.h"
#include "dialects/sqlite/schema.h"

namespace upsert::sqlite {

/// Serves one transaction.
class OrphanWatch {
 public:
  explicit OrphanWatch(Connection& connection) : connection_(&connection) {}

  /// Call before writing to `table`. If the table refers to itself, foreign keys are deferred, so that a child may be
  /// written in an earlier statement than its parent. That lasts until another table is watched with no orphan pending.
  void watch(const Table& table);
  /// Call after rolling back to a savepoint, since the rollback drops the triggers that were created after it.
  void forget_undone();

  /// Orphans from before the transaction do not count.
  bool finds_new_orphans();
  /// After `finds_new_orphans`: describes a key that has some. Empty if that is not known.
  std::string describe_broken_key();

 private:
  /// The references that one foreign key's children were written with, and that had no parent then.
  struct Dangling {
    bool inserts_too = false;  ///< If false, only updates are watched.
    Statement find_orphan;
    Statement find_missing_parent;  ///< Of a child that was written, although it may have changed since.
    Statement forget;
    std::string description;
  };

  /// The values that were taken from some columns of a parent. All the keys that refer to them share it, because
  /// SQLite's time grows with the square of the number of temporary triggers.
  struct Lost {
    std::map<std::string, ForeignKey> keys;  ///< By their names.
    Statement find_any;
    Statement forget;
  };

  void watch_child(const ForeignKey& key, bool inserts_too);
  void watch_parent(const ForeignKey& key);
  bool counts_violations() const;
  /// Describes a key by which a suspect is still an orphan. Empty if there is none.
  std::string describe_orphans();

  Connection* connection_;
  bool defers_all_ = false;
  // Each is under the name of its temporary table.
  std::map<std::string, Dangling> dangling_;
  std::map<std::string, Lost> lost_;
};

}  // namespace upsert::sqlite
