// Whether a transaction leaves rows without their parents.
//
// SQLite only keeps a count: up for each orphan that is made, and, unless it is at zero, down for each that is mended.
// So an orphan from before the transaction can cancel a new one. A count that has risen and fallen again is therefore
// believed only if the tables hold no orphans at all. If they do, each row must find its parent as it is written.
#pragma once

#include <set>
#include <string>

#include "core/table.h"
#include "dialects/sqlite/connection.h"

namespace upsert::sqlite {

class OrphanWatch {
 public:
  /// Serves one transaction. `at_once` is TransactionSettings::constraints_at_once.
  OrphanWatch(Connection& connection, bool at_once) : connection_(&connection), at_once_(at_once) {}

  /// Call it before writing to `table`.
  void watch(const Table& table);

  /// Throws a Refusal if the work of an attempt must be undone.
  void check_attempt();
  /// Call it once that work has been undone, whatever refused it.
  void forget_attempt() { connection_->take_has_counted_orphans(); }
  /// Throws a Setback if the transaction may not commit.
  void check_commit();

 private:
  bool finds_orphans(const std::string& table) const;

  Connection* connection_;
  bool at_once_;
  bool has_old_orphans_ = false;  ///< Only a transaction that checks at once looks for them beforehand.
  bool is_in_doubt_ = false;      ///< The count has risen in an attempt that was kept.
  std::set<std::string> tables_;  ///< An empty name stands for all.
};

}  // namespace upsert::sqlite
